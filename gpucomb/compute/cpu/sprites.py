"""The middle level of detail: one instance a cell."""

import numpy as np
from numpy.typing import NDArray

from gpucomb.compute.cpu.glyph_grid import cell_corners, ripple_sum, shade_of, tint_of, to_world
from gpucomb.compute.draw_types import GlyphGrid, Ripples


def sprites(
    glyphs: NDArray[np.uint8], grid: GlyphGrid, ripples: Ripples, instances: NDArray[np.void]
) -> None:
    x, z = cell_corners(grid)
    x += 2  # to each cell's middle block
    z += 3
    wave = ripple_sum(ripples, x, z)
    place, paint = instances["position"], instances["colour"]
    for axis, position in enumerate((x, np.float32(0.5) * (1 - wave), z)):
        place[:, axis] = to_world(grid, axis, position)
    place[:, 3] = grid.scale
    for channel, value in enumerate((shade_of(wave), tint_of(wave), glyphs.ravel(), 0)):
        paint[:, channel] = value
