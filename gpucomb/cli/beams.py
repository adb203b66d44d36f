"""`gpucomb beams`: a puzzle in a window, or a picture of one."""

import re
from pathlib import Path

from gpucomb import validate
from gpucomb.beams.puzzle import Beams
from gpucomb.compute.select import open_backend
from gpucomb.errors import GraphicsError
from gpucomb.formats.dispatch import open_as
from gpucomb.gui.display import window_support
from gpucomb.pictures.drawing import drawing
from gpucomb.pictures.picture import DEFAULT_SIZE, png_file
from gpucomb.render.beams.view import BeamsView
from gpucomb.render.quality import FULL
from gpucomb.render.themes import DEFAULT_THEME, THEMES
from gpucomb.session.beams import DEFAULT_DIFFICULTY, DIFFICULTIES, size_for
from gpucomb.system.progress_line import terminal_progress

_LONGEST_NAME = 200  # asking about a much longer file name is an error


def run_beams(
    source: str | None,
    *,
    difficulty: int | None = None,
    seed: int | None = None,
    png: Path | None = None,
    theme: str | None = None,
    backend: str | None = None,
) -> None:
    """Play or draw the puzzle in a file or a URL, or else a new one."""
    if source and not (difficulty is None and seed is None):
        raise ValueError(f"--difficulty and --seed contradict {source}, which holds the puzzle")
    if difficulty is not None and difficulty not in DIFFICULTIES:
        raise ValueError(f"--difficulty must be from {DIFFICULTIES[0]} to {DIFFICULTIES[-1]}")
    validate.seed(seed)
    backend = "auto" if backend is None else backend
    puzzle = _read_puzzle(source) if source else None

    if png:
        with png_file(png) as save:
            size = size_for(difficulty or DEFAULT_DIFFICULTY, *DEFAULT_SIZE)
            with terminal_progress():
                puzzle = puzzle or Beams(*size, seed)
            view = BeamsView(puzzle, THEMES[theme or DEFAULT_THEME], FULL, DEFAULT_SIZE)
            with drawing(view, open_backend(backend, make_current=True)) as draw:
                save(draw(0))
        return

    try:
        quality, card = window_support(wants_card=backend != "cpu")
    except GraphicsError as error:
        raise GraphicsError(f"{error}, and Beams needs a window; --png draws it without") from error
    from gpucomb.gui.application import Application  # only now, since it loads Qt and VisPy

    application = Application(open_backend(backend, card, make_current=True), quality, theme)
    with terminal_progress():
        application.open_beams(puzzle, difficulty, seed)
    application.run()


def _read_puzzle(source: str) -> Beams:
    looks_like_url = re.match(r"https?:|(.*\?)?walllogic/", source)
    if looks_like_url and not Path(source[:_LONGEST_NAME]).exists():
        return Beams.from_url(source)
    return open_as(Beams, Path(source), open_backend("cpu")).game
