"""Flood the same boards with gpucomb and with the baselines, and plot time against size.

python -m benchmarks.compare OUT_FOLDER [--sides 256 1024 4096] [--backend cpu]
"""

import argparse
import json
import statistics
from collections.abc import Callable, Iterator
from importlib.util import find_spec
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.baselines import CARD_BASELINES, HOST_BASELINES, Baseline, Case, Fill
from benchmarks.shapes import SHAPES, SPARSE, make_board
from gpucomb import Game
from gpucomb.bench.error_log import require
from gpucomb.bench.timing import measure
from gpucomb.compute.protocols import Backend
from gpucomb.compute.select import device_name, open_backend
from gpucomb.grid import GRIDS, Cell
from gpucomb.mines.game import state_of
from gpucomb.system.versions import versions

_MAX_HOST_SIDE = 8192  # the host's baselines take many seconds beyond this

Result = dict[str, Any]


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

    case = Case.of(game, first)
    for name, baseline in baselines.items():
        try:
            fill = baseline(case)
            if fill:
                expected = zeros if fill.zeros_only else opened
                yield name, time_fill(backend, fill, expected)
        except (ImportError, MemoryError, OverflowError, ValueError) as error:
            print(f"  {name} is left out: {error}")


def compare(side: int, backend: str) -> Iterator[Result]:
    """Print and yield the time of every method, on each board that is affordable at this side."""
    kinds: tuple[str, ...] = (SPARSE,)
    baselines: dict[str, Baseline] = {}
    if side <= _MAX_HOST_SIDE:
        kinds = SHAPES
        baselines |= HOST_BASELINES
    if open_backend(backend).is_cuda:
        baselines |= CARD_BASELINES
    for grid in GRIDS:
        for kind in kinds:
            # The game has no name here, so that it is freed before the next one is made.
            for name, seconds in time_methods(*make_board(kind, grid, side, backend), baselines):
                print(
                    f"{grid:<7}{kind:<20}{side:>7} {name:<27}{1000 * seconds:10.2f} ms", flush=True
                )
                yield {"grid": grid, "board": kind, "side": side, "by": name, "seconds": seconds}


def plot(results: list[Result], title: str, path: Path) -> None:
    """Save a figure with one panel for each grid and kind of board."""
    from matplotlib.figure import Figure

    figure = Figure(figsize=(12, 11), layout="constrained")
    panels = figure.subplots(2 * len(GRIDS), len(SHAPES) // 2, sharex=True, sharey=True)
    for panel, (grid, kind) in zip(panels.flat, product(GRIDS, SHAPES), strict=True):
        _plot_panel(panel, results, grid, kind)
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
