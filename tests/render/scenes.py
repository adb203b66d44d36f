"""Games and views that several tests draw."""

from contextlib import closing

import numpy as np

from gpucomb import Game, Symbol
from gpucomb.render.mines.scene import MinesScene
from gpucomb.render.mines.view import MinesView
from gpucomb.render.quality import FULL
from gpucomb.render.themes import NEON

SIZE = 640, 360


def lost_game(backend="cpu", grid="hex"):
    """The default board, showing every kind of symbol."""
    game = Game(mines=42, grid=grid, seed=3, backend=backend)
    game.reveal(3, 4)
    mines = game.mine_mask()
    game.mark(*np.nonzero(mines[:, :13]), Symbol.FLAG)
    game.reveal(*np.nonzero(~mines[:, :13]))
    safe = np.argwhere(~mines & (game.symbols() == Symbol.HIDDEN))
    game.mark(*safe[-1], Symbol.FLAG)
    game.mark(*safe[-9], Symbol.UNSURE)
    game.reveal(*np.argwhere(mines & (game.symbols() == Symbol.HIDDEN))[4])
    return game


def large_game(backend="cpu"):
    """A board that is large enough for every level of detail, after one ragged flood."""
    game = Game(300, 500, "11.5%", seed=4, backend=backend)
    game.reveal(150, 250)
    return game


def rippling_view(game, theme=NEON, quality=FULL, columns=None):
    """A view with one ripple under way at time 0, and this many columns in view, or else all."""
    view = MinesView(game, theme, quality, SIZE)
    if columns:
        view.camera.centre_on(game.rows // 2, game.columns // 2, columns)
    view.ripples.add(view.camera.point_at(400, 200), -0.4)
    return view


def picture(canvas, view, now=0):
    """One frame of a view, as signed integers so that frames can be subtracted."""
    with closing(MinesScene(canvas, view)) as scene:
        return scene.picture(now).astype(int)


def pixel_of(view, cell, across=2.5, down=3.5, height=0.5):
    """The pixel of a point of a cell, in blocks from its corner. The default is its middle."""
    x, z = view.camera.shape.corner(*cell)
    return view.camera.pixel_of(view.camera.to_world(x + across, height, z + down))
