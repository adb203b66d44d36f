"""A hint, the probabilities and pressed cells, as glyphs over the board."""

import numpy as np
from numpy.typing import NDArray

from gpucomb import progress
from gpucomb.glyphs import CELL_GLYPHS, FIRST_GAUGE, GUESS, PRESSED, SAFE
from gpucomb.grid import Cell, Shape
from gpucomb.mines.game import Game, state_of
from gpucomb.render.mines.view import Overlay
from gpucomb.session.mines import ClickAction
from gpucomb.solver.hints import Hint
from gpucomb.symbols import Symbol


def overlay_of(
    game: Game, hint: Hint | None, chances: NDArray[np.float64] | None
) -> Overlay | None:
    if chances is not None:
        rows, columns, glyphs = range(game.rows), range(game.columns), game.symbols()
        hidden = glyphs == Symbol.HIDDEN
        blocks = np.ceil(chances[hidden] * (CELL_GLYPHS - FIRST_GAUGE))
        blocks -= (blocks == CELL_GLYPHS - FIRST_GAUGE) & (chances[hidden] < 1)  # full is certain
        glyphs[hidden] = np.where(blocks == 0, SAFE, FIRST_GAUGE - 1 + blocks)
    elif hint:
        rows, columns = range(hint.row, hint.row + 1), range(hint.column, hint.column + 1)
        glyphs = np.empty((1, 1), np.uint8)
    else:
        return None
    if hint:
        glyph = GUESS if hint.mine_probability else SAFE
        glyphs[hint.row - rows.start, hint.column - columns.start] = glyph
    return Overlay(rows, columns, glyphs, state_of(game).revision)


def pressed_by(game: Game, move: ClickAction, cell: Cell) -> Overlay:
    """The hidden cell under a held button or, for a chord, those around it."""
    rows = range(max(cell[0] - 1, 0), min(cell[0] + 2, game.rows))
    columns = range(max(cell[1] - 1, 0), min(cell[1] + 2, game.columns))
    with progress.watched_by(None):
        glyphs = game.symbols(slice(rows.start, rows.stop), slice(columns.start, columns.stop))
    held = [cell]
    if (
        move is ClickAction.CHORD
        or glyphs[cell[0] - rows.start, cell[1] - columns.start] <= Symbol.EIGHT
    ):
        held += Shape(game.grid, game.rows, game.columns).neighbours(*cell)
    for row, column in held:
        if glyphs[place := (row - rows.start, column - columns.start)] == Symbol.HIDDEN:
            glyphs[place] = PRESSED
    return Overlay(rows, columns, glyphs, state_of(game).revision)
