"""The command line. parser.py lists the commands, and each has a file of its own."""

import os
import sys
import warnings
from collections.abc import Sequence
from contextlib import suppress

from gpucomb.cli.parser import parse
from gpucomb.cli.streams import replace_closed_streams
from gpucomb.errors import EXPECTED_ERRORS, error_message

__all__ = ["main"]

_INTERRUPTED = 130  # the exit status that shells give to Ctrl+C


def main(arguments: Sequence[str] | None = None) -> int:
    """Run a command, and return its exit status. A mistake gets one sentence on stderr."""
    replace_closed_streams()
    options = parse(sys.argv[1:] if arguments is None else arguments)
    status = 0
    try:
        with warnings.catch_warnings():
            warnings.showwarning = lambda message, *_, **__: _print_error(message)
            status = options.run(options) or 0
            sys.stdout.flush()
    except BrokenPipeError:  # whoever read the output has seen enough
        pass
    except EXPECTED_ERRORS as error:
        _print_error(error_message(error))
        status = 1
    except KeyboardInterrupt:
        _print_error("stopped")
        status = _INTERRUPTED
    for stream in (sys.stdout, sys.stderr):
        try:
            stream.flush()
        except OSError:  # Python would meet it again on its way out, and change the status
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
    return status


def _print_error(message: object) -> None:
    with suppress(OSError):
        print(f"gpucomb: {message}", file=sys.stderr)
