"""Plot the share of a large board that logic clears from one opening, against the mines' density.

python -m benchmarks.density OUT.png [SIDE] [SEEDS]
"""

import sys

import numpy as np
from matplotlib.figure import Figure

from gpucomb import Game, solve
from gpucomb.grid import GRIDS

_DENSITIES = range(14, 33)  # in percent, on both sides of where logic stops spreading


def percent_cleared(grid: str, side: int, density: int, seed: int) -> float:
    """Return the percentage of one board's safe cells that logic opens."""
    game = Game(side, side, f"{density}%", grid=grid, seed=seed)
    solve(game)
    return 100 * game.revealed / (side * side - game.mines)


def main(out: str, side: int = 600, seeds: int = 24) -> None:
    """Save the plot, and print the best game at each density."""
    figure = Figure(figsize=(8, 4.5), layout="constrained")
    axes = figure.subplots()
    for colour, grid in enumerate(GRIDS):
        best = []
        mean = []
        for density in _DENSITIES:
            cleared = [percent_cleared(grid, side, density, seed) for seed in range(seeds)]
            best.append(max(cleared))
            mean.append(np.mean(cleared))
        axes.plot(_DENSITIES, best, f"C{colour}o-", label=f"{grid}, the best game")
        axes.plot(_DENSITIES, mean, f"C{colour}--", label=f"{grid}, the mean")
        points = zip(_DENSITIES, best, strict=True)
        print(grid, *(f"{density}%: {percent:.0f}" for density, percent in points))
    axes.set(xlabel="mines, % of cells", ylabel="safe cells cleared, %", xticks=_DENSITIES[::2])
    axes.set_title(f"Logic from one opening: {side} x {side}, start opening, {seeds} seeds a point")
    axes.legend()
    axes.grid(alpha=0.3)
    figure.savefig(out, dpi=100)


if __name__ == "__main__":
    main(sys.argv[1], *map(int, sys.argv[2:]))
