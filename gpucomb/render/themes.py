"""How the game looks. A theme is data: colours in linear RGB, where values above 1 glow."""

import math
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from gpucomb.compute.draw_types import STYLE, Colour, Palette
from gpucomb.glyphs import BITMAPS, CELL_GLYPHS, CURSOR, FIRST_GAUGE, GLYPH_BLOCKS

_PITCH, _TURN = math.radians(40), math.radians(10)
TO_SUN = (-math.cos(_PITCH) * math.sin(_TURN), math.sin(_PITCH), math.cos(_PITCH) * math.cos(_TURN))

_BLACK = (0.0, 0.0, 0.0)
_CURSOR_COLOUR, _CLOCK_COLOUR = (3.0, 3.0, 3.0), (0.5, 1.3, 1.8)


@dataclass(frozen=True)
class CameraPose:
    """Where the eye is over the stage, and its angles in degrees."""

    up: float
    back: float
    pitch: float
    field_of_view: float


@dataclass(frozen=True)
class BloomSettings:
    threshold: float
    intensity: float
    scatter: float


@dataclass(frozen=True)
class Theme:
    camera_pose: CameraPose
    background: Colour
    # The plain blocks of a cell, by its state, and how far an open cell sinks.
    hidden: Colour
    marked: Colour
    open: Colour
    scorched: Colour
    pressed: Colour
    sink: float
    # The raised blocks: the numbers from 0 to 8, the other symbols, and the counter.
    numbers: tuple[Colour, ...]
    flag: Colour
    unsure: Colour
    mine: Colour
    exploded: Colour
    wrong_flag: Colour
    lettering: Colour
    emissive: bool
    ambient: float
    sun: float
    bevel: float  # how much darker a face is at its edge
    ripple_tint: Colour
    bloom: BloomSettings
    tone_map: str  # a function in shaders/tonemapping.glsl
    overview: Palette
    blank_zeros: bool = False

    def styles(self, backed: bool = False) -> NDArray[np.void]:
        """A style for each glyph. Lettering that lies over cells is `backed` with dark blocks."""
        cell = self.emissive, 1, self.ripple_tint
        looks = [(colour, self.open, -self.sink, *cell) for colour in self.numbers]
        looks += [
            (_BLACK, self.hidden, 0, *cell),
            (self.flag, self.marked, 0, *cell),
            (self.unsure, self.marked, 0, *cell),
            (self.mine, self.open, -self.sink, *cell),
            (self.exploded, self.scorched, -self.sink, *cell),
            (self.wrong_flag, self.open, -self.sink, *cell),
        ]
        aids = [(0.3, 3, 6), (0.2, 5, 0.8), (5, 3, 0.2)]
        looks += [(colour, self.marked, 0, True, 1, self.ripple_tint) for colour in aids]
        looks.append((_BLACK, self.pressed, -0.8, *cell))
        for risk in np.linspace(0, 1, CELL_GLYPHS - FIRST_GAUGE).tolist():  # from amber to red
            looks.append(((0.9, 0.6 * (1 - risk) ** 2, 0.02), self.marked, 0, True, 1, _BLACK))
        letters = [self.lettering] * (CURSOR - CELL_GLYPHS) + [_CURSOR_COLOUR]
        letters += [_CLOCK_COLOUR] * (len(BITMAPS) - CURSOR - 1)
        looks += [(colour, self.background, 0, True, backed, _BLACK) for colour in letters]
        styles = np.array([(bits, *look) for bits, look in zip(BITMAPS, looks, strict=True)], STYLE)
        styles["bitmap"][0] *= not self.blank_zeros
        return styles

    @property
    def top_light(self) -> float:
        """How brightly the top of a block is lit."""
        return self.ambient + self.sun * TO_SUN[1]


def raised_blocks(styles: NDArray[np.void]) -> NDArray[np.bool_]:
    """Which of each style's 35 blocks are raised, along a new last axis."""
    bits = styles["bitmap"][..., None] >> np.arange(GLYPH_BLOCKS, dtype=np.uint64)
    return np.asarray(bits & 1, bool)


NEON = Theme(
    camera_pose=CameraPose(up=101, back=20.5, pitch=78, field_of_view=43),
    background=(0.001, 0.0013, 0.003),
    hidden=(0.11, 0.145, 0.25),
    marked=(0.045, 0.058, 0.10),
    open=(0.010, 0.013, 0.024),
    scorched=(0.22, 0.008, 0.004),
    pressed=(0.035, 0.05, 0.1),
    sink=0.6,
    numbers=(
        (0.035, 0.045, 0.075),
        (0.12, 0.52, 2),
        (0.03, 1.7, 1.5),
        (0.14, 2.5, 0.08),
        (3, 2.2, 0.08),
        (5.5, 0.06, 0.08),
        (4.2, 0.16, 4.6),
        (1.5, 0.8, 6),
        (3, 3, 3.4),
    ),
    flag=(2.4, 0.22, 0.03),
    unsure=(1.25, 1.15, 0.95),
    mine=(7, 0.3, 3.2),
    exploded=(14, 3.4, 0.4),
    wrong_flag=(3.2, 0.1, 2.4),
    lettering=(2.6, 1.9, 0.1),
    emissive=True,
    ambient=0.3,
    sun=1.1,
    bevel=0.42,
    ripple_tint=(0.07, 0.21, 0.434),
    bloom=BloomSettings(threshold=0.7, intensity=0.6, scatter=0.6),
    tone_map="keep_hue",
    overview=Palette(
        open=(0.004, 0.022, 0.085),
        exploded=(14, 3.4, 0.4),
        flagged=(0.3, 0.025, 0.04),
        closed=(0.045, 0.06, 0.11),
        boundary=(0.4, 7, 13),
        tint=(0.07, 0.21, 0.434),
    ),
)

MINECOMB = Theme(
    camera_pose=CameraPose(up=80, back=15, pitch=80, field_of_view=60),
    background=_BLACK,
    hidden=(0.5, 0.5, 0.5),
    marked=(0.5, 0.5, 0.5),
    open=(0.5, 0.5, 0.5),
    scorched=(0.5, 0.5, 0.5),
    pressed=(0.2, 0.2, 0.2),
    sink=0,
    numbers=(
        (1, 1, 1),
        (0, 0, 1),
        (0, 2, 2),
        (0, 5, 0),
        (10, 10, 0),
        (20, 0, 0),
        (20, 0, 20),
        (20, 6, 0),
        (20, 20, 20),
    ),
    flag=(1, 0, 0),
    unsure=(0.25, 0.25, 0.25),
    mine=(30, 0, 30),
    exploded=(50, 2, 0),
    wrong_flag=(50, 0, 50),
    lettering=(4, 4, 0),
    emissive=False,
    ambient=0.2,
    sun=1,
    bevel=0,
    ripple_tint=_BLACK,
    bloom=BloomSettings(threshold=0.9, intensity=1, scatter=0.7),
    tone_map="aces",
    overview=Palette(
        open=(0.45, 0.5, 0.8),
        exploded=(50, 2, 0),
        flagged=(0.9, 0.1, 0.1),
        closed=(0.24, 0.24, 0.24),
        boundary=(0, 5, 5),
        tint=(0.3, 0.3, 0.3),  # from this far, a ripple's shading alone would not show
    ),
)

FLAT = replace(
    NEON,
    # From far above, through a long lens, so that a block hides next to nothing.
    camera_pose=CameraPose(up=170, back=-4, pitch=90, field_of_view=27),
    background=(0.006, 0.007, 0.011),
    hidden=(0.2, 0.24, 0.34),
    marked=(0.2, 0.24, 0.34),
    open=(0.018, 0.021, 0.032),
    pressed=(0.07, 0.085, 0.125),
    flag=(3, 0.05, 0.01),
    sink=0,
    bevel=0,
    bloom=BloomSettings(threshold=1, intensity=0, scatter=0),
    blank_zeros=True,
)

THEMES = {"neon": NEON, "minecomb": MINECOMB, "flat": FLAT}
DEFAULT_THEME = "neon"
