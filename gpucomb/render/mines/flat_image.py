"""Small boards as flat images, made with NumPy alone, for machines that have no OpenGL."""

from functools import cache

import numpy as np
from numpy.typing import NDArray

from gpucomb.compute.tiling import ceil_div
from gpucomb.grid import CELL_DEPTH, CELL_WIDTH, Shape
from gpucomb.render.styles import raised_blocks
from gpucomb.render.themes import FLAT
from gpucomb.symbols import Symbol

Image = NDArray[np.uint8]

_PIXELS_A_BLOCK = 4
_MARGIN = 1  # in blocks
_VIDEO_BLOCK = 16  # video encoders want both sides to be multiples of this many pixels


def flat_image(symbols: NDArray[np.uint8], grid: str) -> Image:
    """Draw a board's symbols from straight above, as RGB of shape (height, width, 3)."""
    shape = Shape(grid, *symbols.shape)
    multiple = _VIDEO_BLOCK // _PIXELS_A_BLOCK
    width, depth = (ceil_div(side + 2 * _MARGIN, multiple) * multiple for side in shape.extent)
    blocks = np.full((depth, width, 3), _to_srgb(np.array(FLAT.background)))
    glyphs = _glyph_images()
    for (row, column), symbol in np.ndenumerate(symbols):
        x, z = shape.corner(row, column)
        blocks[_MARGIN + z :, _MARGIN + x :][:CELL_DEPTH, :CELL_WIDTH] = glyphs[symbol]
    return blocks.repeat(_PIXELS_A_BLOCK, axis=0).repeat(_PIXELS_A_BLOCK, axis=1)


@cache
def _glyph_images() -> Image:
    """Each symbol's picture, with one pixel a block."""
    styles = FLAT.styles()[: len(Symbol)]
    is_raised = raised_blocks(styles)[..., None]
    colours = np.where(is_raised, styles["raised"][:, None], styles["plain"][:, None])
    return _to_srgb(colours).reshape(-1, CELL_DEPTH, CELL_WIDTH, 3)


def _to_srgb(linear: NDArray[np.floating]) -> Image:
    """Encode linear colours for a screen. One that is too bright is dimmed, to keep its hue."""
    dimmed = linear / np.maximum(1, linear.max(axis=-1, keepdims=True))
    return np.asarray(np.round(255 * dimmed ** (1 / 2.2)), np.uint8)
