"""The values that the drawing kernels take. Each mirrors a struct in kernels/."""

from dataclasses import dataclass, field
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

Colour: TypeAlias = tuple[float, float, float]

MAX_RIPPLES = 10
RIPPLE_WIDTH = 10.0

INSTANCE = np.dtype([("position", "f4", 4), ("colour", "f4", 4)])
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
    """A rectangle of glyphs, and its place on the stage. See kernels/glyph_grid.cuh."""

    rows: int
    columns: int
    pitch: tuple[float, float]
    column_offset: tuple[float, float]
    origin: tuple[float, float, float]
    scale: float


@dataclass(frozen=True)
class Ripples:
    """The ripples of one frame. The first `count` rings are x, z, front and strength."""

    count: int = 0
    unit: float = 1.0
    rings: NDArray[np.float32] = field(default_factory=lambda: np.zeros((MAX_RIPPLES, 4), "f4"))


@dataclass(frozen=True)
class Palette:
    """The colours of the overview. See kernels/overview.cu."""

    open: Colour
    exploded: Colour
    flagged: Colour
    closed: Colour
    boundary: Colour
    tint: Colour
