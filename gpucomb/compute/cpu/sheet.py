"""A sheet of glyphs on the stage, and the ripples that run over it."""

import numpy as np
from numpy.typing import NDArray

from gpucomb.compute.records import RIPPLE_WIDTH, Ripples, Sheet

Floats = NDArray[np.float32]


def cell_corners(sheet: Sheet) -> tuple[Floats, Floats]:
    """Where each of a sheet's cells starts, row by row, in the sheet's units."""
    columns = np.arange(sheet.columns)
    x = (columns * sheet.pitch[0]).astype(np.float32)
    drop = np.array(sheet.drop, np.float32)[columns & 1]
    z = (np.arange(sheet.rows) * sheet.pitch[1]).astype(np.float32)[:, None] + drop
    return np.tile(x, sheet.rows), z.ravel()


def ripple_sum(ripples: Ripples, x: Floats, z: Floats) -> Floats:
    total = np.zeros(x.size, np.float32)
    per_unit = 1 / np.float32(ripples.unit)
    for centre_x, centre_z, front, strength in ripples.rings[: ripples.count]:
        behind = (front - np.sqrt((x - centre_x) ** 2 + (z - centre_z) ** 2) * per_unit).ravel()
        inside = ((behind > 0) & (behind < RIPPLE_WIDTH)).nonzero()
        total[inside] += (1 - np.cos(behind[inside] * (2 * np.pi / RIPPLE_WIDTH))) * strength
    return total.reshape(x.shape)


def on_stage(sheet: Sheet, axis: int, position: Floats) -> Floats:
    return np.float32(sheet.origin[axis]) + np.float32(sheet.scale) * position


def shade_of(wave: Floats) -> Floats:
    return 1 - np.float32(0.05) * wave


def tint_of(wave: Floats) -> Floats:
    return np.float32(0.25) * wave * wave
