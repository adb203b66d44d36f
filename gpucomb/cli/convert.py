"""`gpucomb convert`: a board in another format."""

import sys
from pathlib import Path

from gpucomb.cli.streams import require_stdout
from gpucomb.compute.select import open_backend
from gpucomb.formats.text_grid import position_text, text_of
from gpucomb.mines.position import Position
from gpucomb.mines.visible import position_of
from gpucomb.options.board import BoardOptions
from gpucomb.system.progress_line import terminal_progress


def run_convert(source: Path, out: Path | None, grid: str | None) -> None:
    """Write a file's board to another file or, with none, print its layout or its position."""
    with terminal_progress():
        board = BoardOptions(grid=grid, file=source).make_game_or_position(open_backend("cpu"))
        if out:
            (position_of(board) if out.suffix.lower() == ".mine" else board).save(out)
        elif isinstance(board, Position):
            require_stdout("the position")
            sys.stdout.write(position_text(board))
        else:
            require_stdout("the layout")
            sys.stdout.writelines(text_of(board))
