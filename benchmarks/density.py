"""Plot the share of a large board that logic clears from one opening, against the mines' density.

python -m benchmarks.density OUT.png [SIDE] [SEEDS]
"""

import sys

import numpy as np
from matplotlib.figure import Figure

from gpucomb import Game, solve
from gpucomb.grid import GRIDS

_DENSITIES = range(14, 33)


def cleared(grid: str, side: int, density: int, seed: int) -> float:
    game = Game(side, side, f"{density}%", grid=grid, seed=seed)
    solve(game)
    return 100 * game.revealed / (side * side - game.mines)


def main(out: str, side: int = 600, seeds: int = 24) -> None:
    figure = Figure(figsize=(8, 4.5), layout="constrained")
    axes = figure.subplots()
    for colour, grid in enumerate(GRIDS):
        shares = np.array([[cleared(grid, side, d, s) for s in range(seeds)] for d in _DENSITIES])
        axes.plot(_DENSITIES, shares.max(axis=1), f"C{colour}o-", label=f"{grid}, the best game")
        axes.plot(_DENSITIES, shares.mean(axis=1), f"C{colour}--", label=f"{grid}, the mean")
        print(
            grid, *(f"{d}%: {s:.0f}" for d, s in zip(_DENSITIES, shares.max(axis=1), strict=True))
        )
    axes.set(xlabel="mines, % of cells", ylabel="safe cells cleared, %", xticks=_DENSITIES[::2])
    axes.set_title(f"Logic from one opening: {side} x {side}, start opening, {seeds} seeds a point")
    axes.legend()
    axes.grid(alpha=0.3)
    figure.savefig(out, dpi=100)


if __name__ == "__main__":
    main(sys.argv[1], *map(int, sys.argv[2:]))
