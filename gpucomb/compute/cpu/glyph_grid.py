"""A grid of glyphs on the stage, and the ripples that run over it."""

import numpy as np
from numpy.typing import NDArray

from gpucomb.compute.draw_types import RIPPLE_WIDTH, GlyphGrid, Ripples

Floats = NDArray[np.float32]


def cell_corners(grid: GlyphGrid) -> tuple[Floats, Floats]:
    """Where each of a grid's cells starts, row by row, in the grid's units."""
    columns = np.arange(grid.columns)
    x = (columns * grid.pitch[0]).astype(np.float32)
    drop = np.array(grid.column_offset, np.float32)[columns & 1]
    z = (np.arange(grid.rows) * grid.pitch[1]).astype(np.float32)[:, None] + drop
    return np.tile(x, grid.rows), z.ravel()


def ripple_sum(ripples: Ripples, x: Floats, z: Floats, radius: float = 0) -> Floats:
    """With a radius, each row holds points that near its middle one, and is skipped as a whole."""
    total = np.zeros(x.shape, np.float32)
    per_unit, half = 1 / np.float32(ripples.unit), np.float32(RIPPLE_WIDTH / 2)
    middle_x, middle_z = (at[:, at.shape[1] // 2] if radius else at for at in (x, z))
    for centre_x, centre_z, front, strength in ripples.rings[: ripples.count]:
        squared = (middle_x - centre_x) ** 2 + (middle_z - centre_z) ** 2
        inner, outer = (front - 2 * half) / per_unit - radius, front / per_unit + radius
        near = np.flatnonzero((squared >= max(inner, 0) ** 2) & (squared < outer**2))
        behind = front - np.sqrt((x[near] - centre_x) ** 2 + (z[near] - centre_z) ** 2) * per_unit
        total[near] += (1 - np.cos(behind.clip(0, 2 * half) * (np.pi / half))) * strength
    return total


def to_world(grid: GlyphGrid, axis: int, position: Floats) -> Floats:
    return np.float32(grid.origin[axis]) + np.float32(grid.scale) * position


def shade_of(wave: Floats) -> Floats:
    return 1 - np.float32(0.05) * wave


def tint_of(wave: Floats) -> Floats:
    return np.float32(0.25) * wave * wave
