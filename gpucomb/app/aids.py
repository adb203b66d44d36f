"""A hint and the probabilities, as glyphs over the board."""

import numpy as np
from numpy.typing import NDArray

from gpucomb.glyphs import CELL_GLYPHS, FIRST_GAUGE, GUESS, SAFE, Symbol
from gpucomb.mines.game import Game, inside
from gpucomb.render.view import Overlay
from gpucomb.solver.hints import Hint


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
    return Overlay(rows, columns, glyphs, inside(game).revision)
