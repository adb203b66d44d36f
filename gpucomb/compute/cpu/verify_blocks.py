"""Every float that `blocks` wrote, against its formula. See kernels/verify_blocks.cu."""

import numpy as np
from numpy.typing import NDArray

from gpucomb.compute.cpu.board import Words
from gpucomb.compute.cpu.verify import check_words
from gpucomb.compute.draw_types import RIPPLE_WIDTH, GlyphGrid, Ripples
from gpucomb.compute.glyphs import GLYPH_BLOCKS
from gpucomb.compute.types import Findings
from gpucomb.grid import CELL_WIDTH

Floats = NDArray[np.float64]

# A position may be large and must still be close. A colour's error grows with the wave.
_RELATIVE_TOLERANCE = np.array([1e-6] * 4 + [1e-3] * 4)
_ABSOLUTE_TOLERANCE = 2e-3


def check_blocks(
    glyphs: NDArray[np.uint8],
    styles: NDArray[np.void],
    grid: GlyphGrid,
    ripples: Ripples,
    instances: NDArray[np.void],
) -> Findings:
    """Return the wrong instances. Each counts as a word, with a bit for each of its 8 floats."""

    def wrong_bits(stack: slice) -> Words:
        cells, blocks = np.divmod(np.arange(stack.start, stack.stop), GLYPH_BLOCKS)
        rows, columns = np.divmod(cells, grid.columns)
        x = columns * float(grid.pitch[0]) + blocks % CELL_WIDTH
        z = rows * float(grid.pitch[1]) + np.take(grid.column_offset, columns % 2)
        z += blocks // CELL_WIDTH
        wave = reference_wave(ripples, x, z)
        style = styles[glyphs.ravel()[cells]]
        raised = (style["bitmap"] >> blocks.astype(np.uint64) & 1).astype(bool)

        y = style["height"] + np.where(raised, 0.5, 0) - wave / 2
        centre = np.add(grid.origin, grid.scale * np.column_stack((x, y, z)))
        size = grid.scale * np.where(raised, 1, style["plain_size"])
        shade = (1 - wave / 20)[:, None]
        plain = style["plain"] * shade + style["tint"] * (wave**2 / 4)[:, None]
        colour = np.where(raised[:, None], style["raised"] * shade, plain)
        expected = np.column_stack((centre, size, colour, np.where(raised, style["glow"], 0)))

        written = instances[stack].view(np.float32).reshape(-1, 8)
        tolerance = _ABSOLUTE_TOLERANCE + _RELATIVE_TOLERANCE * abs(expected)
        is_wrong = ~(abs(written - expected) <= tolerance)  # a NaN is wrong too
        return np.packbits(is_wrong, axis=1, bitorder="little").ravel().astype(np.uint64)

    return check_words(grid.rows * grid.columns * GLYPH_BLOCKS, wrong_bits)


def reference_wave(ripples: Ripples, x: Floats, z: Floats) -> Floats:
    """Return the sum of the ripples at these points. It is the plain reference, in float64."""
    wave = np.zeros(x.shape)
    for centre_x, centre_z, radius, strength in ripples.rings[: ripples.count].tolist():
        behind = radius - np.hypot(x - centre_x, z - centre_z) / ripples.unit
        wave += (1 - np.cos(2 * np.pi * (behind / RIPPLE_WIDTH).clip(0, 1))) * strength
    return wave
