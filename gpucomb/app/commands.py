"""What each command does. Qt and VisPy are imported late, so that `--text` needs neither."""

import sys
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path

import numpy as np

from gpucomb.app.display import hidden_canvas
from gpucomb.app.graphics import card_behind_opengl, offscreen_canvas
from gpucomb.app.info import findings
from gpucomb.app.meter import terminal_progress
from gpucomb.app.options import BoardOptions, Framing
from gpucomb.app.table import Table
from gpucomb.app.terminal import play_in_terminal
from gpucomb.errors import GraphicsError
from gpucomb.files import replacing
from gpucomb.formats.text_grid import text_of
from gpucomb.grid import Cell
from gpucomb.mines import arguments
from gpucomb.mines.game import Game, inside
from gpucomb.render.quality import FULL, quality_for
from gpucomb.render.themes import Theme
from gpucomb.render.view import View

_CLOSE_UP_COLUMNS = 21


def play(board: BoardOptions, theme: str | None, in_terminal: bool) -> None:
    quality, card, obstacle = None, None, None
    if not in_terminal:
        try:
            with hidden_canvas() as canvas:
                quality = quality_for(canvas.renderer)
                card = None if board.backend == "cpu" else card_behind_opengl()
        except GraphicsError as error:
            obstacle = error
    if quality:
        from gpucomb.app.launch import play_in_window

        play_in_window(board, theme, quality, card)
        return
    table = Table(board.game(), seed_was_chosen=board.seed is not None)
    if obstacle:
        print(f"gpucomb: {obstacle}, so the game is played here", file=sys.stderr)
    play_in_terminal(table)


def render(
    out: Path, board: BoardOptions, reveals: Sequence[Cell], framing: Framing, theme: Theme
) -> None:
    if out.suffix.lower() != ".png":
        raise ValueError(f"a picture's name must end in .png, and {str(out)!r} does not")
    # All that can be refused is tried before a long flood.
    with replacing(out) as draft:
        game = board.game()
        shape = inside(game).board.shape
        for cell in filter(None, (*reveals, framing.centre)):
            arguments.cell(shape, *cell)
        with offscreen_canvas(game.device) as canvas:
            from vispy.io import write_png

            from gpucomb.render.scene import Scene

            view = _framed(game, framing, theme)
            with closing(Scene(canvas, view)) as scene:
                with terminal_progress():
                    for cell in reveals:
                        game.reveal(*cell)
                if reveals and framing.time is not None:
                    view.pond.drop(np.array(shape.centre(*reveals[-1])), 0)
                write_png(draft, scene.picture(framing.time or 0))


def convert(board: BoardOptions, out: Path | None) -> None:
    game = board.game()
    with terminal_progress():
        if out:
            game.save(out)
        else:
            sys.stdout.writelines(text_of(game))


def info() -> None:
    for topic, finding in findings():
        print(f"{topic:<14}{finding}", flush=True)


def _framed(game: Game, framing: Framing, theme: Theme) -> View:
    view = View(game, theme, FULL, framing.size)
    if framing.centre or framing.columns:
        centre = framing.centre or (game.rows // 2, game.columns // 2)
        view.camera.frame(*centre, framing.columns or _CLOSE_UP_COLUMNS)
    return view
