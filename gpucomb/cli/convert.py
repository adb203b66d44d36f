"""`gpucomb convert`: a board in another format."""

import sys
from pathlib import Path

from gpucomb.cli.streams import require_stdout
from gpucomb.compute.select import open_backend
from gpucomb.formats.text_grid import text_of
from gpucomb.progress_line import terminal_progress
from gpucomb.session.options import BoardOptions


def run_convert(source: Path, out: Path | None, grid: str | None) -> None:
    """Write a file's board to another file or, with none, print its layout."""
    with terminal_progress():
        game = BoardOptions(grid=grid, file=source).make_game(open_backend("cpu"))
        if out:
            game.save(out)
        else:
            require_stdout("the layout")
            sys.stdout.writelines(text_of(game))
