"""The glyphs of Beams, and their styles.

A glyph is an index into the table that `styles` returns. A style holds a colour, so each picture
has one glyph for each colour. A glyph is one byte, so there is room for 256.
"""

import numpy as np
from numpy.typing import NDArray

from gpucomb.compute.glyphs import BITMAPS, bitmaps_of, spell
from gpucomb.compute.glyphs import CURSOR as _MINES_CURSOR
from gpucomb.render.styles import Style, Theme, style_table

# The emitters' colours, then those of a hinted step and of a wrong beam.
_PALETTE = np.array(
    [
        (0.1, 0.6, 2.6),
        (0.1, 2.2, 0.2),
        (2.6, 1.7, 0.06),
        (2.6, 0.15, 2.8),
        (0.05, 1.8, 1.7),
        (3, 0.5, 0.05),
        (3, 3, 3),
        (7, 0.02, 0.02),
    ]
)
EMITTER_COLOURS = 6
HINTED = 6
WRONG = 7
_FLOOR_COLOUR = np.array((0.012, 0.016, 0.03))
_LIGHT_LETTERING = (1, 1, 1)

LARGEST_NUMBER = 19  # that fits on an emitter's own glyph
GATE_FRAMES = 3  # in the animation of the gate that closes over a spent emitter

# A beam going up, down, left and right; and then the tip of each.
_BEAMS = bitmaps_of("""
    ..#.. ..#.. ..... ..... ..... ..#.. ..... .....
    ..#.. ..#.. ..... ..... ..#.. ..#.. ...#. .#...
    ..#.. ..#.. ..... ..... .###. ..#.. ..##. .##..
    ..#.. ..#.. ##### ##### ##### ##### .#### ####.
    ..#.. ..#.. ..... ..... ..#.. .###. ..##. .##..
    ..#.. ..#.. ..... ..... ..#.. ..#.. ...#. .#...
    ..#.. ..#.. ..... ..... ..#.. ..... ..... .....
""")
_GATES = bitmaps_of("""
    ##### ##### #####
    ..... ##### #####
    ..... ..... #####
    ..... ..... ##.##
    ..... ..... #####
    ..... ##### #####
    ##### ##### #####
""")

(_LEADING_ONE,) = bitmaps_of("""
    .....
    #....
    #....
    #....
    #....
    #....
    .....
""")
_DIGITS = [BITMAPS[digit] for digit in spell("0123456789")]
# From 10 to 19, the digit moves one block right to make room for the 1.
_TEENS = [_LEADING_ONE | (digit << 1) for digit in _DIGITS]
_NUMBERS = [*_DIGITS, *_TEENS, 0]  # the last is blank, for any larger number

FLOOR = 0  # and 1, for the two shades of a chessboard
BORDER = 2
CURSOR = 3
_FIRST_BEAM = 4
_FIRST_EMITTER = _FIRST_BEAM + len(_PALETTE) * len(_BEAMS)


def beam(colour: int, direction: int, *, is_tip: bool) -> int:
    """Return the glyph of one cell of a beam."""
    first = _FIRST_BEAM + colour * len(_BEAMS)
    if is_tip:
        first += len(_BEAMS) // 2
    return first + direction


def emitter(colour: int, energy: int, gate_frame: int) -> int:
    """Return an emitter's glyph. Its gate is open at frame 0, and shut at GATE_FRAMES."""
    first = _FIRST_EMITTER + colour * (len(_NUMBERS) + GATE_FRAMES)
    if gate_frame == 0:
        return first + min(energy, LARGEST_NUMBER + 1)
    return first + len(_NUMBERS) + gate_frame - 1


def lettering_styles(theme: Theme) -> NDArray[np.void]:
    """Return the styles of long numbers and of the heading.

    The puzzle is dark in every theme, so a light theme's dark lettering would be lost on it.
    """
    is_dark = max(theme.lettering) < max(theme.background)
    return theme.styles(_LIGHT_LETTERING if is_dark else theme.lettering)


def styles(theme: Theme) -> NDArray[np.void]:
    """Return the block kernel's table of styles for Beams, indexed by glyph."""
    floor = _FLOOR_COLOUR
    metal = np.array(theme.hidden)
    table = [
        Style(0, floor, floor, height=-0.5, emissive=False),  # FLOOR
        Style(0, floor, 2.2 * floor, height=-0.5, emissive=False),
        Style(0, metal, 0.5 * metal, height=0.3, emissive=False),  # BORDER
        Style(BITMAPS[_MINES_CURSOR], _PALETTE[HINTED], floor, height=0.7, has_plain_blocks=False),
    ]
    for colour in _PALETTE:
        for bitmap in _BEAMS:
            table.append(Style(bitmap, colour, floor + 0.008 * colour, height=-0.5))
    for colour in _PALETTE[:EMITTER_COLOURS]:
        for bitmap in _NUMBERS:
            table.append(Style(bitmap, 0.9 + 0.4 * colour, 0.06 * colour, height=0.4))
        for bitmap in _GATES:
            table.append(Style(bitmap, 0.7 * metal, 1.2 * colour, height=0.4, emissive=False))
    return style_table(style._replace(tint=theme.overview.tint) for style in table)
