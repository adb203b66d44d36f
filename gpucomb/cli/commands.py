"""What each command does. Qt and VisPy are imported late, so that `--text` needs neither."""

import re
import sys
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

import numpy as np

from gpucomb import validate
from gpucomb.atomic_write import atomic_write
from gpucomb.beams.puzzle import Beams
from gpucomb.cli.info import findings
from gpucomb.cli.terminal import play_in_terminal
from gpucomb.compute.select import open_backend
from gpucomb.errors import GraphicsError
from gpucomb.formats.dispatch import holds_beams, open_as
from gpucomb.formats.text_grid import text_of
from gpucomb.grid import Cell
from gpucomb.gui.display import card_behind_opengl, hidden_canvas, offscreen_canvas
from gpucomb.mines.game import Game, state_of
from gpucomb.progress_line import terminal_progress
from gpucomb.render.beams.view import BeamsView
from gpucomb.render.mines.view import MinesView
from gpucomb.render.quality import FULL, quality_for
from gpucomb.render.themes import NEON, Theme
from gpucomb.session.beams import DEFAULT_DIFFICULTY, DIFFICULTIES, size_for
from gpucomb.session.mines import MinesSession
from gpucomb.session.options import BoardOptions
from gpucomb.validate import require_png

_CLOSE_UP_COLUMNS = 21


class Framing(NamedTuple):
    """How a still picture is taken."""

    size: tuple[int, int] = (1280, 720)
    time: float | None = None  # since the last reveal; None is at rest
    centre: Cell | None = None
    columns: int | None = None


def play(board: BoardOptions, theme: str | None, in_terminal: bool) -> None:
    if board.file and holds_beams(board.file) and not in_terminal:
        beams(str(board.file), None, None, None)
        return
    quality, card, obstacle = None, None, None
    if not in_terminal:
        try:
            with hidden_canvas() as canvas:
                quality = quality_for(canvas.renderer)
                card = None if board.backend == "cpu" else card_behind_opengl()
        except GraphicsError as error:
            obstacle = error
    if quality:
        from gpucomb.gui.application import play_in_window

        play_in_window(board, theme, quality, card)
        return
    table = MinesSession(
        board.make_game(board.open_backend()), seed_was_chosen=board.seed is not None
    )
    if obstacle:
        print(f"gpucomb: {obstacle}, so the game is played here", file=sys.stderr)
    play_in_terminal(table)


def render(
    out: Path, board: BoardOptions, reveals: Sequence[Cell], framing: Framing, theme: Theme
) -> None:
    require_png(out)
    # All that can be refused is tried before a long flood.
    with atomic_write(out) as draft:
        game = board.make_game(board.open_backend())
        shape = state_of(game).shape
        for cell in filter(None, (*reveals, framing.centre)):
            validate.cell(shape, *cell)
        with offscreen_canvas(game.device) as canvas:
            from vispy.io import write_png

            from gpucomb.render.mines.scene import MinesScene

            view = _framed(game, framing, theme)
            with closing(MinesScene(canvas, view)) as scene:
                with terminal_progress():
                    for cell in reveals:
                        game.reveal(*cell)
                if reveals and framing.time is not None:
                    view.ripples.add(np.array(shape.centre(*reveals[-1])), 0)
                write_png(draft, scene.picture(framing.time or 0))


def beams(source: str | None, difficulty: int | None, seed: int | None, png: Path | None) -> None:
    if source and (difficulty, seed) != (None, None):
        raise ValueError(f"--difficulty and --seed contradict {source}, which holds the puzzle")
    if difficulty is not None and difficulty not in DIFFICULTIES:
        raise ValueError(f"--difficulty must be from {DIFFICULTIES[0]} to {DIFFICULTIES[-1]}")
    validate.seed(seed)
    puzzle = None
    if source:
        is_url = re.match(r"https?:|(.*\?)?walllogic/", source) and not Path(source[:200]).exists()
        puzzle = (
            Beams.from_url(source)
            if is_url
            else open_as(Beams, Path(source), open_backend("cpu")).game
        )
    if png:
        _draw_beams(puzzle, difficulty or DEFAULT_DIFFICULTY, seed, png)
        return
    try:
        with hidden_canvas() as canvas:
            quality, card = quality_for(canvas.renderer), card_behind_opengl()
    except GraphicsError as error:
        raise GraphicsError(f"{error}, and Beams needs a window; --png draws it without") from None
    from gpucomb.gui.application import play_beams

    play_beams(puzzle, difficulty, seed, quality, card)


def _draw_beams(puzzle: Beams | None, difficulty: int, seed: int | None, out: Path) -> None:
    require_png(out)
    size, backend = Framing().size, open_backend("auto")
    with atomic_write(out) as draft, offscreen_canvas(backend.device) as canvas:
        from vispy.io import write_png

        from gpucomb.render.beams.scene import BeamsScene

        with terminal_progress():
            view = BeamsView(puzzle or Beams(*size_for(difficulty, *size), seed), NEON, FULL, size)
        with closing(BeamsScene(canvas, view, backend)) as scene:
            write_png(draft, scene.picture(0))


def convert(board: BoardOptions, out: Path | None) -> None:
    game = board.make_game(board.open_backend())
    with terminal_progress():
        if out:
            game.save(out)
        else:
            sys.stdout.writelines(text_of(game))


def info() -> None:
    for topic, finding in findings():
        print(f"{topic:<14}{finding}", flush=True)


def _framed(game: Game, framing: Framing, theme: Theme) -> MinesView:
    view = MinesView(game, theme, FULL, framing.size)
    if framing.centre or framing.columns:
        centre = framing.centre or (game.rows // 2, game.columns // 2)
        view.camera.frame(*centre, framing.columns or _CLOSE_UP_COLUMNS)
    return view
