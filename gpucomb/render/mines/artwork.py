"""The smooth pictures of one cell: the classic theme's symbols, markers, and probabilities."""

import math
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from enum import IntEnum
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray
from PIL import Image, ImageDraw, ImageFont

from gpucomb.compute.glyphs import CELL_GLYPHS, FIRST_CLEAN_GLYPH, FRONTIER
from gpucomb.grid import COLUMN_PITCH, ROW_PITCH
from gpucomb.render.styles import Theme
from gpucomb.symbols import Symbol

_SYMBOL_PIXELS = 128  # a side of one picture
_CHANCE_PIXELS = 64  # there are many of these
_MARGIN = 1.08  # a picture is this much larger than its cell, so that filtering does not cut it
_BEVEL_WIDTH = 0.75  # in blocks, as are all lengths here
_WHITE = (1, 1, 1)
_BLACK = (0, 0, 0)
_PIXELS_A_BLOCK = 32  # while painting. Pillow's edges are jagged, until a picture is scaled down.

Point = tuple[float, float]  # right and down from the middle of a cell


class Marker(IntEnum):
    """What can be drawn over a cell, to point it out."""

    NONE = 0
    HOVERED = 1
    NEIGHBOUR = 2
    CLUE = 3
    SAFE = 4
    GUESS = 5
    CURSOR = 6  # only in a smooth theme: the others make theirs of blocks


# The pictures of probabilities. Number 0 is empty, and 1 to 99 are percentages.
SURELY_MINE = 100
SURELY_SAFE = 101
_FIRST_GAUGE = 102
_GAUGE_LEVELS = 10
_FIRST_TINT = _FIRST_GAUGE + _GAUGE_LEVELS  # these show any other number from 0 to 1
_TINT_LEVELS = 64
# For each of those pictures, the one to use where a cell is too small for digits.
AS_GAUGE = np.array(
    [
        0,
        *(_FIRST_GAUGE + np.arange(1, 100) // _GAUGE_LEVELS),
        *range(SURELY_MINE, _FIRST_TINT + _TINT_LEVELS),
    ],
    np.uint8,
)
# The colours at these probabilities, which are dark enough for white digits.
_CHANCE_STOPS = (0, 0.22, 0.5, 1)
_CHANCE_COLOURS = ((0.005, 0.17, 0.1), (0.05, 0.07, 0.16), (0.42, 0.1, 0.004), (0.45, 0.005, 0.01))
# Evenly spaced from 0 to 1. Each is brighter than the last, so their order needs no colour vision.
_TINT_COLOURS = (
    (0, 0.005, 0.04),
    (0.09, 0.01, 0.25),
    (0.55, 0.03, 0.1),
    (0.9, 0.25, 0),
    (1, 0.9, 0.3),
)
_TINT_ALPHA = 0.75  # so that a cell's symbol shows through
_SAFE_COLOUR = (0.02, 0.62, 0.06)
_TICK = (-1.5, 0.2), (-0.45, 1.4), (1.5, -1.5)


class Atlas(NamedTuple):
    """Pictures of one size, and the rectangle of board space that each covers."""

    pictures: NDArray[np.uint8]  # (count, side, side, 4): RGBA, premultiplied, as square roots
    size: tuple[float, float]


class Outline(NamedTuple):
    """The convex shape that a cell has in the picture, with its share of the gaps."""

    corners: tuple[Point, ...]  # clockwise
    stretch: float  # see Camera

    @classmethod
    def of(cls, theme: Theme, grid: str) -> "Outline":
        """Return the shape of a theme's cells on a grid."""
        half = ROW_PITCH / 2
        if theme.is_smooth and grid == "hex":
            radius = half / math.cos(math.pi / 6)
            angles = [side * math.pi / 3 for side in range(6)]
            corners = tuple(
                (radius * math.cos(angle), radius * math.sin(angle)) for angle in angles
            )
            return cls(corners, 1.5 * radius / COLUMN_PITCH)
        across = half if theme.is_smooth else COLUMN_PITCH / 2
        corners = (-across, -half), (across, -half), (across, half), (-across, half)
        return cls(corners, 2 * across / COLUMN_PITCH)

    def inset(self, depth: float) -> list[Point]:
        """Return the corners of the same shape, with each side moved in by this much."""
        width, height = np.max(self.corners, axis=0)
        if len(self.corners) == 6:
            width = height
        return [(x * (1 - depth / width), y * (1 - depth / height)) for x, y in self.corners]

    @property
    def extent(self) -> Point:
        """The width and depth that a cell's picture covers."""
        width, depth = (2 * _MARGIN * np.max(self.corners, axis=0)).tolist()
        return width, depth


class _Picture:
    """A cell's picture, which Pillow paints. Lengths are in blocks, and colours are linear."""

    def __init__(self, outline: Outline) -> None:
        self.outline = outline
        self._half = np.array(outline.extent) / 2
        width, height = (2 * self._half * _PIXELS_A_BLOCK).round().astype(int).tolist()
        self.image = Image.new("RGBA", (width, height))

    def polygon(self, corners: Sequence[Point], colour: ArrayLike, alpha: float = 1) -> None:
        with self._painting(colour, alpha) as pen:
            pen.polygon(self._pixels(corners), 255)

    def cell(self, inset: float, colour: ArrayLike, alpha: float = 1) -> None:
        self.polygon(self.outline.inset(inset), colour, alpha)

    def border(
        self, width: float, colour: ArrayLike, alpha: float = 1, gaps: Sequence[float] = ()
    ) -> None:
        """Paint just inside the cell's edge. `gaps` are where each side stops and starts again."""
        outer, inner = (np.array(self.outline.inset(depth)) for depth in (0, width))
        with self._painting(colour, alpha) as pen:
            for stretch in np.reshape([0, *gaps, 1], (-1, 2, 1, 1)):
                ends = [ring + stretch * (np.roll(ring, -1, 0) - ring) for ring in (outer, inner)]
                for corners in np.concatenate([ends[0], ends[1][::-1]]).swapaxes(0, 1):
                    pen.polygon(self._pixels(corners), 255)

    def circle(self, middle: Point, radius: float, colour: ArrayLike, width: float = 0) -> None:
        """Paint a ring of this width or, with none, a disc."""
        box = self._pixels([np.subtract(middle, radius), np.add(middle, radius)])
        with self._painting(colour) as pen:
            pen.ellipse(box, outline=255, width=round((width or radius) * _PIXELS_A_BLOCK))

    def line(self, points: Sequence[Point], width: float, colour: ArrayLike) -> None:
        with self._painting(colour) as pen:
            pen.line(self._pixels(points), 255, round(width * _PIXELS_A_BLOCK), "curve")

    def text(self, text: str, y: float, size: float, colour: ArrayLike) -> None:
        """Paint bold text, centred on a point below the cell's middle."""
        font = ImageFont.load_default(size * _PIXELS_A_BLOCK)
        place = self._pixels([(0, y + 0.35 * size)])[0]  # of its baseline
        with self._painting(colour) as pen:
            pen.text(place, text, 255, font, "ms", stroke_width=round(size * _PIXELS_A_BLOCK / 28))

    def _pixels(self, points: Any) -> list[Point]:
        return [(x, y) for x, y in ((points + self._half) * _PIXELS_A_BLOCK).tolist()]

    @contextmanager
    def _painting(self, colour: ArrayLike, alpha: float = 1) -> Iterator[ImageDraw.ImageDraw]:
        """Yield a pen for a mask, and then blend a colour over the picture through that mask."""
        mask = Image.new("L", self.image.size)
        yield ImageDraw.Draw(mask)
        rgba = (255 * np.append(np.sqrt(np.clip(colour, 0, 1)), alpha)).round().astype(int)
        layer = Image.new("RGBA", self.image.size)
        layer.paste(tuple(rgba.tolist()), mask=mask)
        self.image.alpha_composite(layer)


def _atlas(pictures: list[_Picture], side: int) -> Atlas:
    box = Image.Resampling.BOX
    texels = [picture.image.convert("RGBa").resize((side, side), box) for picture in pictures]
    width, depth = pictures[0].outline.extent
    return Atlas(np.array(texels), (width / pictures[0].outline.stretch, depth))


def chance_pictures(probabilities: NDArray[np.float64]) -> NDArray[np.uint8]:
    """Return the number of each probability's picture, and 0 for NaN.

    No probability is rounded to 0% or 100%: only a certainty is shown as certain.
    """
    pictures = np.clip(np.round(100 * np.nan_to_num(probabilities)), 1, 99).astype(np.uint8)
    pictures[probabilities == 0] = SURELY_SAFE
    pictures[probabilities == 1] = SURELY_MINE
    pictures[np.isnan(probabilities)] = 0
    return pictures


def tint_pictures(values: NDArray[np.float64]) -> NDArray[np.uint8]:
    """Return the number of the tint of each value from 0 to 1, and 0 for NaN."""
    levels = np.round(values * (_TINT_LEVELS - 1))
    return np.where(np.isnan(values), 0, _FIRST_TINT + levels).astype(np.uint8)


@cache
def symbol_atlas(theme: Theme, grid: str) -> Atlas:
    """Draw every glyph that a cell can show, for a smooth theme."""
    outline = Outline.of(theme, grid)
    styles = theme.styles()
    pictures = [_Picture(outline) for _ in range(CELL_GLYPHS)]
    for glyph, picture in enumerate(pictures):
        symbol = glyph if glyph < FIRST_CLEAN_GLYPH else (glyph - FIRST_CLEAN_GLYPH) % len(Symbol)
        # A little over its edge, so that no background shows between two cells.
        picture.cell(-0.1, 0.5 * styles["plain"][glyph])
        picture.cell(0.1, styles["plain"][glyph])
        if Symbol.HIDDEN <= symbol <= Symbol.UNSURE or symbol == FRONTIER:
            _paint_bevel(picture)
        _paint_symbol(picture, symbol, styles["raised"][symbol])
    return _atlas(pictures, _SYMBOL_PIXELS)


@cache
def marker_atlas(theme: Theme, grid: str) -> Atlas:
    """Draw every Marker. They differ in shape, as well as in colour."""
    pictures = [_Picture(Outline.of(theme, grid)) for _ in Marker]
    for marker, width, tint in ((Marker.HOVERED, 0.55, 0.2), (Marker.NEIGHBOUR, 0.28, 0.12)):
        pictures[marker].cell(0, theme.hover, alpha=tint)
        if theme.is_smooth:  # its dark borders alone would be lost on the probabilities
            pictures[marker].border(width + 0.25, _WHITE)
        pictures[marker].border(width, theme.hover)

    clue = (1, 0.35, 0) if theme.is_smooth else (1, 0.8, 0.15)
    pictures[Marker.CLUE].cell(0, clue, alpha=0.06)
    pictures[Marker.CLUE].border(0.7, clue)

    pictures[Marker.SAFE].cell(0, _WHITE)
    pictures[Marker.SAFE].cell(0.45, _SAFE_COLOUR)
    pictures[Marker.SAFE].line(_TICK, 0.85, _WHITE)

    # Dashes, and brackets in the corners. Both leave what the cell shows in sight.
    pictures[Marker.GUESS].border(0.9, _BLACK)
    pictures[Marker.GUESS].border(0.9, (1, 0.75, 0.02), gaps=(0.15, 0.35, 0.65, 0.85))
    pictures[Marker.CURSOR].border(1, _BLACK, gaps=(0.35, 0.65))
    pictures[Marker.CURSOR].border(0.8, theme.cursor, gaps=(0.32, 0.68))
    return _atlas(pictures, _SYMBOL_PIXELS)


@cache
def chance_atlas(theme: Theme, grid: str) -> Atlas:
    """Draw every probability: as a percentage, and as a gauge that fills from the bottom.

    The tints follow those.
    """
    outline = Outline.of(theme, grid)
    pictures = [_Picture(outline) for _ in range(_FIRST_TINT + _TINT_LEVELS)]
    inset = 0.25 if theme.is_smooth else 0.45
    ink = _WHITE if theme.is_smooth else (0.68, 0.68, 0.68)  # which is just too dim to bloom
    for number in range(1, 100):
        pictures[number].cell(inset, _chance_colour(number / 100))
        pictures[number].text(str(number), -0.8, 3.9, ink)
        pictures[number].text("%", 2.1, 2.2, ink)
    pictures[SURELY_MINE].cell(inset, _chance_colour(1))
    _paint_mine(pictures[SURELY_MINE], 0.85, ink)
    pictures[SURELY_SAFE].cell(inset, (0.01, 0.36, 0.04))
    pictures[SURELY_SAFE].line(_TICK, 0.85, ink)
    for level, picture in enumerate(pictures[_FIRST_GAUGE:_FIRST_TINT]):
        probability = (level + 0.5) / _GAUGE_LEVELS
        picture.cell(inset, 2 * _chance_colour(probability))
        empty = _Picture(outline)
        empty.cell(inset, 0.25 * _chance_colour(probability))
        top = round(empty.image.height * (0.5 + (0.5 - probability) / _MARGIN))
        picture.image.paste(empty.image.crop((0, 0, empty.image.width, top)))
    stops = np.linspace(0, _TINT_LEVELS - 1, len(_TINT_COLOURS))
    for level, picture in enumerate(pictures[_FIRST_TINT:]):
        picture.cell(0, _colour_at(level, stops, _TINT_COLOURS), _TINT_ALPHA)
    return _atlas(pictures, _CHANCE_PIXELS)


def _chance_colour(probability: float) -> NDArray[np.float64]:
    return _colour_at(probability, _CHANCE_STOPS, _CHANCE_COLOURS)


def _colour_at(place: float, stops: Any, colours: ArrayLike) -> NDArray[np.float64]:
    """Return a colour of the gradient that has these colours at these stops."""
    return np.array([np.interp(place, stops, channel) for channel in np.transpose(colours)])


def _paint_mine(picture: _Picture, size: float, colour: ArrayLike) -> None:
    """Paint a ball with eight spikes."""
    picture.circle((0, 0), 1.8 * size, colour)
    for x, y in size * np.array([(2.8, 0), (0, 2.8), (1.8, 1.8), (1.8, -1.8)]):
        picture.line([(-x, -y), (x, y)], 0.5 * size, colour)


def _paint_bevel(picture: _Picture) -> None:
    """Paint the edge of a raised cell, lit from the top left."""
    outer, inner = picture.outline.inset(0.1), picture.outline.inset(_BEVEL_WIDTH)
    for end in range(len(outer)):
        x, y = np.add(outer[end - 1], outer[end])
        light = math.cos(math.atan2(y, x) - math.radians(-120))
        side = outer[end - 1], outer[end], inner[end], inner[end - 1]
        picture.polygon(side, _WHITE if light > 0 else _BLACK, alpha=0.15 + 0.4 * abs(light))


def _paint_symbol(picture: _Picture, glyph: int, colour: ArrayLike) -> None:
    """Paint what a glyph shows on its cell."""
    if Symbol.ONE <= glyph <= Symbol.EIGHT or glyph == Symbol.UNSURE:
        picture.text("?" if glyph == Symbol.UNSURE else str(glyph), 0, 6.4, colour)
    elif glyph == Symbol.FLAG:
        picture.line([(0.55, -2.5), (0.55, 1.8)], 0.42, _BLACK)
        picture.polygon([(-0.3, 1.45), (1, 1.45), (1.8, 2.4), (-1.5, 2.4)], _BLACK)
        picture.polygon([(0.78, -2.7), (0.78, 0.4), (-2.2, -1.15)], colour)
    elif glyph in (Symbol.MINE, Symbol.EXPLODED, Symbol.WRONG_FLAG):
        _paint_mine(picture, 1, _BLACK)
        picture.circle((-0.6, -0.6), 0.45, _WHITE)
    elif glyph == FRONTIER:
        picture.circle((0, 0), 1.65, colour, width=0.7)

    if glyph == Symbol.WRONG_FLAG:
        picture.line([(-2.4, -2.4), (2.4, 2.4)], 0.7, colour)
        picture.line([(2.4, -2.4), (-2.4, 2.4)], 0.7, colour)
    elif glyph == Symbol.EXPLODED:  # its red cell alone would differ only in colour
        picture.circle((0, 0), 3.45, _WHITE, width=0.4)
