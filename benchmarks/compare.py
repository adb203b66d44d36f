"""Flood the same boards with gpucomb and its peers, and plot time against size.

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

from benchmarks.baselines import CARD_PEERS, HOST_PEERS, Case, Fill
from gpucomb import Game, Symbol
from gpucomb.bench.board import BoardBenchmark
from gpucomb.bench.checks import require
from gpucomb.bench.timing import measure
from gpucomb.cli.info import device_name, versions
from gpucomb.compute.protocols import Backend
from gpucomb.compute.select import open_backend
from gpucomb.grid import GRIDS, Cell, neighbour_sums
from gpucomb.mines.game import state_of

BOARDS = ("5% mines", "most winding", "serpentine")
_MOST_SERPENTINE_SIDE = 4096  # its time grows with the cells, on every method
_MOST_HOST_SIDE = 8192  # the host's peers take many seconds beyond this


def make_board(kind: str, grid: str, side: int, backend: str) -> tuple[Game, Cell]:
    if kind == "serpentine":
        mask = np.zeros((side, side), bool)
        mask[5::12, :-6] = mask[11::12, 6:] = True
        return Game.from_mines(mask, grid, backend=backend), (0, 0)
    trial = BoardBenchmark(Game(side, side, "5%", grid=grid, seed=1, backend=backend))
    trial = BoardBenchmark.near_percolation(trial.game) if kind == "most winding" else trial
    trial.flood()
    return trial.game, trial.first


def time_fill(
    backend: Backend, fill: Fill, expected: int, prepare: Callable[[], None] = lambda: None
) -> float:
    results: list[Any] = []

    def check() -> None:
        cells = fill.count(results.pop())
        require(cells == expected, f"{cells} cells were filled, not {expected}")

    return statistics.median(measure(backend, lambda: results.append(fill.run()), check, prepare))


def race(game: Game, first: Cell, peers: dict[str, Any]) -> Iterator[tuple[str, float]]:
    """Each contestant's median seconds. All must open the same cells."""
    backend = state_of(game).backend
    game.reveal(*first)
    opened, zeros = game.revealed, int(np.count_nonzero(game.symbols() == 0))
    yield "gpucomb", time_fill(backend, Fill(lambda: game.reveal(*first)), opened, game.restart)
    mines = game.mine_mask()
    counts = neighbour_sums(game.grid, mines).view(np.uint8)
    counts[mines] = Symbol.MINE
    for name, peer in peers.items():
        try:
            fill = peer(Case(game.grid, counts, first))
            if fill:
                expected = zeros if fill.zeros_only else opened
                yield name, time_fill(backend, fill, expected)
        except (ImportError, MemoryError, OverflowError, ValueError) as error:
            print(f"  {name} is left out: {error}")


def compare(sides: list[int], backend: str) -> Iterator[dict[str, Any]]:
    on_card = CARD_PEERS if open_backend(backend).device is not None else {}
    for side in sides:
        for grid in GRIDS:
            small = side <= _MOST_HOST_SIDE
            for kind in BOARDS[: 3 if side <= _MOST_SERPENTINE_SIDE else 2 if small else 1]:
                peers = (HOST_PEERS if small else {}) | on_card
                for name, seconds in race(*make_board(kind, grid, side, backend), peers):
                    print(
                        f"{grid:<7}{kind:<14}{side:>7} {name:<27}{1000 * seconds:10.2f} ms",
                        flush=True,
                    )
                    yield {
                        "grid": grid,
                        "board": kind,
                        "side": side,
                        "by": name,
                        "seconds": seconds,
                    }


def plot(results: list[dict[str, Any]], title: str, path: Path) -> None:
    from matplotlib.figure import Figure

    figure = Figure(figsize=(12, 6), layout="constrained")
    panels = figure.subplots(len(GRIDS), len(BOARDS), sharex=True, sharey=True)
    for (row, column), panel in np.ndenumerate(panels):
        panel.set_title(f"{GRIDS[row]}, {BOARDS[column]}")
        for colour, name in enumerate(("gpucomb", *HOST_PEERS, *CARD_PEERS)):
            line = GRIDS[row], BOARDS[column], name
            points = [r for r in results if (r["grid"], r["board"], r["by"]) == line]
            if points:
                cells, seconds = [r["side"] ** 2 for r in points], [r["seconds"] for r in points]
                panel.loglog(
                    cells, seconds, f"C{colour}o-", label=name, linewidth=1 + 2 * (colour == 0)
                )
    figure.legend(*panels[-1, 0].get_legend_handles_labels(), loc="outside right center")
    figure.supxlabel("cells")
    figure.supylabel("seconds for one flood (lower is better)")
    figure.suptitle(title)
    figure.savefig(path, dpi=90)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", type=Path)
    parser.add_argument("--sides", type=int, nargs="+", default=[256, 1024, 2048, 4096])
    parser.add_argument("--backend", default="auto")
    options = parser.parse_args()
    options.out.mkdir(parents=True, exist_ok=True)
    backend = open_backend(options.backend)
    device = f"{device_name(backend)} ({backend.name})"
    results: list[dict[str, Any]] = []
    for side in options.sides:  # written after each, in case time runs out
        results += compare([side], options.backend)
        report = {"device": device, "versions": versions(), "results": results}
        (options.out / "peers.json").write_text(json.dumps(report) + "\n")
        if find_spec("matplotlib"):
            plot(results, f"gpucomb on {device}", options.out / "peers.png")


if __name__ == "__main__":
    main()
