"""Choosing a guess: among the safest cells, the one likeliest to survive the next move as well."""

import math
from contextlib import suppress

import numpy as np

from gpucomb.grid import Cell
from gpucomb.mines.game import Game, state_of
from gpucomb.solver import endgame
from gpucomb.solver.counting import BudgetExceeded, Clue, Impossible, count_solutions
from gpucomb.solver.position import Mask, Position, Probabilities

_CANDIDATES, _NEARLY_AS_SAFE = 5, 0.9
_WORTH_OF_AN_OPENING = 0.15  # in picking candidates
_WORTH_OF_PROGRESS = 0.1  # in judging them: a proved cell is worth more than one safe move
_UNLIKELY = 0.25  # against the likeliest number
_STEPS = 5000


def first_cell(game: Game) -> Cell:
    """The middle where an opening is promised. Otherwise a corner, the likeliest to be one."""
    opens = game.start in ("opening", "no-guess")
    return state_of(game).no_guess_start or (
        (game.rows // 2, game.columns // 2) if opens else (0, 0)
    )


def choose_guess(position: Position, chances: Probabilities, among: Mask | None = None) -> Cell:
    is_endgame = chances.log_ways < math.log(endgame.MOST_LAYOUTS)
    if is_endgame and (cell := endgame.best_guess(position, chances)):
        return cell
    doubtful = chances.of_mine < 1
    safety = np.where(doubtful, 1 - chances.of_mine, 1)
    opening = np.exp(position.around(np.log(safety))) * (position.around(doubtful) > 0)
    promise = (
        safety
        * (1 + _WORTH_OF_AN_OPENING * opening)
        * (doubtful if among is None else doubtful & among)
    )
    order = np.argsort(-promise, axis=None, kind="stable")[: 4 * _CANDIDATES].tolist()
    # Cells that promise exactly the same are mostly alike, such as the corners.
    unlike = {round(promise.flat[at], 9): divmod(at, position.shape.columns) for at in order[::-1]}
    cells: list[Cell] = [
        unlike[key] for key in sorted(unlike, reverse=True) if key > _NEARLY_AS_SAFE * max(unlike)
    ]
    if len(cells) > 1 and not (chances.of_mine == 0).any():
        with suppress(BudgetExceeded):
            return _Lookahead(position, chances, doubtful).best_of(cells[:_CANDIDATES])
    return cells[0]


class _Lookahead:
    """It counts only the clues linked to a cell, and gives every mine the odds of the rest."""

    def __init__(self, position: Position, chances: Probabilities, doubtful: Mask) -> None:
        self._shape, self._doubtful = position.shape, doubtful
        self._safety = np.where(doubtful, 1 - chances.of_mine, 0)
        mines = (position.shown > 8) & ~doubtful
        self._clues = position.clues(position.is_clue, doubtful, mines, 10 * _STEPS)
        density = float(np.median(chances.of_mine[doubtful]))
        self._odds = math.log(density / (1 - density))

    def best_of(self, cells: list[Cell]) -> Cell:
        best, best_worth = cells[0], 0.0
        for cell in cells:
            safety = self._safety[cell]
            if safety * (1 + _WORTH_OF_PROGRESS) > best_worth:
                worth = safety * self._outlook(cell)
                best, best_worth = (cell, worth) if worth > best_worth else (best, best_worth)
        return best

    def _outlook(self, cell: Cell) -> float:
        """The safety of the best next move, over the numbers that the cell may show."""
        near = tuple(other for other in self._shape.neighbours(*cell) if self._doubtful[other])
        region, clues, others = {cell, *near}, [], self._clues
        while linked := [clue for clue in others if not region.isdisjoint(clue.cells)]:
            others = [clue for clue in others if region.isdisjoint(clue.cells)]
            for clue in linked:
                region.update(clue.cells)
                clues.append(clue._replace(cells=tuple(c for c in clue.cells if c != cell)))
        elsewhere = self._safety.copy()
        elsewhere[tuple(zip(*region, strict=True))] = 0
        fallback, logs, safeties = float(elsewhere.max()), [], []
        for mines in range(len(near) + 1):
            with suppress(Impossible):
                shown = [clue for clue in (*clues, Clue(cell, near, mines)) if clue.cells]
                weighing = count_solutions(
                    shown, lambda totals: totals.astype(float) * self._odds, _STEPS
                )
                risk = min(weighing.chances.values(), default=1)
                logs.append(float(np.logaddexp.reduce(weighing.logs)))
                safeties.append(max(1 - risk, fallback) + _WORTH_OF_PROGRESS * (risk == 0))
                if logs[-1] < max(logs) + math.log(_UNLIKELY):  # and higher ones are rarer
                    break
        return float(np.average(safeties, weights=np.exp(np.subtract(logs, max(logs)))))
