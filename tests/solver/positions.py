"""Small games in progress, and their probabilities by brute force: the solver's reference."""

from itertools import combinations

import numpy as np

from gpucomb import Game, Symbol
from tests.reference import neighbours


def small_position(grid, seed, backend="cpu"):
    """Make a 4 x 5 game with a few cells open and some random marks. In some, a mine exploded."""
    rng = np.random.default_rng(seed)
    mask = rng.permutation(20).reshape(4, 5) < rng.integers(3, 7)
    game = Game.from_mines(mask, grid, lives=None, backend=backend)
    safe_cells = rng.permutation(np.argwhere(~mask))
    game.reveal(*safe_cells[: rng.integers(1, 6)].T)
    if seed % 3 == 0:
        game.reveal(*np.argwhere(mask)[0])
    for row, column in rng.integers((4, 5), size=(3, 2)):
        game.mark(row, column)
    return game


def fitting_layouts(game):
    """List every mask of mines that agrees with what the game shows."""
    shown = game.symbols()
    exploded = shown == Symbol.EXPLODED
    hidden = np.flatnonzero((shown > Symbol.EIGHT) & ~exploded)
    choices = np.array(list(combinations(hidden, game.mines - game.exploded)), int)
    layouts = np.tile(exploded.ravel(), (len(choices), 1))
    np.put_along_axis(layouts, choices, True, axis=1)
    layouts = layouts.reshape(-1, *shown.shape)
    for cell in np.argwhere(shown <= Symbol.EIGHT):
        rows, columns = zip(*neighbours(game.grid, shown.shape, *cell), strict=True)
        layouts = layouts[layouts[:, rows, columns].sum(axis=1) == shown[tuple(cell)]]
    return layouts


def brute_force(game):
    """Compute each cell's probability of a mine from all the layouts that fit; NaN if open."""
    shown = game.symbols()
    is_open = (shown <= Symbol.EIGHT) | (shown == Symbol.EXPLODED)
    return np.where(is_open, np.nan, fitting_layouts(game).mean(axis=0))
