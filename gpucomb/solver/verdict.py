"""The verdict on a loss: whether the position before the fatal move called for a guess."""

import copy
import math
from enum import Enum, auto
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gpucomb.grid import Cell
from gpucomb.mines.game import Game, state_of
from gpucomb.mines.moves import Move
from gpucomb.solver.hints import Hint, hint_near, percent
from gpucomb.solver.knowledge import cells_in
from gpucomb.solver.review import grade_of
from gpucomb.solver.safe_cells import exact_probabilities, find_safe_cell
from gpucomb.symbols import Symbol

# The move is taken back on a copy of the game, which takes half a byte a cell.
_MAX_CELLS_COPIED = 10**8


class Finding(Enum):
    """What a verdict comes to."""

    SAFE_CELL = auto()  # a cell was provably safe
    FORCED_GUESS = auto()  # none was
    UNKNOWN = auto()


class Verdict(NamedTuple):
    """A finding, with its evidence and its words."""

    finding: Finding
    text: str
    risk: float | None = None  # that the fatal move had, where it could be counted
    better: Hint | None = None  # a safe cell or, failing that, a safer guess


_TOO_LARGE = Verdict(Finding.UNKNOWN, "This board is too large to tell whether a guess was needed.")


def judge_loss(game: Game, clicked: Cell) -> Verdict:
    """Judge a game that was lost by a reveal or a chord at this cell, and leave it unchanged."""
    before = before_last_step(game)
    if before is None:
        return _TOO_LARGE
    mines = [
        cell
        for cell in (clicked, *game.neighbours(*clicked))
        if game.symbol(*cell) == Symbol.EXPLODED and before.symbol(*cell) != Symbol.EXPLODED
    ]
    of_mine = exact_probabilities(state_of(before))
    mine = mines[0] if of_mine is None else max(mines, key=lambda cell: of_mine[cell])
    is_chord = mine != clicked
    fatal = Move("chord" if is_chord else "reveal", *clicked, game.elapsed)
    risk = grade_of(fatal, before, of_mine).mine_probability
    move = _describe_move(mine, risk, is_chord)

    safe, is_certain = find_safe_cell(before, mine)
    if safe is not None:
        hint = _hint_at(before, safe)
        text = f"No guess was needed: {hint.row, hint.column}, now lit, was provably safe. {move}"
        return Verdict(Finding.SAFE_CELL, text, risk, hint)
    if not is_certain:
        text = "No safe cell was found, but the board is too large or too tangled to tell for sure."
        return Verdict(Finding.UNKNOWN, text)

    safer = None if of_mine is None else _safer_guess(of_mine, mine)
    text = f"A guess was forced. {move}"
    if safer is not None:
        text += f" {safer.reason}"
    elif not is_chord:  # which may open several cells, and so risk more than any one of them
        text += " No cell was safer."
    return Verdict(Finding.FORCED_GUESS, text, risk, safer)


def before_last_step(game: Game) -> Game | None:
    """A copy of the game with its last step taken back, or None if there is no room for that."""
    if game.rows * game.columns > _MAX_CELLS_COPIED:
        return None
    try:
        before = copy.copy(game)
        return before if before.undo() else None
    except MemoryError:
        return None


def _describe_move(mine: Cell, risk: float | None, is_chord: bool) -> str:
    subject = f"A chord on a wrong flag opened {mine}" if is_chord else f"You opened {mine}"
    if risk is None:
        return f"{subject}."
    if is_chord:
        return f"{subject}. The chord's risk was {percent(risk)}."
    if risk == 1:
        return f"{subject}, which was provably a mine."
    return f"{subject}, whose risk was {percent(risk)}."


def _hint_at(before: Game, safe: Cell) -> Hint:
    """A hint for this safe cell or one near it, with the clues of its proof if they are found."""
    hint = hint_near(before, safe, to_win=False)
    if hint is not None and hint.mine_probability == 0:
        return hint
    return Hint(*safe, 0, f"Cell {safe} is safe.")


def _safer_guess(of_mine: NDArray[np.float64], mine: Cell) -> Hint | None:
    """The nearest of the safest cells, unless the fatal one was among them."""
    least = float(np.nanmin(of_mine))
    if math.isclose(least, of_mine[mine]):
        return None
    cell = min(cells_in(of_mine == least), key=lambda cell: math.dist(cell, mine))
    return Hint(*cell, least, f"The safest was {cell}, now lit, at {percent(least)}.")
