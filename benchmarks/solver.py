"""Time no-guess boards and exact probabilities on NumPy: `python -m benchmarks.solver`."""

import statistics
from functools import partial

from gpucomb import Game, probabilities, solve
from gpucomb.bench.checks import require
from gpucomb.bench.timing import stopwatch
from gpucomb.compute.cpu.backend import CpuBackend
from gpucomb.grid import GRIDS

seconds_of = partial(stopwatch, CpuBackend())


def main() -> None:
    for grid in GRIDS:
        for rows, columns, seeds in ((16, 30, 21), (400, 400, 3), (2048, 2048, 1)):
            times = []
            for seed in range(seeds):
                game = Game(
                    rows, columns, "20%", grid=grid, seed=seed, start="no-guess", backend="cpu"
                )
                times.append(seconds_of(partial(game.reveal, rows // 2, columns // 2)))
                solve(game)
                require(game.status == "won", "a no-guess board needed a guess")
            print(
                f"No-guess, {grid}, {rows} x {columns}: {statistics.median(times):.3f} s",
                flush=True,
            )
    times = []
    for seed in range(100):  # where logic has stalled, or as it opens if logic wins
        game = Game(16, 30, 99, grid="square", seed=seed, backend="cpu")
        solve(game)
        if game.status == "won":
            game.restart()
            game.reveal(8, 15)
        times.append(1000 * seconds_of(partial(probabilities, game)))
    print(f"Probabilities: median {statistics.median(times):.1f} ms, worst {max(times):.1f} ms")


if __name__ == "__main__":
    main()
