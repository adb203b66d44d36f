"""The solver for a Batch. A card does nearly every game itself, and the host does the rest.

On NumPy the rest is all of them, so the host's solver is the twin of kernels/exact/solver.cu.
"""

from collections.abc import Iterator

import numpy as np

from gpucomb.compute.batch_types import PASS
from gpucomb.compute.types import Array
from gpucomb.mines.batch import Batch, batch_state_of
from gpucomb.mines.game import Game
from gpucomb.solver.guessing import first_cell_of
from gpucomb.solver.play import Report, Solver, best_move
from gpucomb.solver.probabilities import probabilities_of
from gpucomb.symbols import Symbol
from gpucomb.system import progress


def batch_probabilities(batch: Batch) -> Array:
    """Return each cell's probability of being a mine, in every game."""
    state = batch_state_of(batch)
    backend = state.backend
    with state.reading(bytes_a_cell=8) as games, backend.device_context():
        if solver := games.exact_solver():
            of_mine, left = solver.probabilities()
        else:
            of_mine, left = np.empty(state.params.array_shape), list(range(batch.count))
        for index, game in _each_game(batch, left):
            backend.copyto(of_mine[index], probabilities_of(game))
    return of_mine


def best_moves(batch: Batch) -> Array:
    """Return the number of the solver's cell in each game, or PASS where a game is over."""
    state = batch_state_of(batch)
    state.raise_mistake()
    with state.reading() as games, state.backend.device_context():
        if solver := games.exact_solver():
            cells, left = solver.best_moves(_first_number(batch))
        else:
            cells, left = np.empty(batch.count, np.int64), list(range(batch.count))
        for index, game in _each_game(batch, left):
            cell = best_move(game)
            cells[index] = PASS if cell is None else cell[0] * batch.columns + cell[1]
    return cells


def solve_batch(batch: Batch, guess: bool) -> Report:
    """Play every game in place. Ctrl+C leaves each game at some point of its play."""
    state = batch_state_of(batch)
    backend = state.backend
    with state.reading() as games, backend.device_context():
        is_ready = (games.revealed == 0) & ~games.lost
        is_gamble = batch.start == "any" and batch.mines > 0
        if guess or not is_gamble:
            state.step(is_ready.astype(np.int64) * (_first_number(batch) - PASS) + PASS)
        if solver := games.exact_solver():
            rounds, guesses, left = solver.play(guess)
        else:
            rounds, guesses = np.zeros((2, batch.count), np.int64)
            left = list(range(batch.count))
        if guess and is_gamble:
            guesses += is_ready
        if left:
            _finish_on_host(batch, left, guess, Report(rounds, guesses))
    return Report(rounds, guesses)


def _finish_on_host(batch: Batch, indices: list[int], guess: bool, report: Report) -> None:
    """Solve copies of some games, add to the report, and open in the batch what they opened."""
    backend = batch_state_of(batch).backend
    opened = backend.empty(batch.count * batch.rows * batch.columns, bool)
    opened.fill(False)
    opened = opened.reshape(batch.count, batch.rows, batch.columns)
    try:
        for index, game in _each_game(batch, indices):
            solver = Solver(game, guess)
            while solver.advance():
                pass
            shown = game.symbols(on_device=True)
            opened[index] = (shown <= Symbol.EIGHT) | (shown == Symbol.EXPLODED)
            report.rounds[index] += solver.rounds
            report.guesses[index] += solver.guesses
    finally:
        batch.reveal_all(opened)


def _each_game(batch: Batch, indices: list[int]) -> Iterator[tuple[int, Game]]:
    for done, index in enumerate(indices):
        progress.report("Solving", done, len(indices))
        yield index, batch.game(index)


def _first_number(batch: Batch) -> int:
    row, column = first_cell_of(batch_state_of(batch).params.shape, batch.start)
    return row * batch.columns + column
