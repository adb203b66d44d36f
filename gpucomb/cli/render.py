"""`gpucomb render`: a board as a PNG file, with no display."""

from collections.abc import Sequence
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

import numpy as np

from gpucomb import validate
from gpucomb.atomic_write import atomic_write, is_stream
from gpucomb.grid import Cell
from gpucomb.gui.display import offscreen_canvas
from gpucomb.mines.game import Game
from gpucomb.progress_line import terminal_progress
from gpucomb.render.mines.view import MinesView
from gpucomb.render.quality import FULL
from gpucomb.render.themes import DEFAULT_THEME, THEMES
from gpucomb.session.options import BoardOptions

DEFAULT_SIZE = 1280, 720
_CLOSE_UP_COLUMNS = 21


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
    if not is_stream(out):
        validate.require_png(out)
    with atomic_write(out) as temp_path:
        with terminal_progress():
            game = board.make_game(board.open_backend())
        view = _framed_view(game, framing, theme or DEFAULT_THEME)
        for cell in reveals:
            validate.cell(view.camera.shape, *cell)

        with offscreen_canvas(game.device) as canvas:
            # Only now, since a machine with no OpenGL has just been told so in a sentence.
            from vispy.io import write_png

            from gpucomb.render.mines.scene import MinesScene

            with closing(MinesScene(canvas, view)) as scene:
                with terminal_progress():
                    for cell in reveals:
                        game.reveal(*cell)
                if reveals and framing.time is not None:
                    view.ripples.add(np.array(view.camera.shape.centre(*reveals[-1])), 0)
                write_png(temp_path, scene.picture(framing.time or 0))


def _framed_view(game: Game, framing: Framing, theme: str) -> MinesView:
    view = MinesView(game, THEMES[theme], FULL, framing.size)
    if framing.centre or framing.columns:
        centre = framing.centre or (game.rows // 2, game.columns // 2)
        validate.cell(view.camera.shape, *centre)
        view.camera.centre_on(*centre, framing.columns or _CLOSE_UP_COLUMNS)
    return view
