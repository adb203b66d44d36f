"""Playing a game automatically.

The solver uses the cheapest method that still makes progress:

1. The deduction kernels apply their two rules, on the backend, until they stall.
2. On a board that is small enough, the host counts every solution (counting.py). That finds all
   cells that are certain, and the kernels carry on from those.
3. If no cell is safe and guessing is allowed, it reveals a guess (guessing.py), and starts again.
"""

from __future__ import annotations

from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from gpucomb.grid import Cell
from gpucomb.mines.game import Game, state_of
from gpucomb.mines.params import Status
from gpucomb.mines.transaction import Transaction
from gpucomb.solver.counting import BudgetExceeded
from gpucomb.solver.guessing import choose_guess, first_cell
from gpucomb.solver.hints import hint
from gpucomb.solver.knowledge import Knowledge, Probabilities, cells_in
from gpucomb.solver.local import local_analyses, whole_knowledge

# Counting copies the whole board to the host at a stall, so it is only for small boards.
MAX_CELLS_COUNTED = 1 << 18
_EXACT_STEPS = 300_000
# A solver that may guess counts a larger board at only some stalls, so that each costs about the
# same on any board. At the others it analyses one area, as it does beyond MAX_CELLS_COUNTED.
_CELLS_COUNTED_A_ROUND = 1 << 14
# One guess will not make a frontier countable again, so after a failure counting waits this long.
_ROUNDS_BEFORE_RETRY = 30


@dataclass(frozen=True)
class Report:
    """What one call of `solve` did. The game's `status` tells how it ended.

    For a Game the fields are integers. For a Batch they are int64 arrays of its own backend.

    Attributes:
        rounds: How many times deduction was run until it stalled.
        guesses: How many cells were revealed without a proof that they were safe.
    """

    rounds: Any
    guesses: Any


def best_move(game: Game) -> Cell | None:
    """Return the cell that the solver would open next, or None if the game is over."""
    if state_of(game).is_over:
        return None
    if game.status == Status.READY:
        return first_cell(game)
    knowledge = whole_knowledge(state_of(game))
    try:
        probabilities = knowledge.exact(game.mines, _EXACT_STEPS)
    except BudgetExceeded:
        hinted = hint(game, to_win=True)
        return None if hinted is None else (hinted.row, hinted.column)
    safe = cells_in(probabilities.of_mine == 0)
    return safe[0] if safe else choose_guess(knowledge, probabilities)


class Solver:
    """Plays one game a move at a time, so that a window can draw between the moves.

    It remembers what it has proved. So it must be thrown away once anyone else has made a move, or
    one of its own has been interrupted. `rounds` and `guesses` are as in Report.
    """

    def __init__(self, game: Game, guess: bool) -> None:
        self.game = game
        self.may_guess = guess
        self.rounds = 0
        self.guesses = 0
        self._state = state_of(game)
        self._deduction = self._state.new_deduction()
        self._last_guess = first_cell(game)
        self._exact: tuple[Knowledge, Probabilities] | None = None  # as of the last stall
        self._next_exact_round = 0
        self._undo_group = object()  # all its moves are one step for undo
        self._has_started = False
        self._is_stalled = False

    def advance(self, rounds: int | None = None, steps: int | None = None) -> bool:
        """Make one move, and tell whether another can follow.

        After a stall the move is a guess. Otherwise it is deduction, up to the next stall or, with
        `rounds`, for at most that many rounds of the kernels, each of `steps` steps.
        """
        if not self._can_move:
            return False
        if self._is_stalled:
            self._guess()
        else:
            self._state.transact(partial(self._deduce, rounds, steps), self._undo_group)
            self._has_started = True
            self._deduction.trust_flags = True  # the first move has cleared the player's marks
        return self._can_move

    @property
    def _can_move(self) -> bool:
        # The game is asked last, since after a move that ran short of memory that too may fail.
        return (self.may_guess or not self._is_stalled) and not self._state.is_over

    def _deduce(self, rounds: int | None, steps: int | None, transaction: Transaction) -> None:
        """Stage one move's worth of deduction."""
        if not self._has_started:
            self._start(transaction)
        if rounds is None:
            while not self._is_stalled:
                self._deduction.deduce()
                self._handle_stall()
        else:
            for _ in range(rounds):
                has_more = self._deduction.deduce(steps)
                if not has_more:
                    self._handle_stall()
                    break
        transaction.apply_deductions(clear_marks=not self._has_started)

    def _start(self, transaction: Transaction) -> None:
        """Stage the first reveal, if it is promised safe, and queue every clue for deduction."""
        if self._state.first_reveal_is_safe:
            first = first_cell(self.game)
            cells = self._state.cell_list([first])
            transaction.place_mines(first)
            transaction.reveal(*cells)
            transaction.flood()
            self._deduction.mark_known(*cells)  # the reveal skips the cell if it is marked
        self._deduction.enqueue_clues()

    def _handle_stall(self) -> None:
        """Give the kernels every cell that counting proves. The stall ends if one is safe."""
        self.rounds += 1
        self._is_stalled = True
        self._exact = self._analyse_exactly()
        if self._exact is None:
            return
        _, probabilities = self._exact
        is_safe = probabilities.of_mine == 0
        certain = np.argwhere(is_safe | (probabilities.of_mine == 1))
        if certain.size:
            self._deduction.mark_known(*self._state.cell_list(certain))
            self._is_stalled = not is_safe.any()

    def _analyse_exactly(self) -> tuple[Knowledge, Probabilities] | None:
        """Count the solutions of all that is known so far, unless that is out of reach."""
        game = self.game
        if game.rows * game.columns > MAX_CELLS_COUNTED or self.rounds < self._next_exact_round:
            return None
        known = self._deduction.knowledge(range(game.rows), range(game.columns))
        knowledge = Knowledge(self._state.backend.to_host(known).astype(np.uint8), game.grid)
        if self.may_guess:
            self._next_exact_round = self.rounds + knowledge.shape.cells // _CELLS_COUNTED_A_ROUND
        try:
            return knowledge, knowledge.exact(game.mines, _EXACT_STEPS)
        except BudgetExceeded:
            self._next_exact_round = self.rounds + _ROUNDS_BEFORE_RETRY
            return None

    def _guess(self) -> None:
        cell, is_risky = self._choose_cell()
        cells = self._state.cell_list([cell])

        def stage(transaction: Transaction) -> None:
            transaction.place_mines(cell)
            transaction.reveal(*cells)  # with no flood, for deduction does that work too
            self._deduction.mark_known(*cells)  # which queues the solver tiles around it

        self._state.transact(stage, self._undo_group)
        if is_risky:
            self.guesses += 1
        self._last_guess = cell
        self._is_stalled = False

    def _choose_cell(self) -> tuple[Cell, bool]:
        """Choose the cell to reveal at a stall, and tell whether it could be a mine."""
        if self.game.status == Status.READY:
            return first_cell(self.game), self.game.mines > 0
        if self._exact is not None:
            knowledge, probabilities = self._exact
            cell = choose_guess(knowledge, probabilities)
            return cell, bool(probabilities.of_mine[cell] > 0)
        # Counting one area may still prove a cell that the kernels could not.
        analysis = next(local_analyses(self._state, self._last_guess, trust_flags=True))
        of_mine = analysis.probabilities.of_mine
        proved_safe = analysis.inner & (of_mine == 0)
        among = proved_safe if proved_safe.any() else analysis.inner
        cell = choose_guess(analysis.knowledge, analysis.probabilities, among)
        return analysis.on_board(cell), bool(of_mine[cell] > 0)
