"""Run a script or a module with the stand-in as the card."""

import runpy
import sys
from pathlib import Path

from tests.simt import install, machine

USAGE = "usage: python -m tests.simt [--unchecked] (SCRIPT.py | -m MODULE | -c CODE) [ARGS]"


def main(arguments):
    """Run the program that the arguments name, and fail if it misuses the driver."""
    if arguments[:1] == ["--unchecked"]:  # many times faster, and blind to overruns and races
        machine.checked = False
        arguments = arguments[1:]
    as_module = arguments[:1] == ["-m"]
    as_code = arguments[:1] == ["-c"]
    sys.argv = arguments[1:] if as_module or as_code else arguments
    if not sys.argv or sys.argv[0].startswith("-"):
        sys.exit(USAGE)
    if not (as_module or as_code) and not Path(sys.argv[0]).exists():
        sys.exit(f"there is no script {sys.argv[0]}")
    install()
    try:
        if as_module:
            runpy.run_module(sys.argv[0], run_name="__main__", alter_sys=True)
        elif as_code:
            exec(sys.argv[0], {"__name__": "__main__"})
        else:
            sys.path.insert(0, str(Path(sys.argv[0]).resolve().parent))
            runpy.run_path(sys.argv[0], run_name="__main__")
    finally:
        if machine.violations:  # the program may have swallowed the error code
            sys.exit("\n".join(f"driver misuse: {line}" for line in machine.violations))


main(sys.argv[1:])
