"""Choosing a guess: the safest cell, unless one nearly as safe is likelier to lead on."""

import math

import numpy as np

from gpucomb.grid import Cell
from gpucomb.mines.game import Game
from gpucomb.solver import endgame
from gpucomb.solver.position import Chances, Mask, Position

# How much the chance of opening the neighbours counts, against the chance of surviving.
_WORTH_OF_PROGRESS = 0.15


def first_cell(game: Game) -> Cell:
    """The middle where an opening is promised. Otherwise a corner, the likeliest to be one."""
    opens = game.start in ("opening", "no-guess")
    return (game.rows // 2, game.columns // 2) if opens else (0, 0)


def choose_guess(position: Position, chances: Chances, among: Mask | None = None) -> Cell:
    if chances.log_ways < math.log(endgame.MOST_LAYOUTS) and (
        cell := endgame.best_guess(position, chances)
    ):
        return cell
    doubtful = chances.of_mine < 1
    safety = np.where(doubtful, 1 - chances.of_mine, 1)
    clear = np.exp(position.around(np.log(safety))) * (position.around(doubtful) > 0)
    score = safety * (1 + _WORTH_OF_PROGRESS * clear) * doubtful
    row, column = np.unravel_index(
        (score if among is None else score * among).argmax(), score.shape
    )
    return int(row), int(column)
