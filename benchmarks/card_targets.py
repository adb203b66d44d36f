"""Time moves on a card against the targets for an H100. A miss makes it fail.

python -m benchmarks.card_targets [SIDE]
"""

import statistics
import sys
from collections.abc import Iterator
from functools import partial

import numpy as np

from benchmarks.baselines import Case, cupyx_label
from benchmarks.compare import time_fill
from benchmarks.flood_policy import time_policies
from benchmarks.scoring import Row, ratio, report
from benchmarks.shapes import SHAPES, SPARSE, make_board
from gpucomb import Game
from gpucomb.bench.board import BoardBenchmark
from gpucomb.bench.timing import stopwatch
from gpucomb.mines.game import state_of

_CLICKS = 200


def rows(side: int = 100_000) -> Iterator[Row]:
    """Measure every target. The comparison with CuPy has a tenth of the cells."""
    yield _click(side)
    laying = BoardBenchmark(Game(side, side, "5%", seed=1, backend="cuda")).time_laying()
    yield Row("Laying, cells/s", (laying.median,), side**2 / laying.median, at_least=1e12)
    yield _against_cupy(round(side / 10**0.5))
    for shape in SHAPES:
        (seconds,) = time_policies(*make_board(shape, "hex", side, "cuda"), [None])
        yield Row(f"Flood, {shape}, cells/s", (seconds,), side**2 / seconds, at_least=3e11)


def _click(side: int) -> Row:
    """Time reveals of safe cells, on a board dense enough that most open only themselves."""
    game = Game(side, side, "30%", seed=1, backend="cuda")
    game.reveal(side - 1, side - 1)
    safe_cells = np.argwhere(~game.mine_mask(slice(0, 64), slice(0, 64)))[::7][:_CLICKS].tolist()
    backend = state_of(game).backend
    median = statistics.median(
        stopwatch(backend, partial(game.reveal, *cell)) for cell in safe_cells
    )
    return Row("A click, ms", (median,), 1000 * median, at_most=0.1)


def _against_cupy(side: int) -> Row:
    """Compare on the square grid, where both have the same cells. A sheared hex image has more."""
    game, first = make_board(SPARSE, "square", side, "cuda")
    (ours,) = time_policies(game, first, [None])
    zeros = int(np.count_nonzero(game.symbols() == 0))
    peer = time_fill(state_of(game).backend, cupyx_label(Case.of(game, first)), zeros)
    return ratio("Flood at 5%: cupyx.scipy.ndimage.label / ours", (peer, ours), at_least=30)


if __name__ == "__main__":
    sys.exit(report(rows(*map(int, sys.argv[1:]))))
