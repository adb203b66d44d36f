"""A hint: a safe cell and the clues that prove it, or else the safest guess."""

import math
from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from gpucomb import validate
from gpucomb.grid import Cell
from gpucomb.mines.game import Game, state_of
from gpucomb.mines.params import Status
from gpucomb.solver.counting import BudgetExceeded, Clue, count_solutions
from gpucomb.solver.guessing import first_cell
from gpucomb.solver.local import LocalAnalysis, glimpses, position_of
from gpucomb.solver.position import Position
from gpucomb.symbols import Symbol

_MOST_CELLS_WHOLE = 1 << 16
_STEPS, _PROOF_STEPS = 300_000, 20_000
_MOST_NAMED, _MOST_CANDIDATES, _MOST_CLUES_PRUNED = 6, 8, 60


@dataclass(frozen=True)
class Hint:
    """`mine_probability` is 0 only with a proof. Where it is an estimate, `reason` says so."""

    row: int
    column: int
    mine_probability: float
    reason: str


def hint(game: Game) -> Hint | None:
    """What to reveal next, going by the numbers and not by the marks. None after the end."""
    validate.instance("game", game, Game)
    with state_of(game).lock:
        return hint_near(game, (game.rows // 2, game.columns // 2))


def hint_near(game: Game, near: Cell) -> Hint | None:
    if game.status in (Status.WON, Status.LOST):
        return None
    if game.status == Status.READY:
        return _first_hint(game)
    exact = False
    if game.rows * game.columns <= _MOST_CELLS_WHOLE:
        with suppress(BudgetExceeded):
            position = position_of(game, range(game.rows), range(game.columns))
            views = [
                LocalAnalysis((0, 0), position, position.exact(game.mines, _STEPS), position.hidden)
            ]
            exact = True
    guesses = []
    for view in views if exact else glimpses(game, near):
        chances = np.where(view.inner & view.position.hidden, view.chances.of_mine, np.inf)
        cells = [(row, column) for row, column in np.argwhere(chances == chances.min()).tolist()]
        cells.sort(key=lambda cell: math.dist(_on_board(view, cell), near))
        if chances.min() == 0:
            return _safe_hint(game, view, cells)
        guesses.append((float(chances.min()), _on_board(view, cells[0])))
    chance, cell = min(guesses, key=lambda guess: guess[0])
    if exact:
        reason = (
            f"No cell is sure to be safe; {cell} is the safest, "
            f"with a {_percent(chance)} chance of a mine"
        )
    else:
        reason = (
            f"No cell in the part examined is sure to be safe; {cell} looks the safest there, with "
            f"an estimated {_percent(chance)} chance of a mine"
        )
    return _hint(game, cell, chance, reason)


def _first_hint(game: Game) -> Hint:
    cell, chance = first_cell(game), game.mines / (game.rows * game.columns)
    if state_of(game).first_reveal_is_safe or game.mines == 0:
        return _hint(
            game, cell, 0, f"Cell {cell} is safe: this game promises that as a first reveal"
        )
    reason = (
        f"Nothing is known yet; like every cell, {cell} has a {_percent(chance)} chance of a mine"
    )
    return _hint(game, cell, chance, reason)


def _safe_hint(game: Game, view: LocalAnalysis, cells: list[Cell]) -> Hint:
    """Of the nearest few, the cell with the shortest proof."""
    proofs = []
    for cell in cells[:_MOST_CANDIDATES]:
        proofs.append((_proof(view.position, cell), cell))
        if 0 < len(proofs[-1][0]) <= 2:
            break
    clues, cell = min(proofs, key=lambda proof: len(proof[0]) or math.inf)
    names = [f"the {view.position.shown[c.cell]} at {_on_board(view, c.cell)}" for c in clues]
    if not clues:
        names = ["the numbers shown", f"the total of {game.mines:,} mines"]
    elif len(names) > _MOST_NAMED:
        names[_MOST_NAMED - 1 :] = [f"{len(names) - _MOST_NAMED + 1} more numbers around them"]
    listed = f"{', '.join(names[:-1])} and {names[-1]} leave" if names[1:] else f"{names[0]} leaves"
    cell = _on_board(view, cell)
    return _hint(game, cell, 0, f"Cell {cell} is safe: {listed} no room for a mine there")


def _proof(position: Position, cell: Cell) -> list[Clue]:
    """Nearby clues that prove a cell safe, with none to spare. None do, if it takes the count."""

    def proves(clues: list[Clue]) -> bool:
        try:
            chances = count_solutions(
                clues, lambda totals: np.zeros(totals.size), _PROOF_STEPS
            ).chances
        except BudgetExceeded:
            return False
        return chances.get(cell) == 0

    for reach in (1, 2, 3, 5, 8, 16, 48):
        region = np.zeros(position.shown.shape, bool)
        region[tuple(slice(max(0, at - reach), at + reach + 1) for at in cell)] = True
        clues = sorted(position.clues_as_shown(region), key=lambda clue: math.dist(clue.cell, cell))
        if proves(clues):
            for clue in clues[::-1] if len(clues) <= _MOST_CLUES_PRUNED else ():
                if proves(fewer := [other for other in clues if other is not clue]):
                    clues = fewer
            return clues
    return []


def _hint(game: Game, cell: Cell, chance: float, reason: str) -> Hint:
    row, column = cell
    mark = game.symbols(slice(row, row + 1), slice(column, column + 1)).item()
    names = {Symbol.FLAG: "with a flag", Symbol.UNSURE: "unsure"}
    note = f"; it is marked {names[mark]}, so clear that first" if mark in names else ""
    return Hint(row, column, float(chance), f"{reason}{note}.")


def _on_board(view: LocalAnalysis, cell: Cell) -> Cell:
    return view.corner[0] + cell[0], view.corner[1] + cell[1]


def _percent(chance: float) -> str:
    return f"{100 * chance:.3g}%"
