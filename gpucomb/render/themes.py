"""How the game looks. A theme is data: colours in linear RGB, where values above 1 glow."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from gpucomb.compute.draw_types import STYLE, Colour, Palette
from gpucomb.glyphs import (
    BITMAPS,
    CELL_GLYPHS,
    CURSOR,
    FIRST_GAUGE,
    FRONTIER,
    GLYPH_BLOCKS,
    GUESS,
    PRESSED,
    SAFE,
)
from gpucomb.symbols import Symbol

_SUN_ELEVATION = math.radians(40)
_SUN_AZIMUTH = math.radians(10)  # to the left of the viewer
# The unit vector towards the one directional light, in world space.
TO_SUN = (
    -math.cos(_SUN_ELEVATION) * math.sin(_SUN_AZIMUTH),
    math.sin(_SUN_ELEVATION),
    math.cos(_SUN_ELEVATION) * math.cos(_SUN_AZIMUTH),
)

# What all themes share.
_BLACK = (0.0, 0.0, 0.0)
_CURSOR_COLOUR = (3.0, 3.0, 3.0)
_CLOCK_COLOUR = (0.5, 1.3, 1.8)
_OVERLAY_COLOURS = {FRONTIER: (0.3, 3, 6), SAFE: (0.2, 5, 0.8), GUESS: (5, 3, 0.2)}
_PRESSED_HEIGHT = -0.8


class Style(NamedTuple):
    """How one glyph is drawn. Its fields are those of Style in kernels/blocks.cu, in order."""

    bitmap: int  # which of its blocks are raised
    raised: ArrayLike  # the colour of those
    plain: ArrayLike  # the colour of the others
    height: float = 0  # of the whole glyph, in blocks
    emissive: bool = True  # whether the raised blocks give their own light, or are lit
    has_plain_blocks: bool = True
    tint: ArrayLike = _BLACK  # that a ripple adds to the plain blocks


@dataclass(frozen=True)
class CameraPose:
    """Where the eye is in world space, and its angles in degrees."""

    up: float
    back: float
    pitch: float  # down from the horizon
    field_of_view: float  # vertical


@dataclass(frozen=True)
class BloomSettings:
    """How bright blocks glow. See gl/bloom.py."""

    threshold: float  # the brightness above which a pixel blooms
    intensity: float  # how much of the bloom is added to the picture; 0 turns it off
    scatter: float  # from 0 to 1, the weight of the blurrier levels


@dataclass(frozen=True)
class Theme:
    """The camera, colours, lighting and post-processing of one look of the game."""

    camera_pose: CameraPose
    background: Colour
    # The plain blocks of a cell, by its state, and how far an open cell sinks.
    hidden: Colour
    marked: Colour
    open: Colour
    scorched: Colour  # under an exploded mine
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
    # Lighting and post-processing.
    emissive: bool  # whether symbols give their own light
    ambient: float  # the strength of the ambient light
    sun: float  # the strength of the directional light
    bevel: float  # how much darker a face is at its edge
    ripple_tint: Colour
    bloom: BloomSettings
    tone_map: str  # a function in shaders/tonemapping.glsl
    overview: Palette
    blank_zeros: bool = False  # whether an open cell with no mines around it shows no digit

    @property
    def top_light(self) -> float:
        """How brightly the top of a block is lit."""
        return self.ambient + self.sun * TO_SUN[1]

    def styles(self, *, backed: bool = False) -> NDArray[np.void]:
        """Return the block kernel's table of styles, indexed by glyph.

        With `backed`, lettering has dark blocks behind it, so that it can be read over cells.
        """
        by_glyph = self._symbol_styles() | self._overlay_styles() | self._lettering_styles(backed)
        return style_table(by_glyph[glyph] for glyph in range(len(BITMAPS)))

    def _symbol_styles(self) -> dict[int, Style]:
        # The raised colour, the plain colour and the height.
        looks: dict[int, tuple[Colour, Colour, float]] = {
            Symbol.HIDDEN: (_BLACK, self.hidden, 0),
            Symbol.FLAG: (self.flag, self.marked, 0),
            Symbol.UNSURE: (self.unsure, self.marked, 0),
            Symbol.MINE: (self.mine, self.open, -self.sink),
            Symbol.EXPLODED: (self.exploded, self.scorched, -self.sink),
            Symbol.WRONG_FLAG: (self.wrong_flag, self.open, -self.sink),
            PRESSED: (_BLACK, self.pressed, _PRESSED_HEIGHT),
        }
        for number, colour in enumerate(self.numbers):
            looks[number] = colour, self.open, -self.sink
        styles = {
            glyph: Style(BITMAPS[glyph], *look, emissive=self.emissive, tint=self.ripple_tint)
            for glyph, look in looks.items()
        }
        if self.blank_zeros:
            styles[Symbol.ZERO] = styles[Symbol.ZERO]._replace(bitmap=0)
        return styles

    def _overlay_styles(self) -> dict[int, Style]:
        styles = {
            glyph: Style(BITMAPS[glyph], colour, self.marked, tint=self.ripple_tint)
            for glyph, colour in _OVERLAY_COLOURS.items()
        }
        probabilities = np.linspace(0, 1, CELL_GLYPHS - FIRST_GAUGE).tolist()
        for glyph, probability in enumerate(probabilities, FIRST_GAUGE):
            colour = 0.9, 0.6 * (1 - probability) ** 2, 0.02  # from amber to red
            styles[glyph] = Style(BITMAPS[glyph], colour, self.marked)
        return styles

    def _lettering_styles(self, backed: bool) -> dict[int, Style]:
        colours = dict.fromkeys(range(CELL_GLYPHS, CURSOR), self.lettering)
        colours[CURSOR] = _CURSOR_COLOUR
        colours |= dict.fromkeys(range(CURSOR + 1, len(BITMAPS)), _CLOCK_COLOUR)
        return {
            glyph: Style(BITMAPS[glyph], colour, self.background, has_plain_blocks=backed)
            for glyph, colour in colours.items()
        }


def style_table(styles: Iterable[Style]) -> NDArray[np.void]:
    """Pack styles into the structured array that the block kernel reads."""
    return np.array([tuple(style) for style in styles], STYLE)


def raised_blocks(styles: NDArray[np.void]) -> NDArray[np.bool_]:
    """Tell which of each style's 35 blocks are raised, along a new last axis."""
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
    # From far above, with a narrow field of view, so that a block hides next to nothing.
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
