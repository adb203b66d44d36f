"""From a sheet of glyphs to cubes, with their ripples."""

import numpy as np
from numpy.typing import NDArray

from gpucomb.compute.records import RIPPLE_WIDTH, Ripples, Sheet
from gpucomb.glyphs import GLYPH_BLOCKS
from gpucomb.grid import CELL_WIDTH

Floats = NDArray[np.float32]

_BLOCK_Z, _BLOCK_X = np.divmod(np.arange(GLYPH_BLOCKS, dtype=np.float32), CELL_WIDTH)


def blocks(
    glyphs: NDArray[np.uint8],
    styles: NDArray[np.void],
    sheet: Sheet,
    ripples: Ripples,
    instances: NDArray[np.void],
) -> None:
    glyphs = glyphs.reshape(-1)
    out = instances.view(np.float32).reshape(glyphs.size, GLYPH_BLOCKS, 8)
    at_rest, tints = _at_rest(styles, sheet)
    at_rest.take(glyphs, axis=0, out=out, mode="clip")

    corner_x, corner_z = cell_corners(sheet)
    x, z = corner_x[:, None] + _BLOCK_X, corner_z[:, None] + _BLOCK_Z
    scale = np.float32(sheet.scale)
    out[..., 0] = np.float32(sheet.origin[0]) + scale * x
    out[..., 2] = np.float32(sheet.origin[2]) + scale * z

    if ripples.count:
        wave = ripple_sum(ripples, x, z)
        cells, parts = wave.nonzero()
        wave = wave[cells, parts, None]
        moved = out[cells, parts]
        moved[:, 1:2] -= 0.5 * scale * wave
        moved[:, 4:7] *= 1 - 0.05 * wave
        moved[:, 4:7] += tints[glyphs[cells], parts] * (0.25 * wave * wave)
        out[cells, parts] = moved


def cell_corners(sheet: Sheet) -> tuple[Floats, Floats]:
    """Where each of a sheet's cells starts, row by row, in the sheet's units."""
    columns = np.arange(sheet.columns)
    x = (columns * sheet.pitch[0]).astype(np.float32)
    drop = np.array(sheet.drop, np.float32)[columns & 1]
    z = (np.arange(sheet.rows) * sheet.pitch[1]).astype(np.float32)[:, None] + drop
    return np.tile(x, sheet.rows), z.ravel()


def ripple_sum(ripples: Ripples, x: Floats, z: Floats) -> Floats:
    total = np.zeros(x.shape, np.float32)
    per_unit = 1 / np.float32(ripples.unit)
    for centre_x, centre_z, front, strength in ripples.rings[: ripples.count]:
        behind = front - np.sqrt((x - centre_x) ** 2 + (z - centre_z) ** 2) * per_unit
        inside = (behind > 0) & (behind < RIPPLE_WIDTH)
        total[inside] += (1 - np.cos(behind[inside] * (2 * np.pi / RIPPLE_WIDTH))) * strength
    return total


def _at_rest(styles: NDArray[np.void], sheet: Sheet) -> tuple[Floats, Floats]:
    """Every glyph's blocks, all but their x and z; and the tint that a ripple gives each."""
    style = styles[:, None]
    raised = (style["bitmap"] >> np.arange(GLYPH_BLOCKS, dtype=np.uint64) & 1).astype(bool)
    scale = np.float32(sheet.scale)
    table = np.zeros((*raised.shape, 8), np.float32)
    table[..., 1] = sheet.origin[1] + scale * (style["height"] + 0.5 * raised)
    table[..., 3] = scale * np.where(raised, 1, style["plain_size"])
    table[..., 4:7] = np.where(raised[..., None], style["raised"], style["plain"])
    table[..., 7] = style["glow"] * raised
    return table, style["tint"] * ~raised[..., None]
