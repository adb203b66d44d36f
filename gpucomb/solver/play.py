"""Playing by logic: the kernels' two rules, then exact reasoning, then a guess if allowed."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from gpucomb import validate
from gpucomb.grid import Cell
from gpucomb.mines.game import Game, state_of
from gpucomb.mines.params import Status
from gpucomb.mines.transaction import Transaction
from gpucomb.solver.counting import BudgetExceeded
from gpucomb.solver.guessing import choose_guess, first_cell
from gpucomb.solver.local import glimpses
from gpucomb.solver.position import Position, Probabilities

MOST_CELLS_REASONED = 1 << 18
_EXACT_STEPS = 300_000
_ROUNDS_AFTER_FAILING = 30  # one guess will not bring exactness back within reach


@dataclass(frozen=True)
class Report:
    rounds: int  # how often deduction was run until it stalled
    guesses: int  # reveals that were not proved safe


def solve(game: Game, guess: bool = False) -> Report:
    """Play on in place, until the game ends or, without `guess`, until logic can do no more.

    It clears the marks, and flags the mines that it proves. Without `guess` it never explodes one.
    Ctrl+C takes back all that it did since its last guess.
    """
    validate.instance("game", game, Game)
    guess = validate.boolean("guess", guess)
    with state_of(game).lock:
        solver = Solver(game, guess)
        while solver.advance():
            pass
    return Report(solver.rounds, solver.guesses)


class Solver:
    """It is good only for as long as nobody else moves, and until a move of its own is stopped."""

    def __init__(self, game: Game, guess: bool) -> None:
        self.game, self.may_guess = game, guess
        self.rounds = self.guesses = 0
        self._state = state_of(game)
        self._deduction = self._state.new_deduction()
        self._last_guess = first_cell(game)
        self._exact: tuple[Position, Probabilities] | None = None
        self._next_exact_round = 0
        self._undo_group = object()  # all its moves are one step for undo
        self._started = self._stalled = False

    def advance(self, rounds: int | None = None, steps: int | None = None) -> bool:
        """ClickAction, to a stall or for some rounds of some steps. Tell whether more can follow."""
        if self._state.is_over or (self._stalled and not self.may_guess):
            return False
        if self._stalled:
            self._guess()
        else:
            self._state.transact(partial(self._deduce, rounds, steps), self._undo_group)
            self._started = self._deduction.own_flags = True
        return not self._state.is_over and (self.may_guess or not self._stalled)

    def _deduce(self, rounds: int | None, steps: int | None, transaction: Transaction) -> None:
        deduction = self._deduction
        if not self._started:
            if self._state.first_reveal_is_safe:
                first = first_cell(self.game)
                cells = self._state.cell_list([first])
                transaction.place_mines(first)
                transaction.reveal(*cells)
                deduction.mark_known(*cells)  # in case it is marked, which the reveal respects
            deduction.wake_clues()
        if rounds is None:
            while not self._stalled:
                deduction.deduce()
                self._reason()
        elif not all(deduction.deduce(steps) for _ in range(rounds)):
            self._reason()
        transaction.apply_deductions(clear_marks=not self._started)

    def _reason(self) -> None:
        """Where the kernels have stalled, count the arrangements, if the board is small enough."""
        game, self._exact, self._stalled = self.game, None, True
        self.rounds += 1
        if game.rows * game.columns > MOST_CELLS_REASONED or self.rounds < self._next_exact_round:
            return
        shown = self._deduction.knowledge(range(game.rows), range(game.columns))
        position = Position(self._state.backend.to_host(shown).astype(np.uint8), game.grid)
        try:
            chances = position.exact(game.mines, _EXACT_STEPS)
        except BudgetExceeded:
            self._next_exact_round = self.rounds + _ROUNDS_AFTER_FAILING
            return
        self._exact = position, chances
        if (certain := np.argwhere((chances.of_mine == 0) | (chances.of_mine == 1))).size:
            self._deduction.mark_known(*self._state.cell_list(certain))
            self._stalled = not (chances.of_mine == 0).any()

    def _guess(self) -> None:
        cell, chance = self._choose()
        cells = self._state.cell_list([cell])

        def stage(transaction: Transaction) -> None:
            transaction.place_mines(cell)
            transaction.reveal(*cells, flood=False)  # deduction does a flood's work too
            self._deduction.mark_known(*cells)  # which queues the solver tiles around it

        self._state.transact(stage, self._undo_group)
        self.guesses += chance > 0
        self._last_guess = cell
        self._stalled = False

    def _choose(self) -> tuple[Cell, float]:
        if self.game.status == Status.READY:
            return first_cell(self.game), self.game.mines
        if self._exact:
            cell = choose_guess(*self._exact)
            return cell, float(self._exact[1].of_mine[cell])
        (top, left), position, chances, inner = next(glimpses(self.game, self._last_guess, True))
        proved = inner & (chances.of_mine == 0)
        row, column = choose_guess(position, chances, proved if proved.any() else inner)
        return (top + row, left + column), float(chances.of_mine[row, column])
