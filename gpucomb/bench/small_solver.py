"""Timing the solver of small games: whole expert games, with guesses."""

import numpy as np

from gpucomb.bench.error_log import require
from gpucomb.bench.timing import Timing, measure
from gpucomb.compute.protocols import Backend
from gpucomb.mines.batch import Batch, batch_state_of
from gpucomb.mines.game import Game
from gpucomb.solver.public import solve
from gpucomb.symbols import Symbol

MOST_GAMES = {"cpu": 16, "cuda": 1 << 20}  # by backend
_BYTES_A_GAME = 8192
_GAMES_COMPARED = 4  # with the host's solver


def time_small_solver(
    backend: Backend, grid: str, count: int, start: str = "safe"
) -> tuple[Timing, float]:
    """Time up to `count` games. Also return the share of them that were won."""
    count = max(1, min(count, MOST_GAMES[backend.name], backend.free_bytes() // _BYTES_A_GAME))
    batch = Batch(count, level="expert", grid=grid, start=start, backend=backend.full_name)
    state = batch_state_of(batch)
    outcomes: list[bytes] = []

    def prepare() -> None:
        with state.changing() as games:
            games.seed_games(0)

    def check() -> None:
        won, lost = backend.to_host(batch.won), backend.to_host(batch.lost)
        require((won != lost).all(), "the solver left a small game unfinished")
        with state.reading() as games:
            outcomes.append(backend.to_host(games.revealed).tobytes())
        require(
            outcomes[-1] == outcomes[0], "the solver's small games ended otherwise than at first"
        )

    seconds = measure(backend, lambda: solve(batch, guess=True), check, prepare)
    wins = int(np.count_nonzero(backend.to_host(batch.won)))
    _check_logic(backend, grid, min(count, _GAMES_COMPARED))
    name = f"Solver, {count:,} expert games"
    return Timing("batch-solver", name, seconds, games=count), wins / count


def _check_logic(backend: Backend, grid: str, count: int) -> None:
    """With no guess, every exact solver opens the same cells. So the host's is a second opinion."""
    batch = Batch(count, level="expert", grid=grid, seed=0, backend=backend.full_name)
    solve(batch)
    for seed, shown in enumerate(backend.to_host(batch.symbols())):
        game = Game(level="expert", grid=grid, seed=seed, backend="cpu")
        solve(game)
        is_same = np.array_equal(game.symbols() <= Symbol.EIGHT, shown <= Symbol.EIGHT)
        require(is_same, "the solver of small games proved other cells than the host's")
