"""The middle level of detail: one instance a cell."""

import numpy as np
from numpy.typing import NDArray

from gpucomb.compute.cpu.glyph_grid import cell_corners, ripple_sum, shade_of, tint_of, to_world
from gpucomb.compute.draw_types import GlyphGrid, Ripples


def sprites(
    glyphs: NDArray[np.uint8], grid: GlyphGrid, ripples: Ripples, instances: NDArray[np.void]
) -> None:
    """Write one sprite for each glyph, which the ripples move as they would its middle block."""
    x, z = cell_corners(grid)
    x += 2  # to each cell's middle block
    z += 3
    wave = ripple_sum(ripples, x, z)

    position = instances["position"]
    position[:, 0] = to_world(grid, 0, x)
    position[:, 1] = to_world(grid, 1, np.float32(0.5) * (1 - wave))
    position[:, 2] = to_world(grid, 2, z)
    position[:, 3] = grid.scale

    # The shader takes the colours from an atlas, so this field carries other things.
    colour = instances["colour"]
    colour[:, 0] = shade_of(wave)
    colour[:, 1] = tint_of(wave)
    colour[:, 2] = glyphs.ravel()
    colour[:, 3] = 0
