"""The command line. A command parses, calls the library and prints.

parser.py             every command and option
analyse.py, beams.py, bench.py, convert.py, info.py, play.py, render.py, review.py, solve.py
                      one command each
terminal.py           a game in the terminal, which terminal_autosave.py keeps
json_output.py        where `--json` goes
streams.py            standard streams that are closed
"""

import os
import sys
import warnings
from argparse import Namespace
from collections.abc import Sequence
from pathlib import Path

from gpucomb.cli.parser import parse
from gpucomb.cli.streams import replace_closed_streams
from gpucomb.errors import EXPECTED_ERRORS, error_message, tell
from gpucomb.formats.dispatch import require_no_board
from gpucomb.system.atomic_write import is_stream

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
            _require_safe_outputs(options)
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


def _require_safe_outputs(options: Namespace) -> None:
    """Refuse a report or a picture that would replace a board, the input, or another output."""
    names = [vars(options).get(option) for option in ("file", "source", *_REPORTS_AND_PICTURES)]
    inputs, outputs = (
        [Path(name) for name in some if name not in (None, "-")] for some in (names[:2], names[2:])
    )
    for index, path in enumerate(outputs):
        require_no_board(path)
        others = map(os.path.realpath, [*inputs, *outputs[:index]])
        if os.path.realpath(path) in others and not is_stream(path):
            raise FileExistsError(f"{path} is named twice, so an output would replace it")
