"""The host's side of kernels/exact/: compiling for a board, sizing the tables, and launching.

Nearly every position fits small tables, of which a card has room for thousands. The few that do
not are tried again with larger tables, and fewer warps.
"""

import math
from collections.abc import Callable
from concurrent.futures import Future, wait
from functools import cache
from threading import Thread
from types import SimpleNamespace
from typing import NamedTuple

import cupy
import numpy as np

from gpucomb.compute import guess_policy
from gpucomb.compute.batch_types import Games
from gpucomb.compute.cuda.device import OnDevice
from gpucomb.compute.cuda.launcher import Launcher, ThreadBlocks
from gpucomb.compute.cuda.source import joined
from gpucomb.compute.cuda.worklist import WARP
from gpucomb.compute.types import Array
from gpucomb.grid import Shape
from gpucomb.system import progress

_SECONDS_BETWEEN_REPORTS = 0.1


class Tier(NamedTuple):
    """The size of a warp's tables, and how many warps each multiprocessor gets."""

    max_width: int
    max_nodes: int
    key_bits: int
    warps: int


# On expert, a warp's tables take 0.14, 1.6 and 26 MB. Up to 0.3% of games outgrow the first.
TIERS = Tier(256, 4096, 64, 32), Tier(4096, 65536, 128, 8), Tier(131072, 1 << 20, 128, 1)


def exact_source(shape: Shape, tier: Tier) -> str:
    """Return the solver's source for one size of board and of tables."""
    sizes = {"rows": shape.rows, "columns": shape.columns, "hex": int(shape.grid == "hex")}
    constants = {name.upper(): value for name, value in (sizes | tier._asdict()).items()}
    constants |= {name: value for name, value in vars(guess_policy).items() if name.isupper()}
    defines = "".join(f"#define {name} {value}\n" for name, value in constants.items())
    return defines + joined("exact/solver.cu")


@cache
def _compiled(shape: Shape, tier: Tier, device: int) -> tuple[Launcher, int]:
    """Return a launcher, and the bytes of one warp's tables. CuPy caches the code on disk too.

    Compiling takes seconds, so a thread does it while this one reports and heeds Ctrl+C.
    """
    future: Future[Launcher] = Future()

    def compile_source() -> None:
        try:
            cupy.cuda.Device(device).use()
            future.set_result(Launcher(exact_source(shape, tier)))
        except BaseException as error:
            future.set_exception(error)

    Thread(target=compile_source).start()
    while not wait([future], _SECONDS_BETWEEN_REPORTS).done:
        progress.report(f"Compiling the solver for {shape.rows} x {shape.columns}", 0, 1)
    launcher = future.result()
    size = cupy.empty(1, np.uint64)
    launcher("table_bytes", ThreadBlocks(1, 1), size)
    return launcher, int(size.get()[0])


@cache
def _log_factorials(cells: int) -> Array:
    return np.array([math.lgamma(number + 1) for number in range(cells + 1)])


class CudaExactSolver:
    """batch_types.ExactSolver, for games on this card."""

    def __init__(self, games: Games, device: int, free_bytes: Callable[[], int]) -> None:
        self._games = games
        self._params = games.params
        self._device = device
        self._free_bytes = free_bytes

    def probabilities(self) -> tuple[Array, list[int]]:
        with OnDevice(self._device):
            risks = cupy.empty(self._params.array_shape, np.float64)
            return risks, self._run("game_probabilities", self._games.symbols(), risks)

    def best_moves(self, first: int) -> tuple[Array, list[int]]:
        with OnDevice(self._device):
            cells = cupy.empty(self._params.count, np.int64)
            return cells, self._run("choose_moves", self._games.symbols(), first, cells)

    def play(self, may_guess: bool) -> tuple[Array, Array, list[int]]:
        count, rows, columns = self._params.array_shape
        with OnDevice(self._device):
            proved = cupy.zeros(count * rows, np.uint32 if columns <= 32 else np.uint64)
            rounds, guesses = (cupy.zeros(count, np.int64) for _ in range(2))
            left = self._run("play_games", self._games, may_guess, proved, rounds, guesses)
            return rounds, guesses, left

    def _run(self, kernel: str, *arguments: object) -> list[int]:
        """Run a kernel on every game, and return the games that outgrew even the last tables."""
        games = cupy.arange(self._params.count, dtype=np.uint32)
        for tier in TIERS:
            games = self._run_tier(tier, games, kernel, arguments)
            if not len(games):
                return []
        return sorted(games.get().tolist())

    def _run_tier(
        self, tier: Tier, games: Array, kernel: str, arguments: tuple[object, ...]
    ) -> Array:
        """Launch until these games are done, and return those that outgrew the tables."""
        params = self._params
        launcher, table_bytes = _compiled(params.shape, tier, self._device)
        affordable = max(1, self._free_bytes() // 2 // table_bytes)
        warps = min(len(games), launcher.multiprocessors * tier.warps, affordable)
        job = SimpleNamespace(
            games=games,
            count=len(games),
            outgrown=cupy.empty(len(games), np.uint32),
            paused=cupy.empty(warps, np.uint32),
            tables=cupy.empty(warps * table_bytes, np.uint8),
            log_factorial=cupy.asarray(_log_factorials(params.shape.cells)),
            total_mines=params.mines,
        )
        taken = failures = 0
        while taken < len(games):
            job.counts = cupy.asarray(np.array([taken, 0, failures], np.uint32))
            launcher(kernel, ThreadBlocks(warps, WARP), job, *arguments)
            taken, paused, failures = job.counts.get().tolist()
            taken = min(taken, len(games)) - paused
            if paused:  # they go back on the list, in the places of the last ones taken
                cupy.copyto(games[taken : taken + paused], job.paused[:paused])
            progress.report("Solving", params.count - len(games) + taken - failures, params.count)
        return job.outgrown[:failures]
