"""What is drawn over the board: a hint, and the probabilities."""

import numpy as np
from numpy.typing import NDArray

from gpucomb.grid import Cell
from gpucomb.mines.game import Game
from gpucomb.mines.position import Position
from gpucomb.mines.visible import visible_of
from gpucomb.render.mines.artwork import Marker, chance_pictures, tint_pictures
from gpucomb.render.mines.view import Advice, Overlay
from gpucomb.solver.hints import Hint, percent
from gpucomb.symbols import Symbol


def solver_overlay(
    game: Game | Position, hint: Hint | None, probabilities: NDArray[np.float64] | None
) -> Advice | None:
    """Return the markers of a hint and the pictures of probabilities, or None given neither."""
    revision = visible_of(game).revision
    markers = None
    chances = None
    if hint:
        marker = Marker.GUESS if hint.mine_probability else Marker.SAFE
        by_cell = dict.fromkeys(hint.clues, Marker.CLUE) | {(hint.row, hint.column): marker}
        markers = Overlay.of(by_cell, revision)
    if probabilities is not None:
        pictures = chance_pictures(probabilities) * (game.symbols() == Symbol.HIDDEN)
        chances = Overlay(range(game.rows), range(game.columns), pictures, revision)
    return Advice(markers, chances) if markers or chances else None


def values_overlay(game: Game | Position, values: NDArray[np.float64]) -> Advice:
    """Return a tint for each cell's number from 0 to 1, and nothing for NaN."""
    revision = visible_of(game).revision
    return Advice(
        None, Overlay(range(game.rows), range(game.columns), tint_pictures(values), revision)
    )


def describe_chance(probabilities: NDArray[np.float64], cell: Cell) -> str:
    """A sentence on one cell's probability, or nothing if it has none."""
    if np.isnan(probabilities[cell]):
        return ""
    return f"Cell {cell} has a {percent(probabilities[cell])} chance of a mine."
