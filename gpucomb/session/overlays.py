"""Glyphs that are drawn over the board: a hint, the probabilities, and cells being pressed."""

import numpy as np
from numpy.typing import NDArray

from gpucomb import progress
from gpucomb.glyphs import CELL_GLYPHS, FIRST_GAUGE, GUESS, PRESSED, SAFE
from gpucomb.grid import Cell
from gpucomb.mines.game import Game
from gpucomb.mines.position import Position
from gpucomb.mines.visible import visible_of
from gpucomb.render.mines.view import Overlay
from gpucomb.session.mines import ClickAction
from gpucomb.solver.hints import Hint, percent
from gpucomb.symbols import Symbol

_GAUGE_LEVELS = CELL_GLYPHS - FIRST_GAUGE


def solver_overlay(
    game: Game | Position, hint: Hint | None, probabilities: NDArray[np.float64] | None
) -> Overlay | None:
    """A gauge on every hidden cell that has a probability, a marker on the hinted one, or both."""
    if probabilities is not None:
        rows = range(game.rows)
        columns = range(game.columns)
        glyphs = game.symbols()
        hidden = (glyphs == Symbol.HIDDEN) & ~np.isnan(probabilities)
        glyphs[hidden] = _gauges(probabilities[hidden])
    elif hint:
        rows = range(hint.row, hint.row + 1)
        columns = range(hint.column, hint.column + 1)
        glyphs = np.empty((1, 1), np.uint8)
    else:
        return None
    if hint:
        marker = GUESS if hint.mine_probability else SAFE
        glyphs[hint.row - rows.start, hint.column - columns.start] = marker
    return Overlay(rows, columns, glyphs, visible_of(game).revision)


def describe_chance(probabilities: NDArray[np.float64], cell: Cell) -> str:
    """A sentence on one cell's probability, or nothing if it has none."""
    if np.isnan(probabilities[cell]):
        return ""
    return f"Cell {cell} has a {percent(probabilities[cell])} chance of a mine."


def pressed_overlay(game: Game | Position, action: ClickAction, cell: Cell) -> Overlay:
    """The hidden cell under a held button or, for a chord, the hidden cells around it."""
    board = visible_of(game)
    top = max(cell[0] - 1, 0)
    left = max(cell[1] - 1, 0)
    rows = range(top, min(cell[0] + 2, game.rows))
    columns = range(left, min(cell[1] + 2, game.columns))
    with progress.watched_by(None):  # the button may go down during a long move
        glyphs = game.symbols(slice(top, rows.stop), slice(left, columns.stop))

    pressed = [cell]
    is_number = glyphs[cell[0] - top, cell[1] - left] <= Symbol.EIGHT
    if action is ClickAction.CHORD or is_number:
        pressed += board.shape.neighbours(*cell)
    for row, column in pressed:
        if glyphs[row - top, column - left] == Symbol.HIDDEN:
            glyphs[row - top, column - left] = PRESSED
    return Overlay(rows, columns, glyphs, board.revision)


def _gauges(probabilities: NDArray[np.float64]) -> NDArray[np.float64]:
    """The glyph for each probability. Only a certainty gets an empty gauge, or a full one."""
    levels = np.ceil(probabilities * _GAUGE_LEVELS)
    levels = np.where(probabilities < 1, np.minimum(levels, _GAUGE_LEVELS - 1), levels)
    return np.where(levels == 0, SAFE, FIRST_GAUGE + levels - 1)
