"""The glyphs of Beams, and their styles. A glyph is one byte, so there is room for 256."""

import numpy as np
from numpy.typing import NDArray

from gpucomb.compute.draw_types import STYLE
from gpucomb.glyphs import BITMAPS, bitmaps_of, spell
from gpucomb.glyphs import CURSOR as _CORNERS
from gpucomb.render.themes import Theme

# The emitters' colours, then those of a hinted step and of a wrong beam.
_LIGHTS = np.array(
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
COLOURS, HINTED, WRONG = 6, 6, 7
LARGEST_NUMBER, GATE_STAGES = 19, 3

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
# A small gate's stages; then the large gates' panel, and the edges at which they meet.
*_SHUTTERS, _PANEL, _LEFT_EDGE, _RIGHT_EDGE = bitmaps_of("""
    ##### ##### ##### ..... ....# #....
    ..... ##### ##### .###. ....# #....
    ..... ..... ##### .###. ....# #....
    ..... ..... ##.## .###. ....# #....
    ..... ..... ##### .###. ....# #....
    ..... ##### ##### .###. ....# #....
    ##### ##### ##### ..... ....# #....
""")
_TENS = bitmaps_of("\n".join([".....", *["#...."] * 5, "....."]))[0]
_DIGITS = [BITMAPS[digit] for digit in spell("0123456789")]
# A digit moves one block right to make room for the 1. The last face is blank, for larger numbers.
_FACES = [*_DIGITS, *(_TENS | digit << 1 for digit in _DIGITS), 0]

FLOOR, FRAME, CURSOR, GATE, GATE_LEFT_EDGE, GATE_RIGHT_EDGE, _FIRST_BEAM = 0, 2, 3, 4, 5, 6, 7
_FIRST_EMITTER = _FIRST_BEAM + len(_LIGHTS) * len(_BEAMS)


def beam(colour: int, way: int, is_tip: bool) -> int:
    return _FIRST_BEAM + colour * len(_BEAMS) + 4 * is_tip + way


def emitter(colour: int, energy: int, gate_stage: int) -> int:
    face = len(_FACES) + gate_stage - 1 if gate_stage else min(energy, LARGEST_NUMBER + 1)
    return _FIRST_EMITTER + colour * (len(_FACES) + GATE_STAGES) + face


def styles(theme: Theme) -> NDArray[np.void]:
    floor, metal, tint = np.array((0.012, 0.016, 0.03)), np.array(theme.hidden), theme.overview.tint
    looks: list[tuple[object, ...]] = [
        (0, floor, shade * floor, -0.5, 0, 1, tint) for shade in (1, 2.2)
    ]
    looks.append((0, metal, 0.5 * metal, 0.3, 0, 1, tint))
    looks.append((BITMAPS[_CORNERS], _LIGHTS[HINTED], floor, 0.7, 1, 0, tint))
    looks.append((_PANEL, 0.45 * metal, 0.3 * metal, 0, 0, 1, tint))
    looks += [
        (edge, (0.05, 0.5, 1), 0.3 * metal, 0, 1, 1, tint) for edge in (_LEFT_EDGE, _RIGHT_EDGE)
    ]
    for light in _LIGHTS:
        looks += [(bitmap, light, floor + 0.008 * light, -0.5, 1, 1, tint) for bitmap in _BEAMS]
    for light in _LIGHTS[:COLOURS]:
        looks += [(face, 0.9 + 0.4 * light, 0.06 * light, 0.4, 1, 1, tint) for face in _FACES]
        looks += [(shutter, 0.7 * metal, 1.2 * light, 0.4, 0, 1, tint) for shutter in _SHUTTERS]
    return np.array(looks, STYLE)
