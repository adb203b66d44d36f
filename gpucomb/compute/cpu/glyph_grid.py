"""What the three drawing twins share: a grid of glyphs, and the ripples that run over it."""

import numpy as np
from numpy.typing import NDArray

from gpucomb.compute.draw_types import RIPPLE_WIDTH, GlyphGrid, Ripples

Floats = NDArray[np.float32]


def cell_corners(grid: GlyphGrid) -> tuple[Floats, Floats]:
    """Return the x and the z of each cell's first block, row by row, in grid units."""
    columns = np.arange(grid.columns)
    x = (columns * grid.pitch[0]).astype(np.float32)
    offsets = np.array(grid.column_offset, np.float32)[columns & 1]
    z = (np.arange(grid.rows) * grid.pitch[1]).astype(np.float32)[:, None] + offsets
    return np.tile(x, grid.rows), z.ravel()


def ripple_sum(ripples: Ripples, x: Floats, z: Floats, margin: float = 0) -> Floats:
    """Return the ripples' depth at each point. The cosine is taken only for points in a ring.

    With a margin, the arrays are 2-D, and every point of a row lies within that distance of the
    row's middle point. Then one test serves the whole row.
    """
    total = np.zeros(x.shape, np.float32)
    per_unit = 1 / np.float32(ripples.unit)
    width = np.float32(RIPPLE_WIDTH)
    tested_x = x[:, x.shape[1] // 2] if margin else x
    tested_z = z[:, z.shape[1] // 2] if margin else z
    for centre_x, centre_z, radius, strength in ripples.rings[: ripples.count]:
        squared = (tested_x - centre_x) ** 2 + (tested_z - centre_z) ** 2
        inner = (radius - width) / per_unit - margin
        outer = radius / per_unit + margin
        near = np.flatnonzero((squared >= max(inner, 0) ** 2) & (squared < outer**2))
        behind = radius - np.sqrt((x[near] - centre_x) ** 2 + (z[near] - centre_z) ** 2) * per_unit
        total[near] += (1 - np.cos(behind.clip(0, width) * (2 * np.pi / width))) * strength
    return total


def to_world(grid: GlyphGrid, axis: int, position: Floats) -> Floats:
    """Convert coordinates along one axis from grid units to world space."""
    return np.float32(grid.origin[axis]) + np.float32(grid.scale) * position


def shade_of(wave: Floats) -> Floats:
    """Return the factor by which ripples of this depth darken a colour."""
    return 1 - np.float32(0.05) * wave


def tint_of(wave: Floats) -> Floats:
    """Return how much of the theme's tint ripples of this depth add to a colour."""
    return np.float32(0.25) * wave * wave
