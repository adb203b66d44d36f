"""Time the queue against labelling, and sweep the point at which one gives way to the other.

python -m benchmarks.flood_policy [--backend auto] [--side N] [--board N]

gpucomb/compute/flood_plan.py explains the policy. Every run must open the same cells.
"""

import argparse
import statistics
from collections.abc import Iterable
from itertools import product

import numpy as np

from benchmarks.shapes import CORRIDORS, SHAPES, make_board
from gpucomb import Game
from gpucomb.bench.checks import RepeatCheck
from gpucomb.bench.timing import measure
from gpucomb.compute.flood_plan import QUEUE_ONLY, FloodPolicy
from gpucomb.compute.select import device_name, open_backend
from gpucomb.compute.types import Plane
from gpucomb.grid import Cell
from gpucomb.mines.game import state_of

_LABEL_AT_ONCE = FloodPolicy(first_rounds=1, tiles_per_round=2**62)
_FIRST_ROUNDS = (2, 4, 8)
_TILES_PER_ROUND = (32, 256, 1024, 4096)


def time_policies(game: Game, first: Cell, policies: Iterable[FloodPolicy | None]) -> list[float]:
    """Return the median seconds of one reveal under each policy. None is the backend's own."""
    state = state_of(game)
    results = RepeatCheck("the flood")
    medians = []
    for policy in policies:
        state.flood_policy = policy
        seconds = measure(
            state.backend,
            work=lambda: game.reveal(*first),
            check=lambda: results.check(state.checksum(Plane.FLAG)),
            prepare=game.restart,
        )
        medians.append(statistics.median(seconds))
    return medians


def compare_floods(side: int, backend: str) -> None:
    """Print the time of each flood, on a whole board of each shape."""
    print(f"\nA whole board of {side:,} x {side:,}")
    _print_headings("", "queue only", "label at once", "default")
    for shape in SHAPES:
        game, first = make_board(shape, "hex", side, backend)
        _print_times(shape, time_policies(game, first, (QUEUE_ONLY, _LABEL_AT_ONCE, None)))


def sweep(side: int, board_side: int, backend: str) -> None:
    """Print the time of each policy, on openings that are only a part of a large board.

    Switching early wastes time on a small or round opening, and switching late on a winding one.
    """
    policies = [FloodPolicy(*values) for values in product(_FIRST_ROUNDS, _TILES_PER_ROUND)]
    columns = {}
    for size, shape in product((side // 16, side // 4, side), ("empty", "spiral")):
        mines = np.zeros((board_side, board_side), bool)
        mines[size, : size + 1] = True
        mines[:size, size] = True
        if shape in CORRIDORS:
            mines[:size, :size] = CORRIDORS[shape](size, size)
        game = Game.from_mines(mines, backend=backend)
        columns[f"{shape} {size}"] = time_policies(game, (0, 0), [*policies, None])

    print(f"\nA walled corner of {board_side:,} x {board_side:,}")
    _print_headings("rounds, tiles a round", *columns)
    names = [f"{policy.first_rounds}, {policy.tiles_per_round}" for policy in policies]
    for name, *seconds in zip([*names, "default"], *columns.values(), strict=True):
        _print_times(name, seconds)


def _print_headings(first: str, *others: str) -> None:
    print(f"{first:<22}", *(f"{heading:>13}" for heading in others))


def _print_times(name: str, seconds: Iterable[float]) -> None:
    print(f"{name:<22}", *(f"{1000 * each:13.3f}" for each in seconds), flush=True)


def main() -> None:
    """Print both tables."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--backend", default="auto")
    parser.add_argument("--side", type=int, help="of an opening: 2048 on a card, and else 512")
    parser.add_argument("--board", type=int, help="the side of the sweep's board: 16 x --side")
    options = parser.parse_args()
    backend = open_backend(options.backend)
    side = options.side or (2048 if backend.is_cuda else 512)
    board_side = options.board or 16 * side
    if not 64 <= side < board_side:
        parser.error("--side must be at least 64, and less than --board")
    print(f"{device_name(backend)}; hex; medians in ms")
    compare_floods(side, options.backend)
    sweep(side, board_side, options.backend)


if __name__ == "__main__":
    main()
