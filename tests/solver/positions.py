"""Games in progress, and their chances by brute force."""

from itertools import combinations

import numpy as np

from gpucomb import Game
from tests.reference import neighbours


def small_position(grid, seed, backend="cpu"):
    """4 x 5, with a few cells open and some false marks; now and then a mine has exploded."""
    chance = np.random.default_rng(seed)
    mask = chance.permutation(20).reshape(4, 5) < chance.integers(3, 7)
    game = Game.from_mines(mask, grid, lives=None, backend=backend)
    game.reveal(*chance.permutation(np.argwhere(~mask))[: chance.integers(1, 6)].T)
    if seed % 3 == 0:
        game.reveal(*np.argwhere(mask)[0])
    for row, column in chance.integers((4, 5), size=(3, 2)):
        game.mark(row, column)
    return game


def fitting_layouts(game):
    shown = game.symbols()
    exploded, hidden = shown == 13, np.flatnonzero((shown > 8) & (shown != 13))
    choices = np.array(list(combinations(hidden, game.mines - game.exploded)), int)
    layouts = np.tile(exploded.ravel(), (len(choices), 1))
    np.put_along_axis(layouts, choices, True, axis=1)
    layouts = layouts.reshape(-1, *shown.shape)
    for cell in np.argwhere(shown <= 8):
        rows, columns = zip(*neighbours(game.grid, shown.shape, *cell), strict=True)
        layouts = layouts[layouts[:, rows, columns].sum(axis=1) == shown[tuple(cell)]]
    return layouts


def brute_force(game):
    shown = game.symbols()
    return np.where((shown <= 8) | (shown == 13), np.nan, fitting_layouts(game).mean(axis=0))
