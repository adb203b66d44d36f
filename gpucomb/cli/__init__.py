"""The command line. parser.py lists the commands, and each has a file of its own."""

import os
import sys
import warnings
from collections.abc import Sequence

from gpucomb.cli.parser import parse
from gpucomb.errors import EXPECTED_ERRORS, error_message

__all__ = ["main"]

_INTERRUPTED = 130  # the exit status that shells give to Ctrl+C


def main(arguments: Sequence[str] | None = None) -> int:
    """Run a command, and return its exit status. A mistake gets one sentence on stderr."""
    options = parse(sys.argv[1:] if arguments is None else arguments)
    try:
        with warnings.catch_warnings():
            warnings.showwarning = lambda message, *_, **__: _print_error(message)
            options.run(options)
            sys.stdout.flush()
    except BrokenPipeError:  # whoever read the output has seen enough
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except EXPECTED_ERRORS as error:
        _print_error(error_message(error))
        return 1
    except KeyboardInterrupt:
        _print_error("stopped")
        return _INTERRUPTED
    return 0


def _print_error(message: object) -> None:
    print(f"gpucomb: {message}", file=sys.stderr)
