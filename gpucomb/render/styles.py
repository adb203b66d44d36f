"""What a theme is, and the styles that it gives each glyph. themes.py holds the themes."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from gpucomb.compute.draw_types import STYLE, Colour, Palette
from gpucomb.compute.glyphs import (
    BITMAPS,
    CELL_GLYPHS,
    CURSOR,
    FIRST_CLEAN_GLYPH,
    FIRST_SCARRED_GLYPH,
    FRONTIER,
    GLYPH_BLOCKS,
    PRESSED,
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


class SectorColours(NamedTuple):
    """How a cleared sector looks."""

    open: Colour  # the plain blocks of its open cells
    closed: Colour  # those of the mines among them
    numbers: Colour | None = None  # None keeps each number's own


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
    # Cleared sectors, and the lines between all sectors.
    clean: SectorColours
    scarred: SectorColours
    sector_outline: Colour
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
    # Whether cells are true hexagons or squares with smooth artwork, and never blocks.
    is_smooth: bool = False
    success: Colour = (0.15, 3, 0.3)  # the counter's, after each ending
    failure: Colour = (4.5, 0.1, 0.08)
    clock: Colour = (0.5, 1.3, 1.8)
    cursor: Colour = (3.0, 3.0, 3.0)
    hover: Colour = (0.25, 0.55, 0.7)  # the marker under the pointer, which must not bloom
    frontier: Colour = (0.3, 3, 6)

    @property
    def top_light(self) -> float:
        """How brightly the top of a block is lit."""
        return self.ambient + self.sun * TO_SUN[1]

    def styles(self, lettering: Colour | None = None) -> NDArray[np.void]:
        """Return the block kernel's styles, by glyph. `lettering` recolours the counter."""
        by_glyph = self._symbol_styles() | self._lettering_styles(lettering or self.lettering)
        by_glyph |= self._sector_styles(by_glyph)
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
        styles[FRONTIER] = Style(
            BITMAPS[FRONTIER], self.frontier, self.marked, tint=self.ripple_tint
        )
        if self.blank_zeros:
            styles[Symbol.ZERO] = styles[Symbol.ZERO]._replace(bitmap=0)
        return styles

    def _sector_styles(self, plain: dict[int, Style]) -> dict[int, Style]:
        styles = {}
        for first, colours in (FIRST_CLEAN_GLYPH, self.clean), (FIRST_SCARRED_GLYPH, self.scarred):
            for symbol in Symbol:
                is_closed = Symbol.HIDDEN <= symbol <= Symbol.UNSURE
                style = plain[symbol]._replace(plain=colours.closed if is_closed else colours.open)
                if symbol <= Symbol.EIGHT and colours.numbers is not None:
                    style = style._replace(raised=colours.numbers)
                if is_closed and first == FIRST_CLEAN_GLYPH:  # a bright mark would be lost on gold
                    style = style._replace(raised=_BLACK)
                styles[first + symbol] = style
            # A 0 has nothing more to say here, and would only speckle the sector.
            styles[first + Symbol.ZERO] = styles[first + Symbol.ZERO]._replace(bitmap=0)
        return styles

    def _lettering_styles(self, lettering: Colour) -> dict[int, Style]:
        colours = dict.fromkeys(range(CELL_GLYPHS, CURSOR), lettering)
        colours[CURSOR] = self.cursor
        colours |= dict.fromkeys(range(CURSOR + 1, len(BITMAPS)), self.clock)
        return {
            glyph: Style(BITMAPS[glyph], colour, self.background, has_plain_blocks=False)
            for glyph, colour in colours.items()
        }


def style_table(styles: Iterable[Style]) -> NDArray[np.void]:
    """Pack styles into the structured array that the block kernel reads."""
    return np.array([tuple(style) for style in styles], STYLE)


def raised_blocks(styles: NDArray[np.void]) -> NDArray[np.bool_]:
    """Tell which of each style's 35 blocks are raised, along a new last axis."""
    bits = styles["bitmap"][..., None] >> np.arange(GLYPH_BLOCKS, dtype=np.uint64)
    return np.asarray(bits & 1, bool)
