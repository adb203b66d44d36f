"""`gpucomb convert`: a board in another format."""

import sys
from pathlib import Path

from gpucomb.beams.puzzle import Beams
from gpucomb.compute.select import open_backend
from gpucomb.errors import FormatError
from gpucomb.formats.dispatch import open_any
from gpucomb.formats.text_grid import position_text, text_of
from gpucomb.mines.game import Game
from gpucomb.mines.position import Position
from gpucomb.progress_line import terminal_progress


def run_convert(source: Path, out: Path | None, grid: str | None) -> None:
    """Write a file's board to another file or, with none, print its layout or its position."""
    with terminal_progress():
        board, _ = open_any(source, open_backend("cpu"), grid)
        if isinstance(board, Beams):
            raise FormatError(f"{source}: it holds a Beams puzzle: `gpucomb beams` opens it")
        if grid not in (None, board.grid):
            raise ValueError(f"--grid {grid} contradicts {source}, which holds {board!r}")
        if isinstance(board, Game) and out and out.suffix.lower() == ".mine":
            board = Position(board.symbols(), board.mines, grid=board.grid)
        if out:
            board.save(out)
        elif isinstance(board, Position):
            sys.stdout.write(position_text(board))
        else:
            sys.stdout.writelines(text_of(board))
