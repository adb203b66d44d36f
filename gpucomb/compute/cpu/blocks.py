"""The near level of detail: a glyph becomes 5 x 7 cubes."""

from functools import lru_cache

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
from gpucomb.compute.glyphs import GLYPH_BLOCKS
from gpucomb.grid import CELL_WIDTH

# Each block's row and column within its glyph.
_BLOCK_Z, _BLOCK_X = np.divmod(np.arange(GLYPH_BLOCKS, dtype=np.float32), CELL_WIDTH)
_STACK_CELLS = 2048  # their instances take 2.3 MB, and stay in cache while ripples are added
_CELL_RADIUS = 3.7  # from a glyph's middle block to a corner one

# An instance, as eight floats.
_X = 0
_Y = 1
_Z = 2
_SIZE = 3
_RED = 4  # then green and blue
_GLOW = 7


def blocks(
    glyphs: NDArray[np.uint8],
    styles: NDArray[np.void],
    grid: GlyphGrid,
    ripples: Ripples,
    instances: NDArray[np.void],
) -> None:
    """Write 35 cubes for each glyph: copy them from a table, and then add the ripples."""
    by_cell = instances.view(np.float32).reshape(glyphs.size, GLYPH_BLOCKS, 8)
    # The tables depend only on the grid's height and scale, so they outlast a pan.
    level = GlyphGrid(0, 0, (0, 0), (0, 0), (0, float(grid.origin[_Y]), 0), grid.scale)
    at_rest, tints = _glyph_tables(styles.tobytes(), styles.dtype, level)
    corner_x, corner_z = cell_corners(grid)
    for start in range(0, glyphs.size, _STACK_CELLS):
        stack = slice(start, start + _STACK_CELLS)
        out = by_cell[stack]
        shown = glyphs.reshape(-1)[stack]
        at_rest.take(shown, axis=0, out=out, mode="clip")  # the default mode would buffer `out`
        x = corner_x[stack, None] + _BLOCK_X
        z = corner_z[stack, None] + _BLOCK_Z
        out[..., _X] = to_world(grid, _X, x)
        out[..., _Z] = to_world(grid, _Z, z)
        if ripples.count:
            wave = ripple_sum(ripples, x, z, _CELL_RADIUS)
            cells = np.flatnonzero(wave.any(axis=1))
            moved = out[cells]
            _add_ripples(moved, wave[cells], tints[shown[cells]], grid.scale)
            out[cells] = moved


def _add_ripples(instances: Floats, wave: Floats, tints: Floats, scale: float) -> None:
    """Lower, shade and tint some cells' blocks, in place."""
    instances[..., _Y] -= 0.5 * scale * wave
    shade = shade_of(wave)
    tint_strength = tint_of(wave)
    for channel in range(3):
        shaded = instances[..., _RED + channel] * shade
        shaded += tints[..., channel] * tint_strength
        instances[..., _RED + channel] = shaded


@lru_cache(maxsize=4)  # a frame has the board's tables, and the lettering's
def _glyph_tables(
    styles: bytes, dtype: np.dtype[np.void], grid: GlyphGrid
) -> tuple[Floats, Floats]:
    """Tabulate every glyph's instances at rest, without x and z, and each block's ripple tint."""
    style = np.frombuffer(styles, dtype)[:, None]
    raised = ((style["bitmap"] >> np.arange(GLYPH_BLOCKS, dtype=np.uint64)) & 1).astype(bool)
    table = np.zeros((*raised.shape, 8), np.float32)
    table[..., _Y] = to_world(grid, _Y, style["height"] + np.where(raised, 0.5, 0))
    table[..., _SIZE] = grid.scale * np.where(raised, 1, style["plain_size"])
    table[..., _RED:_GLOW] = np.where(raised[..., None], style["raised"], style["plain"])
    table[..., _GLOW] = np.where(raised, style["glow"], 0)
    return table, np.where(raised[..., None], 0, style["tint"])
