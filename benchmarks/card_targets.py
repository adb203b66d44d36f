"""Time moves on a card against the targets for an H100. A miss makes it fail.

python -m benchmarks.card_targets [SIDE]
"""

import statistics
import sys
from collections.abc import Iterator
from functools import partial

import cupy
import numpy as np

from benchmarks.baselines import Case, cupyx_label
from benchmarks.compare import time_fill
from benchmarks.flood_policy import time_policies
from benchmarks.scoring import Row, ratio, report
from benchmarks.shapes import CORRIDORS, NEAR_PERCOLATION, SPARSE, make_board
from gpucomb import Batch, Game, probabilities
from gpucomb.bench.bandwidth import time_blocks, time_copy
from gpucomb.bench.board import BoardBenchmark
from gpucomb.bench.small_solver import time_small_solver
from gpucomb.bench.timing import measure, stopwatch
from gpucomb.compute.select import open_backend
from gpucomb.mines.game import state_of

_CLICKS = 200
# These are what an H100 has been seen to do, with a tenth to spare on each time and rate.
_FLOOD_MS = {SPARSE: 19.3, NEAR_PERCOLATION: 26.7} | dict.fromkeys(CORRIDORS, 6.4)
_PROVING_MS = 1.17
_BLOCKS_SHARE = 0.86
_GAMES_A_SECOND = 323_000
_POSITIONS_A_SECOND = 40e6
_WINS_PERCENT = {"safe": 40.87, "opening": 54.32}


def rows(side: int = 100_000) -> Iterator[Row]:
    """Measure every target but those of small games' steps, which benchmarks/batch.py has.

    The targets are for the default side. A smaller one scales all the work down, for a rehearsal.
    """

    def scaled(size: int, power: int = 1, least: int = 64) -> int:
        return max(least, size * side**power // 100_000**power)

    yield _click(side)
    laying = BoardBenchmark(Game(side, side, "5%", seed=1, backend="cuda")).time_laying()
    yield Row("Laying, cells/s", (laying.median,), side**2 / laying.median, at_least=1e12)
    yield _against_cupy(scaled(1024), at_least=2)
    yield _against_cupy(scaled(31_623), at_least=25)
    for shape, target in _FLOOD_MS.items():
        length = scaled(32_768) if shape in CORRIDORS else side
        (seconds,) = time_policies(*make_board(shape, "hex", length, "cuda"), [None])
        yield Row(f"Flood of {length:,}², {shape}, ms", (seconds,), 1000 * seconds, at_most=target)
    yield _proving(scaled(1 << 20, power=2, least=4))
    yield from _exact_solver(scaled(1 << 20, power=2, least=2))
    yield _blocks(scaled(10**8, power=2))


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


def _against_cupy(side: int, at_least: float) -> Row:
    """Compare on the square grid, where both have the same cells. A sheared hex image has more."""
    game, first = make_board(SPARSE, "square", side, "cuda")
    (ours,) = time_policies(game, first, [None])
    zeros = int(np.count_nonzero(game.symbols() == 0))
    peer = time_fill(state_of(game).backend, cupyx_label(Case.of(game, first)), zeros)
    name = f"Flood of {side:,}² at 5%: cupyx.scipy.ndimage.label / ours"
    return ratio(name, (peer, ours), at_least=at_least)


def _proving(games: int) -> Row:
    """Time `proved_safe` after the first reveal of expert games, and check some of them."""
    batch, twin = (
        Batch(count, level="expert", grid="square", seed=1, backend=name)
        for count, name in ((games, "cuda"), (min(games, 1024), "cpu"))
    )
    for each in (batch, twin):
        each.reveal(np.full(len(each), 8 * 30 + 15))

    def check() -> None:
        assert np.array_equal(batch.proved_safe()[: len(twin)].get(), twin.proved_safe())

    seconds = statistics.median(measure(open_backend("cuda"), batch.proved_safe, check))
    return Row(
        f"proved_safe, {games:,} expert games, ms", (seconds,), 1000 * seconds, at_most=_PROVING_MS
    )


def _exact_solver(games: int) -> Iterator[Row]:
    """Time and score whole square expert games, and time the probabilities of some in mid-game."""
    backend = open_backend("cuda")
    for start, percent in _WINS_PERCENT.items():
        timing, share = time_small_solver(backend, "square", games, start)
        name = f"Solver, {games:,} expert games, start {start}"
        yield Row(
            f"{name}, games/s", (timing.median,), games / timing.median, at_least=_GAMES_A_SECOND
        )
        least = percent - 3 * 50 / games**0.5  # three standard errors
        yield Row(f"{name}, % won", (timing.median,), 100 * share, at_least=least)

    batch = Batch(games, level="expert", grid="square", seed=1, backend="cuda")
    stops = cupy.asarray(np.random.default_rng(1).integers(min(240, 4 * games), size=games))
    for move in range(min(240, 4 * games)):
        batch.reveal(cupy.where(stops > move, batch.best_moves(), -1))

    def check() -> None:
        expected = probabilities(batch.game(0))
        assert np.allclose(probabilities(batch)[0].get(), expected, 0, 1e-9, equal_nan=True)

    seconds = statistics.median(measure(backend, lambda: probabilities(batch), check))
    yield Row(
        "Exact probabilities, positions/s",
        (seconds,),
        games / seconds,
        at_least=_POSITIONS_A_SECOND,
    )


def _blocks(count: int) -> Row:
    backend = open_backend("cuda")
    blocks = time_blocks(backend, count, backend.free_bytes())
    copy = time_copy(backend, 100 * count, backend.free_bytes())
    share = (blocks.bytes_per_second or 0) / (copy.bytes_per_second or 1)
    name = f"{count:,} blocks, as a share of a copy"
    return Row(name, (blocks.median,), share, at_least=_BLOCKS_SHARE)


if __name__ == "__main__":
    sys.exit(report(rows(*map(int, sys.argv[1:]))))
