"""The checking kernels on a card. Each method launches the kernel that it is named after."""

import cupy

from gpucomb.compute.cuda.board import CudaBoard
from gpucomb.compute.cuda.device import OnDevice
from gpucomb.compute.cuda.launcher import Launcher
from gpucomb.compute.cuda.worklist import WARP
from gpucomb.compute.draw_types import GlyphGrid, Ripples
from gpucomb.compute.types import MAX_LISTED, Array, Findings, SafeZone
from gpucomb.grid import Cell


class CudaVerifyKernels:
    """protocols.VerifyKernels, on the launcher's card."""

    def __init__(self, launcher: Launcher) -> None:
        self._launcher = launcher

    def write_pattern(self, words: Array, key: int, invert: bool) -> None:
        with OnDevice(self._launcher.device):
            self._launcher("write_pattern", words.size, words, words.size, key, invert)

    def check_pattern(self, words: Array, key: int, invert: bool) -> Findings:
        return self._check("check_pattern", words.size, words, words.size, key, invert)

    def check_equal(self, words: Array, expected: Array) -> Findings:
        return self._check("check_equal", words.size, words, expected, words.size)

    def reference_scatter(
        self, board: CudaBoard, safe_zone: SafeZone, invert: bool, key: int, density: int
    ) -> int:
        return board.count("reference_scatter", board.words, safe_zone, invert, key, density)[0]

    def reference_top_up(
        self, board: CudaBoard, safe_zone: SafeZone, invert: bool, key: int, draws: int
    ) -> int:
        return board.count("reference_top_up", draws, safe_zone, invert, key, draws)[0]

    def check_flood(self, board: CudaBoard, first: Cell) -> Findings:
        return self._check("check_flood", board.words, board.packed, tuple(first))

    def check_solution(self, board: CudaBoard) -> Findings:
        return self._check("check_solution", board.words, board.packed)

    def check_blocks(
        self, glyphs: Array, styles: Array, grid: GlyphGrid, ripples: Ripples, instances: Array
    ) -> Findings:
        return self._check("check_blocks", instances.size, glyphs, styles, grid, ripples, instances)

    def fill_matrix(self, matrix: Array, key: int, most: int, scale: float) -> None:
        size = matrix.size
        with OnDevice(self._launcher.device):
            self._launcher("fill_matrix", size, matrix, matrix.itemsize, size, key, most, scale)

    def multiply_whole(self, matrix: Array, vector: Array) -> Array:
        side = len(vector)
        with OnDevice(self._launcher.device):
            result = cupy.empty(side, "u8")
            arguments = matrix, matrix.itemsize, side, vector, result
            self._launcher("multiply_whole", side * WARP, *arguments)
            return result

    def _check(self, kernel: str, threads: int, *arguments: object) -> Findings:
        """Launch a kernel whose last argument is its findings, and wait for them."""
        with OnDevice(self._launcher.device):
            findings = cupy.zeros(2 + 2 * MAX_LISTED, "u8")
            self._launcher(kernel, threads, *arguments, findings)
            checked, wrong, *pairs = findings.get().tolist()
        listed = list(zip(pairs[::2], pairs[1::2], strict=True))
        return Findings(checked, wrong, sorted(listed[:wrong]))
