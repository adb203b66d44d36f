"""The command line. parser.py lists the commands, and each has a file of its own."""

import os
import sys
import warnings
from collections.abc import Sequence
from pathlib import Path

from gpucomb.cli.parser import parse
from gpucomb.cli.streams import replace_closed_streams
from gpucomb.errors import EXPECTED_ERRORS, error_message, tell
from gpucomb.formats.dispatch import require_no_board

__all__ = ["main"]

_INTERRUPTED = 130  # the exit status that shells give to Ctrl+C
_REPORTS_AND_PICTURES = "json", "png", "plot", "video"  # the options that name one


def main(arguments: Sequence[str] | None = None) -> int:
    """Run a command, and return its exit status. A mistake gets one sentence on stderr."""
    replace_closed_streams()
    options = parse(sys.argv[1:] if arguments is None else arguments)
    status = 0
    try:
        with warnings.catch_warnings():
            warnings.showwarning = lambda message, *_, **__: tell(message)
            for name in _REPORTS_AND_PICTURES:
                if getattr(options, name, None) not in (None, "-"):
                    require_no_board(Path(getattr(options, name)))
            status = options.run(options) or 0
            sys.stdout.flush()
    except BrokenPipeError:  # whoever read the output has seen enough
        pass
    except EXPECTED_ERRORS as error:
        tell(error_message(error))
        status = 1
    except KeyboardInterrupt:
        tell("stopped")
        status = _INTERRUPTED
    for stream in (sys.stdout, sys.stderr):
        try:
            stream.flush()
        except OSError:  # Python would meet it again on its way out, and change the status
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
    return status
