"""Timing work that only streams through memory: a plain copy, and the block kernel."""

from math import isqrt

import numpy as np

from gpucomb.bench.error_log import require, require_no_findings
from gpucomb.bench.timing import Timing, measure, ripple_start_times
from gpucomb.compute.draw_types import INSTANCE, STYLE, GlyphGrid, Ripples
from gpucomb.compute.glyphs import GLYPH_BLOCKS
from gpucomb.compute.protocols import Backend
from gpucomb.grid import COLUMN_PITCH, ROW_PITCH
from gpucomb.render.camera import FRAME_WIDTH
from gpucomb.render.ripples import RippleSet
from gpucomb.render.themes import NEON
from gpucomb.symbols import Symbol

_MAX_COPY_BYTES = 1 << 30  # larger than any cache
_MAX_INSTANCES = {"cpu": 2 * 10**6, "cuda": 10**8}  # by backend, to keep a run short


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
        # Each run copies a new pattern, so that an earlier run's copy cannot pass its check.
        nonlocal run
        run += 1
        backend.verify.write_pattern(source, key=run, invert=False)

    def check() -> None:
        findings = backend.verify.check_pattern(target, key=run, invert=False)
        require_no_findings(findings, target, "copy", "a copy differs from its source")

    seconds = measure(backend, lambda: backend.copyto(target, source), check, prepare)
    return Timing("copy", "Copy", seconds, words, bytes_per_cell=16)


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
    arguments = kernel_glyphs, kernel_styles, grid, ripples, instances

    def prepare() -> None:
        with backend.device_context():
            instances.view(np.float32).fill(0)

    def work() -> None:
        backend.draw.blocks(*arguments)

    def check() -> None:
        findings = backend.verify.check_blocks(*arguments)
        require(findings.wrong == 0, f"{findings.wrong:,} blocks are astray")
        require(findings.checked == instances.size, "the check of the blocks did not run")

    seconds = measure(backend, work, check, prepare)
    name = f"{instances.size:.1e} blocks, 10 ripples"
    return Timing(
        "blocks", name, seconds, glyphs.size, bytes_per_cell=1 + GLYPH_BLOCKS * INSTANCE.itemsize
    )


def _random_ripples(rng: np.random.Generator, side: int) -> Ripples:
    """Ripples that cover as much of a square of cells as they would of the default board."""
    width = side * COLUMN_PITCH
    depth = side * ROW_PITCH
    ripples = RippleSet()
    for start_time in ripple_start_times():
        ripples.add(rng.random(2) * (width, depth), start_time)
    return ripples.rings(now=0, origin=(0, 0), unit=width / FRAME_WIDTH)
