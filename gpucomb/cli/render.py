"""`gpucomb render`: a board as a PNG file, with no display."""

import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from gpucomb import validate
from gpucomb.grid import Cell
from gpucomb.mines.game import Game
from gpucomb.options.board import BoardOptions
from gpucomb.pictures.drawing import drawing
from gpucomb.pictures.picture import framed_view, png_file
from gpucomb.render.themes import DEFAULT_THEME
from gpucomb.system.progress_line import terminal_progress


class Framing(NamedTuple):
    """What a picture shows, and when."""

    size: tuple[int, int]
    time: float | None  # since the last reveal; None is at rest
    centre: Cell | None
    columns: int | None


def run_render(
    out: Path, board: BoardOptions, reveals: Sequence[Cell], framing: Framing, theme: str | None
) -> None:
    """Reveal some cells, and draw the board. All that can be refused is, before a long flood."""
    with png_file(out) as save:
        with terminal_progress():
            game = board.make_game_or_position(board.open_backend())
        size, time, centre, columns = framing
        view = framed_view(game, size, theme or DEFAULT_THEME, centre, columns)
        for cell in reveals:
            validate.cell(view.camera.shape, *cell)
        if reveals and not isinstance(game, Game):
            raise ValueError(f"--reveal needs a layout, and {board.file} holds only a position")
        if time is not None and not reveals:
            why = "--time is the time since the last --reveal, and there is none"
            warnings.warn(f"{why}, so the board is drawn at rest", stacklevel=1)

        with drawing(view, view.cells.backend) as draw:
            if reveals and isinstance(game, Game):
                with terminal_progress():
                    for cell in reveals:
                        game.reveal(*cell)
                if time is not None:
                    view.ripples.add(np.array(view.camera.shape.centre(*reveals[-1])), 0)
            save(draw(time or 0))
