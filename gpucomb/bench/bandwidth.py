"""Timing work that only streams through memory: a plain copy, and the block kernel."""

from math import isqrt

import numpy as np

from gpucomb.bench.checks import expected_wave, require
from gpucomb.bench.timing import Timing, measure
from gpucomb.compute.draw_types import INSTANCE, MAX_RIPPLES, STYLE, GlyphGrid
from gpucomb.compute.protocols import Backend
from gpucomb.glyphs import GLYPH_BLOCKS
from gpucomb.grid import CELL_WIDTH, COLUMN_PITCH, ROW_PITCH
from gpucomb.render.ripples import RippleSet
from gpucomb.render.themes import NEON, raised_blocks
from gpucomb.symbols import Symbol

# Beyond any cache, unless the board is a small one.
_COPY_BYTES = 1 << 30
_INSTANCES = {"cpu": 2 * 10**6, "cuda": 10**8}
_CHECKED_CELLS = 64


def time_copy(backend: Backend, cells: int, room: int) -> Timing:
    """A word stands for a cell. Bytes read and bytes written both count."""
    words = max(1, min(_COPY_BYTES, 4 * cells, room // 2) // 8)
    source, target = backend.empty(words, np.uint64), backend.empty(words, np.uint64)
    runs = 0

    def prepare() -> None:
        nonlocal runs
        runs += 1
        with backend.device_context():
            source.fill(runs)

    def check() -> None:
        ends = [backend.to_host(target[at : at + 1]).item() for at in (0, words // 2, words - 1)]
        require(ends == [runs] * 3, "a copy differs from its source")

    seconds = measure(backend, lambda: backend.copyto(target, source), check, prepare)
    return Timing("Copy", seconds, words, 16)


def time_blocks(backend: Backend, cells: int, room: int) -> Timing:
    most = min(_INSTANCES[backend.name], cells, room // (4 * INSTANCE.itemsize))
    side = isqrt(max(most - 1, 0) // GLYPH_BLOCKS) + 1
    chance, styles = np.random.default_rng(0), NEON.styles()
    glyphs = chance.integers(len(Symbol), size=side * side, dtype=np.uint8)
    sheet = GlyphGrid(side, side, (COLUMN_PITCH, ROW_PITCH), (0, 0), (0, 0, 0), 1)
    # The ripples cover as much of the sheet as they would of the default board.
    ripple_set, width = RippleSet(), side * COLUMN_PITCH
    for number in range(MAX_RIPPLES):
        ripple_set.add(chance.random(2) * (width, side * ROW_PITCH), -0.05 - 0.09 * number)
    ripples = ripple_set.rings(0, (0, 0), width / 125)
    inputs = backend.asarray(glyphs, np.uint8), backend.asarray(styles, STYLE), sheet, ripples
    instances = backend.empty(glyphs.size * GLYPH_BLOCKS, INSTANCE)

    def prepare() -> None:
        with backend.device_context():
            instances.view(np.float32).fill(0)

    def check() -> None:
        down, across = np.divmod(np.arange(GLYPH_BLOCKS, dtype=float), CELL_WIDTH)
        for cell in np.linspace(0, glyphs.size - 1, _CHECKED_CELLS).astype(int).tolist():
            x, z = across + cell % side * COLUMN_PITCH, down + cell // side * ROW_PITCH
            style = styles[glyphs[cell : cell + 1]]
            y = style["height"] + (raised_blocks(style)[0] - expected_wave(ripples, x, z)) / 2
            written = backend.to_host(instances[cell * GLYPH_BLOCKS :][:GLYPH_BLOCKS])
            places = written.view(np.float32).reshape(-1, 8)[:, :3].T
            require(
                np.allclose(places, (x, y, z), 0, 1e-3), f"the blocks of cell {cell} are astray"
            )

    seconds = measure(backend, lambda: backend.draw.blocks(*inputs, instances), check, prepare)
    work = f"{instances.size:.1e} blocks, 10 ripples"
    return Timing(work, seconds, glyphs.size, 1 + GLYPH_BLOCKS * INSTANCE.itemsize)
