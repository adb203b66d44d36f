"""From a grid of glyphs to cubes, with their ripples."""

import numpy as np
from numpy.typing import NDArray

from gpucomb.compute.cpu.glyph_grid import (
    Floats,
    cell_corners,
    ripple_sum,
    shade_of,
    tint_of,
    to_world,
)
from gpucomb.compute.draw_types import GlyphGrid, Ripples
from gpucomb.glyphs import GLYPH_BLOCKS
from gpucomb.grid import CELL_WIDTH

_BLOCK_Z, _BLOCK_X = np.divmod(np.arange(GLYPH_BLOCKS, dtype=np.float32), CELL_WIDTH)
_BATCH_CELLS = 2048
_CELL_RADIUS = 3.7  # from its middle block to a corner one


def blocks(
    glyphs: NDArray[np.uint8],
    styles: NDArray[np.void],
    grid: GlyphGrid,
    ripples: Ripples,
    instances: NDArray[np.void],
) -> None:
    everything = instances.view(np.float32).reshape(glyphs.size, GLYPH_BLOCKS, 8)
    at_rest, tints = _at_rest(styles, grid)
    corner_x, corner_z = cell_corners(grid)
    for start in range(0, glyphs.size, _BATCH_CELLS):
        batch = slice(start, start + _BATCH_CELLS)
        out, shown = everything[batch], glyphs.reshape(-1)[batch]
        at_rest.take(shown, axis=0, out=out, mode="clip")
        x, z = corner_x[batch, None] + _BLOCK_X, corner_z[batch, None] + _BLOCK_Z
        out[..., 0], out[..., 2] = to_world(grid, 0, x), to_world(grid, 2, z)
        if ripples.count:
            wave = ripple_sum(ripples, x, z, _CELL_RADIUS)
            cells = np.flatnonzero(wave.any(axis=1))
            wave, moved, tint = wave[cells], out[cells], tints[shown[cells]]
            moved[..., 1] -= 0.5 * grid.scale * wave
            shade, tinting = shade_of(wave), tint_of(wave)
            for channel in range(3):
                moved[..., 4 + channel] = (
                    moved[..., 4 + channel] * shade + tint[..., channel] * tinting
                )
            out[cells] = moved


def _at_rest(styles: NDArray[np.void], grid: GlyphGrid) -> tuple[Floats, Floats]:
    """Every glyph's blocks, all but their x and z; and the tint that a ripple gives each."""
    style = styles[:, None]
    raised = (style["bitmap"] >> np.arange(GLYPH_BLOCKS, dtype=np.uint64) & 1).astype(bool)
    table = np.zeros((*raised.shape, 8), np.float32)
    table[..., 1] = to_world(grid, 1, style["height"] + 0.5 * raised)
    table[..., 3] = grid.scale * np.where(raised, 1, style["plain_size"])
    table[..., 4:7] = np.where(raised[..., None], style["raised"], style["plain"])
    table[..., 7] = style["glow"] * raised
    return table, style["tint"] * ~raised[..., None]
