"""Many small games on a card. See kernels/batch.cuh."""

from collections.abc import Callable
from types import SimpleNamespace
from typing import Any

import cupy
import numpy as np

from gpucomb.compute.batch_types import (
    PLANES,
    VALUES,
    BatchParams,
    Observation,
    ResetTransition,
    StepResult,
    StoredGames,
    Transition,
)
from gpucomb.compute.cuda.batch_exact import CudaExactSolver
from gpucomb.compute.cuda.device import OnDevice
from gpucomb.compute.cuda.launcher import Launcher, Output, Prepared, ThreadBlocks
from gpucomb.compute.cuda.worklist import WARP
from gpucomb.compute.tiling import Tiling, ceil_div
from gpucomb.compute.types import Array

_NO_MISTAKE = 2**64 - 1
# The dtype of each array that a step can return, by its field's name.
_DTYPES = {
    "opened": np.int64,
    "rewards": np.float64,
    "terminated": np.bool_,
    "truncated": np.bool_,
    "won": np.bool_,
    "ended": np.bool_,
    "symbols": np.uint8,
    "mask": np.int8,
}
_MOVE_DTYPES = np.dtype(np.int64), np.dtype(np.int32)

# See kernels/batch.cuh and batch_group.cuh.
NARROW_COLUMNS = 32
GROUP_THREADS = 128
GROUP_BYTES = 17424
RUN_CELLS = 16


def games_bytes(params: BatchParams) -> int:
    """Return the memory that games take on a card, with the result of one step."""
    results = [_DTYPES[name] for name in StepResult._fields]
    values = sum(np.dtype(dtype).itemsize for dtype in (*VALUES.values(), *results))
    return params.count * (params.shape.rows * _row_bytes(params) + values)


def _word(params: BatchParams) -> np.dtype[Any]:
    """Return the type that holds a row of one plane."""
    return np.dtype(np.uint32 if params.shape.columns <= NARROW_COLUMNS else np.uint64)


def _row_bytes(params: BatchParams) -> int:
    return len(PLANES) * _word(params).itemsize


def _group_games(params: BatchParams, multiprocessors: int) -> int:
    """Return how many games a thread block takes: all that fit, unless that idles the card."""
    fitting = (GROUP_BYTES // _row_bytes(params) - 1) // (params.shape.rows + 1)  # with borders
    games = min(fitting, GROUP_THREADS, params.count // multiprocessors)
    return max(games // RUN_CELLS, 1) * RUN_CELLS


class CudaGames:
    """batch_types.Games, on the launcher's card. Its attributes fill the kernels' `Games`."""

    seeds: Array
    revealed: Array
    won: Array
    lost: Array

    def __init__(
        self, params: BatchParams, launcher: Launcher, free_bytes: Callable[[], int]
    ) -> None:
        self.params = params
        self._free_bytes = free_bytes
        self.count, self.rows, self.columns = params.array_shape
        self.mines = params.mines
        self.max_steps = params.max_steps
        self.start = params.start
        tiling = Tiling(params.shape)
        self.slant_down = tiling.slant_down
        self.slant_up = tiling.slant_up
        self.group_games = _group_games(params, launcher.multiprocessors)
        self.per_row = ceil_div(2**31, self.rows)
        self.per_column = ceil_div(2**31, self.columns)
        self._groups = ThreadBlocks(ceil_div(self.count, self.group_games), GROUP_THREADS)
        self._launcher = launcher
        self._prepared_steps: dict[object, Prepared] = {}
        with self._on_card():
            self.planes = cupy.empty((self.count, self.rows * _row_bytes(params) // 8), np.uint64)
            for name, dtype in VALUES.items():
                setattr(self, name, cupy.empty(self.count, dtype))
            self._first_mistake = cupy.empty(1, np.uint64)
            self._clear_mistake()
            # These stand for the arrays that a launch is told not to use.
            self._no_mask = cupy.empty(0, np.int8)
            self._no_booleans = cupy.empty(0, bool)
            self._packed = launcher.pack("Games", self)

    def seed_games(self, first_seed: int) -> None:
        with self._on_card():
            self._launcher("seed_games", self.count, self._packed, first_seed)

    def reset_games(self, which: Array | None) -> None:
        every = which is None
        mask = self._no_booleans if every else which
        with self._on_card():
            self._launcher("reset_games", self.count, self._packed, every, mask)

    def reveal_masks(self, mask: Array) -> Array:
        with self._on_card():
            opened = cupy.empty(self.count, np.int64)
            self._launcher("reveal_masks", self._groups, self._packed, mask, opened)
            return opened

    def pack_games(self, mask: Array) -> Array:
        with self._on_card():
            counts = cupy.zeros(self.count, np.uint32)
            self._launcher("pack_games", self.count * self.rows, self._packed, mask, counts)
            return counts

    def three_bv_games(self) -> Array:
        with self._on_card():
            clicks = cupy.empty(self.count, np.int64)
            self._launcher("three_bv_games", self._groups, self._packed, clicks)
            return clicks

    def exact_solver(self) -> CudaExactSolver:
        return CudaExactSolver(self, self._launcher.device, self._free_bytes)

    def takes_unchanged(self, cells: Any) -> bool:
        return (
            isinstance(cells, cupy.ndarray)
            and cells.dtype in _MOVE_DTYPES
            and cells.shape == (self.count,)
            and cells.flags.c_contiguous
            and cells.data.device_id == self._launcher.device
        )

    def step_games(self, cells: Array, least: int, reset_ended: bool) -> StepResult:
        return StepResult(*self._step("step_games", cells, least, reset_ended))

    def step_and_observe(self, cells: Array, least: int, reset_ended: bool) -> Transition:
        return Transition(*self._step("step_and_observe", cells, least, reset_ended))

    def step_and_reset(self, cells: Array, least: int) -> ResetTransition:
        return ResetTransition(*self._step("step_and_reset", cells, least, False))

    def symbols(self) -> Array:
        with self._on_card():
            symbols = cupy.empty(*self._output("symbols"))
            self._launcher(
                "observe_games", self._groups, self._packed, False, symbols, self._no_mask
            )
            return symbols

    def observe_games(self) -> Observation:
        with self._on_card():
            now = Observation(*(cupy.empty(*self._output(name)) for name in Observation._fields))
            self._launcher("observe_games", self._groups, self._packed, True, *now)
            return now

    def unpack_games(self) -> Array:
        return self._cell_mask("unpack_games", self.count * WARP)

    def prove_games(self) -> Array:
        if self.rows <= WARP and self.columns <= NARROW_COLUMNS:
            return self._cell_mask("prove_small_games", self._groups)
        return self._cell_mask("prove_games", self.count * WARP)

    def take_mistake(self) -> int | None:
        with self._on_card():
            game = int(self._first_mistake.get()[0])
            if game == _NO_MISTAKE:
                return None
            self._clear_mistake()
            return game

    def read(self, games: slice) -> StoredGames:
        with self._on_card():
            words = self.planes[games].get().view(_word(self.params))
            values = {name: getattr(self, name)[games].get() for name in VALUES}
        planes = {name: words[:, i :: len(PLANES)] for i, name in enumerate(PLANES)}
        return planes | values

    def write(self, stored: StoredGames) -> None:
        words = np.empty((self.count, self.rows * len(PLANES)), _word(self.params))
        for i, name in enumerate(PLANES):
            words[:, i :: len(PLANES)] = stored[name]
        with self._on_card():
            self.planes.set(words.view(np.uint64))
            for name in VALUES:
                getattr(self, name).set(np.ascontiguousarray(stored[name]))
            cupy.cuda.get_current_stream().synchronize()

    def _on_card(self) -> OnDevice:
        return OnDevice(self._launcher.device)

    def _clear_mistake(self) -> None:
        self._first_mistake.set(np.array([_NO_MISTAKE], np.uint64))

    def _output(self, name: str) -> Output:
        """Describe the array that a kernel's parameter of this name takes."""
        name = name.removeprefix("final_")
        shapes = {"symbols": self.params.array_shape, "mask": (self.count, self.params.shape.cells)}
        return Output(shapes.get(name, (self.count,)), _DTYPES[name])

    def _cell_mask(self, kernel: str, threads: int | ThreadBlocks) -> Array:
        with self._on_card():
            mask = cupy.empty(self.params.array_shape, bool)
            self._launcher(kernel, threads, self._packed, mask)
            return mask

    def _step(self, kernel: str, cells: Array, least: int, reset_ended: bool) -> list[Array]:
        """Launch a kernel of batch_step.cu, and return its new arrays."""
        kind = kernel, cells.itemsize == 8, least, reset_ended
        with OnDevice(self._launcher.device):
            if kind not in self._prepared_steps:
                self._prepared_steps[kind] = self._prepare_step(*kind)
            return self._prepared_steps[kind](cells)

    def _prepare_step(self, kernel: str, is_wide: bool, least: int, reset_ended: bool) -> Prepared:
        step = SimpleNamespace(
            games=self._packed,
            first_mistake=self._first_mistake,
            least=least,
            is_wide=is_wide,
            reset_ended=reset_ended,
        )
        _step, _cells, *results = self._launcher.signatures.kernels[kernel]
        outputs = [self._output(parameter.name) for parameter in results]
        return self._launcher.prepare(kernel, self._groups, step, outputs=outputs)
