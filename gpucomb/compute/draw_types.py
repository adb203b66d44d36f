"""The values that the drawing kernels take. Each mirrors a struct in kernels/."""

from dataclasses import dataclass, field
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

Colour: TypeAlias = tuple[float, float, float]

MAX_RIPPLES = 10  # they are passed by value with each launch, so their array has a fixed size
RIPPLE_WIDTH = 10.0  # from a ripple's outer edge to its inner one, in the units of its radius

# One entry of a vertex buffer. See kernels/glyph_grid.cuh.
INSTANCE = np.dtype([("position", "f4", 4), ("colour", "f4", 4)])

# How a theme draws one glyph. See kernels/blocks.cu.
STYLE = np.dtype(
    [
        ("bitmap", "u8"),
        ("raised", "f4", 3),
        ("plain", "f4", 3),
        ("height", "f4"),
        ("glow", "f4"),
        ("plain_size", "f4"),
        ("tint", "f4", 3),
    ]
)


@dataclass(frozen=True)
class GlyphGrid:
    """A rectangle of glyphs, and its place in world space. See kernels/glyph_grid.cuh."""

    rows: int
    columns: int
    pitch: tuple[float, float]
    column_offset: tuple[float, float]
    origin: tuple[float, float, float]
    scale: float


@dataclass(frozen=True)
class Ripples:
    """The ripples of one frame.

    Each of the first `count` rings is its centre's x and z, its radius, and its strength. Centres
    are in the glyph grid's units, and `unit` of those make one unit of a radius.
    """

    count: int = 0
    unit: float = 1.0
    rings: NDArray[np.float32] = field(default_factory=lambda: np.zeros((MAX_RIPPLES, 4), "f4"))


NO_RIPPLES = Ripples()


class Palette(NamedTuple):
    """The colours of the overview. See kernels/overview.cu."""

    open: Colour
    exploded: Colour
    flagged: Colour
    closed: Colour
    boundary: Colour
    last: Colour
    clean: Colour
    scarred: Colour
    mine: Colour
    tint: Colour
