"""Time no-guess boards and exact probabilities on NumPy: `python -m benchmarks.solver`."""

import statistics
from functools import partial

from gpucomb import Game, probabilities, solve
from gpucomb.bench.error_log import require
from gpucomb.bench.timing import stopwatch
from gpucomb.compute.cpu.backend import CpuBackend
from gpucomb.grid import GRIDS

seconds_of = partial(stopwatch, CpuBackend())


def time_no_guess(grid: str, rows: int, columns: int, seed: int) -> float:
    """Return the seconds that it takes to make a no-guess board, and check that it is one."""
    game = Game(rows, columns, "20%", grid=grid, seed=seed, start="no-guess", backend="cpu")
    seconds = seconds_of(partial(game.reveal, rows // 2, columns // 2))
    solve(game)
    require(game.status == "won", "a no-guess board needed a guess")
    return seconds


def time_probabilities(seed: int) -> float:
    """Return the seconds that an expert board's probabilities take, where logic has stalled.

    If logic wins the game, the position after its first reveal is taken instead.
    """
    game = Game(16, 30, 99, grid="square", seed=seed, backend="cpu")
    solve(game)
    if game.status == "won":
        game.restart()
        game.reveal(8, 15)
    return seconds_of(partial(probabilities, game))


def main() -> None:
    """Print the median times."""
    for grid in GRIDS:
        for rows, columns, seeds in ((16, 30, 21), (400, 400, 3), (2048, 2048, 1)):
            times = [time_no_guess(grid, rows, columns, seed) for seed in range(seeds)]
            median = statistics.median(times)
            print(f"No-guess, {grid}, {rows} x {columns}: {median:.3f} s", flush=True)
    times = [1000 * time_probabilities(seed) for seed in range(100)]
    print(f"Probabilities: median {statistics.median(times):.1f} ms, worst {max(times):.1f} ms")


if __name__ == "__main__":
    main()
