"""Flood the same boards with gpucomb and with the baselines, and plot time against size.

python -m benchmarks.compare OUT_FOLDER [--sides 256 1024 4096] [--backend cpu]
"""

import argparse
import json
import statistics
from collections.abc import Callable, Iterator
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.baselines import CARD_BASELINES, HOST_BASELINES, Baseline, Case, Fill
from gpucomb import Game, Symbol
from gpucomb.bench.board import BoardBenchmark
from gpucomb.bench.checks import require
from gpucomb.bench.timing import measure
from gpucomb.cli.info import device_name, versions
from gpucomb.compute.protocols import Backend
from gpucomb.compute.select import open_backend
from gpucomb.grid import GRIDS, Cell, neighbour_sums
from gpucomb.mines.game import state_of

# The kinds of board, by the names that the report gives them.
SPARSE = "5% mines"
NEAR_PERCOLATION = "most winding"
SERPENTINE = "serpentine"  # one corridor that runs back and forth over the whole board
BOARDS = (SPARSE, NEAR_PERCOLATION, SERPENTINE)

_MAX_SERPENTINE_SIDE = 4096  # its time grows with the cells, on every method
_MAX_HOST_SIDE = 8192  # the host's baselines take many seconds beyond this

Result = dict[str, Any]


def make_board(kind: str, grid: str, side: int, backend: str) -> tuple[Game, Cell]:
    """Return a square game with its mines placed, and the cell to flood it from."""
    if kind == SERPENTINE:
        mask = np.zeros((side, side), bool)
        mask[5::12, :-6] = True  # walls that leave a gap at the right,
        mask[11::12, 6:] = True  # in turn with walls that leave one at the left
        return Game.from_mines(mask, grid, backend=backend), (0, 0)
    game = Game(side, side, "5%", grid=grid, seed=1, backend=backend)
    if kind == NEAR_PERCOLATION:
        benchmark = BoardBenchmark.near_percolation(game)
    else:
        benchmark = BoardBenchmark(game)
    benchmark.flood()
    return game, benchmark.first


def time_fill(
    backend: Backend, fill: Fill, expected: int, prepare: Callable[[], None] = lambda: None
) -> float:
    """Return a fill's median seconds. Every run must open the expected number of cells."""
    results: list[Any] = []

    def work() -> None:
        results.append(fill.run())

    def check() -> None:
        cells = fill.count(results.pop())
        require(cells == expected, f"{cells} cells were filled, not {expected}")

    return statistics.median(measure(backend, work, check, prepare))


def time_methods(
    game: Game, first: Cell, baselines: dict[str, Baseline]
) -> Iterator[tuple[str, float]]:
    """Yield the name and the median seconds of gpucomb, and then of each baseline that can run."""
    backend = state_of(game).backend
    game.reveal(*first)
    opened = game.revealed
    zeros = int(np.count_nonzero(game.symbols() == 0))
    ours = Fill(lambda: game.reveal(*first))
    yield "gpucomb", time_fill(backend, ours, opened, prepare=game.restart)

    mines = game.mine_mask()
    counts = neighbour_sums(game.grid, mines).view(np.uint8)
    counts[mines] = Symbol.MINE
    for name, baseline in baselines.items():
        try:
            fill = baseline(Case(game.grid, counts, first))
            if fill:
                expected = zeros if fill.zeros_only else opened
                yield name, time_fill(backend, fill, expected)
        except (ImportError, MemoryError, OverflowError, ValueError) as error:
            print(f"  {name} is left out: {error}")


def compare(side: int, backend: str) -> Iterator[Result]:
    """Print and yield the time of every method, on each board that is affordable at this side."""
    kinds = [SPARSE]
    baselines: dict[str, Baseline] = {}
    if side <= _MAX_HOST_SIDE:
        kinds.append(NEAR_PERCOLATION)
        baselines |= HOST_BASELINES
    if side <= _MAX_SERPENTINE_SIDE:
        kinds.append(SERPENTINE)
    if open_backend(backend).is_cuda:
        baselines |= CARD_BASELINES
    for grid in GRIDS:
        for kind in kinds:
            # The game has no name here, so that it is freed before the next one is made.
            for name, seconds in time_methods(*make_board(kind, grid, side, backend), baselines):
                print(
                    f"{grid:<7}{kind:<14}{side:>7} {name:<27}{1000 * seconds:10.2f} ms", flush=True
                )
                yield {"grid": grid, "board": kind, "side": side, "by": name, "seconds": seconds}


def plot(results: list[Result], title: str, path: Path) -> None:
    """Save a figure with one panel for each grid and kind of board."""
    from matplotlib.figure import Figure

    figure = Figure(figsize=(12, 6), layout="constrained")
    panels = figure.subplots(len(GRIDS), len(BOARDS), sharex=True, sharey=True)
    for (row, column), panel in np.ndenumerate(panels):
        _plot_panel(panel, results, GRIDS[row], BOARDS[column])
    figure.legend(*panels[-1, 0].get_legend_handles_labels(), loc="outside right center")
    figure.supxlabel("cells")
    figure.supylabel("seconds for one flood (lower is better)")
    figure.suptitle(title)
    figure.savefig(path, dpi=90)


def _plot_panel(panel: Any, results: list[Result], grid: str, kind: str) -> None:
    panel.set_title(f"{grid}, {kind}")
    on_board = [result for result in results if result["grid"] == grid and result["board"] == kind]
    for colour, name in enumerate(("gpucomb", *HOST_BASELINES, *CARD_BASELINES)):
        points = [result for result in on_board if result["by"] == name]
        if points:
            cells = [point["side"] ** 2 for point in points]
            seconds = [point["seconds"] for point in points]
            linewidth = 3 if name == "gpucomb" else 1
            panel.loglog(cells, seconds, f"C{colour}o-", label=name, linewidth=linewidth)


def main() -> None:
    """Write peers.json to the folder, and peers.png too if Matplotlib is installed."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", type=Path)
    parser.add_argument("--sides", type=int, nargs="+", default=[256, 1024, 2048, 4096])
    parser.add_argument("--backend", default="auto")
    options = parser.parse_args()
    options.out.mkdir(parents=True, exist_ok=True)
    backend = open_backend(options.backend)
    device = f"{device_name(backend)} ({backend.name})"
    results: list[Result] = []
    for side in options.sides:  # the files are written after each, in case time runs out
        results += compare(side, options.backend)
        report = {"device": device, "versions": versions(), "results": results}
        (options.out / "peers.json").write_text(json.dumps(report) + "\n")
        if find_spec("matplotlib"):
            plot(results, f"gpucomb on {device}", options.out / "peers.png")


if __name__ == "__main__":
    main()
