"""From a sheet of glyphs to cubes, with their ripples."""

import numpy as np
from numpy.typing import NDArray

from gpucomb.compute.cpu.sheet import Floats, cell_corners, on_stage, ripple_sum, shade_of, tint_of
from gpucomb.compute.records import Ripples, Sheet
from gpucomb.glyphs import GLYPH_BLOCKS
from gpucomb.grid import CELL_WIDTH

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
    out[..., 0], out[..., 2] = on_stage(sheet, 0, x), on_stage(sheet, 2, z)

    if ripples.count:
        wave = ripple_sum(ripples, x, z)
        cells, parts = wave.nonzero()
        wave = wave[cells, parts, None]
        moved = out[cells, parts]
        moved[:, 1:2] -= 0.5 * sheet.scale * wave
        moved[:, 4:7] *= shade_of(wave)
        moved[:, 4:7] += tints[glyphs[cells], parts] * tint_of(wave)
        out[cells, parts] = moved


def _at_rest(styles: NDArray[np.void], sheet: Sheet) -> tuple[Floats, Floats]:
    """Every glyph's blocks, all but their x and z; and the tint that a ripple gives each."""
    style = styles[:, None]
    raised = (style["bitmap"] >> np.arange(GLYPH_BLOCKS, dtype=np.uint64) & 1).astype(bool)
    table = np.zeros((*raised.shape, 8), np.float32)
    table[..., 1] = on_stage(sheet, 1, style["height"] + 0.5 * raised)
    table[..., 3] = sheet.scale * np.where(raised, 1, style["plain_size"])
    table[..., 4:7] = np.where(raised[..., None], style["raised"], style["plain"])
    table[..., 7] = style["glow"] * raised
    return table, style["tint"] * ~raised[..., None]
