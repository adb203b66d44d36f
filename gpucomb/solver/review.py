"""Grading a game's moves by what its player could see."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gpucomb import validate
from gpucomb.grid import Cell
from gpucomb.mines.game import Game, state_of
from gpucomb.mines.moves import MARK_OF, Action, Move
from gpucomb.mines.params import Status
from gpucomb.solver.counting import BudgetExceeded, NoSolution, WrongTotal
from gpucomb.solver.hints import percent
from gpucomb.solver.local import whole_knowledge
from gpucomb.solver.safe_cells import exact_probabilities
from gpucomb.symbols import Symbol
from gpucomb.system import progress

MAX_CELLS = 10_000
FIRST = "first"
SAFE = "safe"
FORCED_GUESS = "forced guess"
NEEDLESS_GUESS = "needless guess"
UNKNOWN = "unknown"


class Grade(NamedTuple):
    """How risky one reveal or chord was.

    Attributes:
        move: The Move.
        grade: "first"; "safe"; "forced guess", where no cell was provably safe; "needless guess",
            where one was; or "unknown", where counting is out of reach.
        mine_probability: The exact chance that the move would open a mine, or None if unknown.
        least_probability: The least such chance of any hidden cell, or None if unknown.
    """

    move: Move
    grade: str
    mine_probability: float | None
    least_probability: float | None

    @property
    def is_guess(self) -> bool:
        """Whether the move is known to have been a guess, forced or not."""
        return self.grade in (FORCED_GUESS, NEEDLESS_GUESS)

    def __str__(self) -> str:
        kind, row, column, seconds = self.move
        text = f"{seconds:.2f} s, {kind} at ({row}, {column}): {self.grade}"
        if self.is_guess and self.mine_probability == 1:
            text += ", which provably opened a mine"
        elif self.is_guess:
            text += f", with a risk of {percent(self.mine_probability or 0)}"
        if self.grade == FORCED_GUESS:
            text += f"; the least on offer was {percent(self.least_probability or 0)}"
        return text


def review(game: Game) -> list[Grade]:
    """Grade each reveal and chord of a game, from the numbers that showed before it.

    Marks are not trusted, and get no grade. The game is not changed.

    Raises:
        TypeError: If `game` is not a Game.
        ValueError: If the board has over 10,000 cells, or `game.moves` is None.
    """
    grades = []
    of_mine = None
    for board, move in replay(game):
        if move is None or move.kind == "mark":
            continue
        cells = cells_opened_by(board, move)
        is_promised = board.status == Status.READY and game.start != "any"
        if is_promised and not board.mine_mask()[cells[0]]:  # a restart keeps no promise
            grades.append(Grade(move, FIRST, 0.0, 0.0))
        elif of_mine is not None and all(of_mine[cell] == 0 for cell in cells):
            grades.append(Grade(move, SAFE, 0.0, 0.0))  # what was proved before needs no new count
        else:
            of_mine = exact_probabilities(state_of(board))
            grades.append(grade_of(move, board, of_mine))
    return grades


def why_no_review(game: Game) -> str | None:
    """Say why a game cannot be reviewed, or return None if it can."""
    if game.rows * game.columns > MAX_CELLS:
        return f"a review takes a board of up to {MAX_CELLS:,} cells"
    if state_of(game).summary.moves is None:
        return (
            "a review needs every move, and this game's are not all known: it comes from an older "
            "save or a position, or has had the solver's play or a move of many cells"
        )
    return None


def replay(game: Game) -> Iterator[tuple[Game, Move | None]]:
    """Play a game's moves again, on a board of its own. Raises as `review` does.

    It yields that board before each move, and once more at the end, with None.
    """
    validate.instance("game", game, Game)
    with state_of(game).lock:
        if why_not := why_no_review(game):
            raise ValueError(why_not)
        log = state_of(game).summary.moves
        is_laid = state_of(game).placement.is_done
        mines = game.mine_mask() if is_laid else np.arange(game.rows * game.columns) < game.mines
    assert log is not None
    board = Game.from_mines(mines.reshape(game.shape), game.grid, game.lives, "cpu")
    entries = list(log.entries())
    for done, (action, move) in enumerate(entries):
        progress.report("Reviewing", done, len(entries))
        board.elapsed = move.seconds
        yield board, move
        if action in MARK_OF:
            board.mark(move.row, move.column, MARK_OF[action])
        else:
            (board.chord if action == Action.CHORD else board.reveal)(move.row, move.column)
    board.elapsed = game.elapsed
    yield board, None


def grade_of(move: Move, before: Game, of_mine: NDArray[np.float64] | None) -> Grade:
    """Grade a reveal or a chord, given the position before it and that position's probabilities."""
    risk = None if of_mine is None else _risk(before, cells_opened_by(before, move), of_mine)
    if of_mine is None or risk is None:
        return Grade(move, UNKNOWN, None, None)
    least = float(np.nanmin(of_mine))
    if before.status == Status.READY:
        return Grade(move, FIRST, risk, least)
    return Grade(
        move, SAFE if risk == 0 else FORCED_GUESS if least else NEEDLESS_GUESS, risk, least
    )


def cells_opened_by(before: Game, move: Move) -> list[Cell]:
    """List the cells that a reveal or a chord opens by itself, without its flood."""
    cell = move.row, move.column
    if move.kind == "reveal":
        return [cell]
    return [near for near in before.neighbours(*cell) if before.symbol(*near) == Symbol.HIDDEN]


def chance_of_surviving(grades: list[Grade]) -> float:
    """Return the chance that none of these guesses would have opened a mine."""
    return math.prod(1 - (each.mine_probability or 0) for each in grades if each.is_guess)


def _risk(before: Game, cells: list[Cell], of_mine: NDArray[np.float64]) -> float | None:
    """Return the chance that any of some cells is a mine. They may depend on each other."""
    risky = [cell for cell in cells if of_mine[cell] > 0]
    if len(risky) <= 1:
        return float(of_mine[risky[0]]) if risky else 0.0
    knowledge = all_safe = whole_knowledge(state_of(before))
    for cell in risky:
        all_safe = all_safe.assuming(cell, None)
    try:
        log_share = (
            all_safe.exact(before.mines).log_layouts - knowledge.exact(before.mines).log_layouts
        )
    except (NoSolution, WrongTotal):
        return 1.0
    except BudgetExceeded:
        return None
    return max(-math.expm1(log_share), *(float(of_mine[cell]) for cell in risky))
