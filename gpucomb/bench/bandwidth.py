"""Timing work that only streams through memory: a plain copy, and the block kernel."""

from math import isqrt

import numpy as np
from numpy.typing import NDArray

from gpucomb.bench.checks import expected_wave, require
from gpucomb.bench.timing import Timing, measure, ripple_start_times
from gpucomb.compute.draw_types import INSTANCE, STYLE, GlyphGrid, Ripples
from gpucomb.compute.protocols import Backend
from gpucomb.glyphs import GLYPH_BLOCKS
from gpucomb.grid import CELL_WIDTH, COLUMN_PITCH, ROW_PITCH
from gpucomb.render.camera import FRAME_WIDTH
from gpucomb.render.ripples import RippleSet
from gpucomb.render.themes import NEON, raised_blocks
from gpucomb.symbols import Symbol

_MAX_COPY_BYTES = 1 << 30  # larger than any cache
_MAX_INSTANCES = {"cpu": 2 * 10**6, "cuda": 10**8}  # by backend, to keep a run short
_CHECKED_CELLS = 64


def time_copy(backend: Backend, cells: int, room: int) -> Timing:
    """Time a plain copy, whose bandwidth is the ceiling that other work is compared with.

    The copy is sized for a board of `cells` cells, and uses at most `room` bytes. In the result,
    a 64-bit word stands for a cell, and the bytes read and the bytes written both count.
    """
    words = max(1, min(_MAX_COPY_BYTES, 4 * cells, room // 2) // 8)
    source = backend.empty(words, np.uint64)
    target = backend.empty(words, np.uint64)
    run = 0

    def prepare() -> None:
        # Each run copies a new value, so that an earlier run's copy cannot pass its check.
        nonlocal run
        run += 1
        with backend.device_context():
            source.fill(run)

    def check() -> None:
        for index in (0, words // 2, words - 1):
            copied = backend.to_host(target[index : index + 1]).item()
            require(copied == run, "a copy differs from its source")

    seconds = measure(backend, lambda: backend.copyto(target, source), check, prepare)
    return Timing("Copy", seconds, words, bytes_per_cell=16)


def time_blocks(backend: Backend, cells: int, room: int) -> Timing:
    """Time the block kernel on a square of random symbols, with every ripple running.

    It writes about as many blocks as a board has `cells`, in at most a quarter of `room` bytes.
    """
    max_blocks = min(_MAX_INSTANCES[backend.name], cells, room // (4 * INSTANCE.itemsize))
    side = isqrt(max(max_blocks - 1, 0) // GLYPH_BLOCKS) + 1
    rng = np.random.default_rng(0)
    glyphs = rng.integers(len(Symbol), size=side * side, dtype=np.uint8)
    styles = NEON.styles()
    grid = GlyphGrid(side, side, (COLUMN_PITCH, ROW_PITCH), (0, 0), (0, 0, 0), 1)
    ripples = _random_ripples(rng, side)
    kernel_glyphs = backend.asarray(glyphs, np.uint8)
    kernel_styles = backend.asarray(styles, STYLE)
    instances = backend.empty(glyphs.size * GLYPH_BLOCKS, INSTANCE)

    def prepare() -> None:
        with backend.device_context():
            instances.view(np.float32).fill(0)

    def work() -> None:
        backend.draw.blocks(kernel_glyphs, kernel_styles, grid, ripples, instances)

    def check() -> None:
        for cell in np.linspace(0, glyphs.size - 1, _CHECKED_CELLS).astype(int).tolist():
            row, column = divmod(cell, side)
            expected = _expected_centres(row, column, styles[glyphs[cell : cell + 1]], ripples)
            written = backend.to_host(instances[cell * GLYPH_BLOCKS : (cell + 1) * GLYPH_BLOCKS])
            centres = written.view(np.float32).reshape(GLYPH_BLOCKS, -1)[:, :3]
            is_right = np.allclose(centres, expected, rtol=0, atol=1e-3)
            require(is_right, f"the blocks of cell {cell} are astray")

    seconds = measure(backend, work, check, prepare)
    name = f"{instances.size:.1e} blocks, 10 ripples"
    return Timing(name, seconds, glyphs.size, bytes_per_cell=1 + GLYPH_BLOCKS * INSTANCE.itemsize)


def _random_ripples(rng: np.random.Generator, side: int) -> Ripples:
    """Ripples that cover as much of a square of cells as they would of the default board."""
    width = side * COLUMN_PITCH
    depth = side * ROW_PITCH
    ripples = RippleSet()
    for start_time in ripple_start_times():
        ripples.add(rng.random(2) * (width, depth), start_time)
    return ripples.rings(now=0, origin=(0, 0), unit=width / FRAME_WIDTH)


def _expected_centres(
    row: int, column: int, style: NDArray[np.void], ripples: Ripples
) -> NDArray[np.float64]:
    """The x, y and z of each of a cell's blocks. `style` is an array of one style."""
    down, across = np.divmod(np.arange(GLYPH_BLOCKS, dtype=float), CELL_WIDTH)
    x = across + column * COLUMN_PITCH
    z = down + row * ROW_PITCH
    rise = np.where(raised_blocks(style)[0], 0.5, 0.0)
    y = style["height"] + rise - expected_wave(ripples, x, z) / 2
    return np.stack((x, y, z), axis=-1)
