"""A picture of a game, a puzzle or a position, as an array or as a PNG file."""

# This keeps NDArray as one word in help(), where it would fill a line.
from __future__ import annotations

import io
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import Any

import numpy as np
import PIL.Image
from numpy.typing import ArrayLike, NDArray

from gpucomb import validate
from gpucomb.beams.puzzle import Beams
from gpucomb.compute.cpu.backend import CpuBackend
from gpucomb.mines.game import Game, state_of
from gpucomb.mines.position import Position
from gpucomb.pictures.drawing import Image, drawing
from gpucomb.render.beams.view import BeamsView
from gpucomb.render.mines.advice import solver_overlay, values_overlay
from gpucomb.render.mines.view import Detail, MinesView
from gpucomb.render.quality import FULL
from gpucomb.render.styles import Theme
from gpucomb.render.themes import DEFAULT_THEME, THEMES
from gpucomb.solver.public import probabilities as probabilities_of
from gpucomb.solver.steps import is_being_solved
from gpucomb.system import dlpack
from gpucomb.system.atomic_write import atomic_write, is_stream

DEFAULT_SIZE = 1280, 720
_CLOSE_UP_COLUMNS = 21
_MAX_SIDE = 2**31 - 1  # what OpenGL can be told; its own limit is checked when it is known


def picture(
    game: Game | Beams | Position,
    *,
    size: tuple[int, int] = DEFAULT_SIZE,
    theme: str = DEFAULT_THEME,
    center: tuple[int, int] | None = None,
    cells: int | None = None,
    probabilities: bool = False,
    values: ArrayLike | None = None,
) -> NDArray[np.uint8]:
    """Draw the frame that `gpucomb render` would, with no display.

    Its OpenGL context is kept for the next picture. The caller's own stays current.

    Args:
        game: A Game, Beams or Position, which is not changed.
        size: The width and the height, in pixels.
        theme: "neon", "minecomb", "flat" or "classic".
        center: The (row, column) to put in the middle. With neither this nor `cells`, the whole
            board is shown.
        cells: How many columns to show; 21 by default.
        probabilities: Whether each hidden cell shows its chance of a mine.
        values: A number from 0 to 1 for each cell, of shape (rows, columns), to tint it by. A
            cell with NaN, or that is masked, is left as it is. Not with `probabilities`.

    Returns:
        RGB, as uint8 of shape (height, width, 3).

    Raises:
        RuntimeError: If there is no OpenGL, if this process was forked from one that had drawn,
            or as `probabilities` does.
    """
    shows_chances = validate.boolean("probabilities", probabilities)
    if shows_chances and values is not None:
        raise ValueError("give either probabilities or values, since each covers the cells")
    if isinstance(game, Beams):
        if shows_chances or values is not None:
            raise ValueError("values and probabilities are for Minesweeper, not a Beams puzzle")
        puzzle_view = BeamsView(game, _theme(theme), FULL, _size(size))
        _frame(puzzle_view, center, cells)
        with drawing(puzzle_view, CpuBackend()) as draw:
            return draw(0)
    if not isinstance(game, Game | Position):
        raise TypeError(validate.error_text("game", "a Game, Beams or Position", game))
    view = framed_view(game, size, theme, center, cells)
    with state_of(game).lock if isinstance(game, Game) else nullcontext():
        view.show_frontier = is_being_solved(game)
        if shows_chances:
            view.overlay = solver_overlay(game, None, probabilities_of(game))
        elif values is not None:
            view.overlay = values_overlay(game, _values(values, (game.rows, game.columns)))
            view.min_pixels_for_sprites = 0  # the overview has no cells to tint
            if view.detail is Detail.OVERVIEW:
                raise ValueError(
                    f"values can tint up to {FULL.sprites:,} cells in view: "
                    "show a part of the board, with center and cells"
                )
        with drawing(view, view.cells.backend) as draw:
            return draw(0)


def framed_view(
    game: Game | Position, size: object, theme: object, center: object = None, cells: object = None
) -> MinesView:
    """Check the arguments of a picture, and return its view."""
    view = MinesView(game, _theme(theme), FULL, _size(size))
    _frame(view, center, cells)
    return view


def as_png(image: Image, colours: int | None = None) -> bytes:
    """Return a picture as a PNG file's bytes, with at most this many colours if that is given."""
    file = io.BytesIO()
    png = PIL.Image.fromarray(image)
    if colours:
        png = png.quantize(colours, PIL.Image.Quantize.MAXCOVERAGE, kmeans=1)
    png.save(file, "png")
    return file.getvalue()


@contextmanager
def png_file(path: Path) -> Iterator[Callable[[Image], object]]:
    """Yield a function that saves a picture as a PNG. An unusable path is refused on entry."""
    if not is_stream(path):
        validate.require_png(path)
    with atomic_write(path) as draft:
        yield lambda image: draft.write_bytes(as_png(image))


def _frame(view: MinesView | BeamsView, center: object, cells: object) -> None:
    """Close in on a part of the board, if one is asked for."""
    if center is None and cells is None:
        return
    shape = view.camera.shape
    cell = shape.rows // 2, shape.columns // 2
    if center is not None:
        cell = validate.cell(shape, *_pair("center", center, "a (row, column)"))
    columns = _CLOSE_UP_COLUMNS
    if cells is not None:
        columns = validate.integer("cells", cells, "a number of columns, 1 or more", 1, 2**63)
    view.centre_on(cell, columns)


def _values(values: Any, shape: tuple[int, int]) -> NDArray[np.float64]:
    with dlpack.borrowed(values) as given:
        numbers = np.ma.asarray(dlpack.on_host(given))
    if numbers.dtype.kind not in "biuf":
        raise TypeError(f"values must be numbers, not {numbers.dtype}")
    if numbers.shape != shape:
        raise ValueError(f"values must have the board's shape, {shape}, not {numbers.shape}")
    floats: NDArray[np.float64] = np.ma.filled(numbers.astype(np.float64), np.nan)
    if ((floats < 0) | (floats > 1)).any():
        raise ValueError("values must be from 0 to 1, or NaN")
    return floats


def _theme(name: object) -> Theme:
    return THEMES[validate.choice("theme", name, tuple(THEMES))]


def _size(size: object) -> tuple[int, int]:
    accepts = f"a (width, height) in pixels, each from 1 to {_MAX_SIDE:,}"
    width, height = _pair("size", size, accepts)
    if min(width, height) < 1 or max(width, height) > _MAX_SIDE:
        raise ValueError(validate.error_text("size", accepts, size))
    return width, height


def _pair(name: str, value: Any, accepts: str) -> tuple[int, int]:
    numbers = value.tolist() if isinstance(value, np.ndarray) else value
    is_pair = isinstance(numbers, tuple | list) and len(numbers) == 2
    if not (is_pair and all(map(validate.is_integer, numbers))):
        raise TypeError(validate.error_text(name, accepts, value))
    return int(numbers[0]), int(numbers[1])
