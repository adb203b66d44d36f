"""The smooth pictures of one cell: the classic theme's symbols, markers, and probabilities."""

import math
from enum import IntEnum
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gpucomb.glyphs import CELL_GLYPHS, FIRST_CLEAN_GLYPH, FRONTIER, PRESSED
from gpucomb.grid import COLUMN_PITCH, ROW_PITCH
from gpucomb.render.mines.vector_art import Distance, Picture, Point, Sheet
from gpucomb.render.styles import Theme
from gpucomb.symbols import Symbol

_SYMBOL_PIXELS = 128  # a side of one picture
_CHANCE_PIXELS = 64  # there are many of these
_MARGIN = 1.08  # a picture is this much larger than its cell, so that filtering does not cut it
_BEVEL_WIDTH = 0.75  # in blocks, as are all lengths here
_WHITE = (1, 1, 1)
_BLACK = (0, 0, 0)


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
# For each of those pictures, the one to use where a cell is too small for digits.
AS_GAUGE = np.array(
    [0, *(_FIRST_GAUGE + np.arange(1, 100) // _GAUGE_LEVELS), SURELY_MINE, SURELY_SAFE], np.uint8
)
# The colours at these probabilities, which are dark enough for white digits.
_CHANCE_STOPS = (0, 0.22, 0.5, 1)
_CHANCE_COLOURS = ((0.005, 0.17, 0.1), (0.05, 0.07, 0.16), (0.42, 0.1, 0.004), (0.45, 0.005, 0.01))
_SAFE_COLOUR = (0.02, 0.62, 0.06)


class Atlas(NamedTuple):
    """Pictures of one size, and the rectangle of board space that each covers."""

    pictures: NDArray[np.uint8]  # (count, side, side, 4): see vector_art.Picture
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

    def sheet(self, pixels: int) -> Sheet:
        """Return a sheet that covers one cell."""
        return Sheet(pixels, *self._extent)

    def atlas(self, pictures: list[Picture]) -> Atlas:
        """Gather pictures that were drawn on such a sheet."""
        width, depth = self._extent
        texels = (255 * np.array(pictures) + 0.5).astype(np.uint8)
        return Atlas(texels, (width / self.stretch, depth))

    @property
    def _extent(self) -> tuple[float, float]:
        width, depth = (2 * _MARGIN * np.max(self.corners, axis=0)).tolist()
        return width, depth


def chance_pictures(probabilities: NDArray[np.float64]) -> NDArray[np.uint8]:
    """Return each probability's picture, and 0 for NaN. Only a certainty is shown as one."""
    pictures = np.clip(np.round(100 * np.nan_to_num(probabilities)), 1, 99).astype(np.uint8)
    pictures[probabilities == 0] = SURELY_SAFE
    pictures[probabilities == 1] = SURELY_MINE
    pictures[np.isnan(probabilities)] = 0
    return pictures


@cache
def symbol_atlas(theme: Theme, grid: str) -> Atlas:
    """Draw every glyph that a cell can show, for a smooth theme."""
    outline = Outline.of(theme, grid)
    sheet = outline.sheet(_SYMBOL_PIXELS)
    styles = theme.styles()
    figures = {
        glyph: _figure(sheet, glyph, styles["raised"][glyph]) for glyph in range(PRESSED + 1)
    }
    bevel = _bevel(sheet, outline)
    cell = sheet.polygon(outline.corners)
    pictures = []
    for glyph in range(CELL_GLYPHS):
        symbol = glyph if glyph < FIRST_CLEAN_GLYPH else (glyph - FIRST_CLEAN_GLYPH) % len(Symbol)
        colour = styles["plain"][glyph]
        picture = sheet.blank()
        # A little over its edge, so that no background shows between two cells.
        sheet.paint(picture, cell - 0.1, 0.5 * colour)
        sheet.paint(picture, cell + 0.1, colour)
        is_raised = Symbol.HIDDEN <= symbol <= Symbol.UNSURE or symbol == FRONTIER
        for layer in (bevel, figures[symbol]) if is_raised else (figures[symbol],):
            picture += layer - picture * layer[..., 3:]
        pictures.append(picture)
    return outline.atlas(pictures)


@cache
def marker_atlas(theme: Theme, grid: str) -> Atlas:
    """Draw every Marker. They differ in shape, as well as in colour."""
    outline = Outline.of(theme, grid)
    sheet = outline.sheet(_SYMBOL_PIXELS)
    cell = sheet.polygon(outline.corners)
    pictures = [sheet.blank() for _ in Marker]

    def ring(width: float) -> Distance:
        return np.asarray(abs(cell + width / 2) - width / 2)

    hover = theme.hover
    sheet.paint(pictures[Marker.HOVERED], cell, hover, alpha=0.2)
    sheet.paint(pictures[Marker.NEIGHBOUR], cell, hover, alpha=0.12)
    if theme.is_smooth:  # its dark rings alone would be lost on the probabilities
        sheet.paint(pictures[Marker.HOVERED], ring(0.85), _WHITE)
        sheet.paint(pictures[Marker.NEIGHBOUR], ring(0.5), _WHITE)
    sheet.paint(pictures[Marker.HOVERED], ring(0.55), hover)
    sheet.paint(pictures[Marker.NEIGHBOUR], ring(0.28), hover, alpha=0.85)

    clue = (1, 0.35, 0) if theme.is_smooth else (1, 0.8, 0.15)
    sheet.paint(pictures[Marker.CLUE], cell, clue, alpha=0.06)
    sheet.paint(pictures[Marker.CLUE], ring(0.7), clue)

    sheet.paint(pictures[Marker.SAFE], cell, _WHITE)
    sheet.paint(pictures[Marker.SAFE], cell + 0.45, _SAFE_COLOUR)
    sheet.paint(pictures[Marker.SAFE], _tick(sheet), _WHITE)

    # A dashed ring, which leaves the cell's percentage in sight.
    dashes = np.sin(8 * np.arctan2(sheet.y, sheet.x) - math.pi / 2) / 3
    sheet.paint(pictures[Marker.GUESS], ring(0.9), _BLACK)
    sheet.paint(pictures[Marker.GUESS], np.maximum(ring(0.9), dashes - 0.1), (1, 0.75, 0.02))

    # A bracket in each corner, which leaves the cell's symbol in sight.
    reach = 0.35 * math.dist(*outline.corners[:2])
    near_corners = np.min([sheet.disc(corner, reach) for corner in outline.corners], axis=0)
    brackets = np.maximum(ring(1), near_corners)
    sheet.paint(pictures[Marker.CURSOR], brackets, _BLACK)
    sheet.paint(pictures[Marker.CURSOR], brackets + 0.15, theme.cursor)
    return outline.atlas(pictures)


@cache
def chance_atlas(theme: Theme, grid: str) -> Atlas:
    """Draw every probability: as a percentage, and as a gauge that fills from the bottom."""
    outline = Outline.of(theme, grid)
    sheet = outline.sheet(_CHANCE_PIXELS)
    face = sheet.polygon(outline.corners) + (0.25 if theme.is_smooth else 0.45)
    digits = {
        (digit, x): sheet.character(digit, (x, -0.8), 2.7, 0.5)
        for digit in "0123456789"
        for x in (-1.12, 0, 1.12)
    }
    ink = _WHITE if theme.is_smooth else (0.68, 0.68, 0.68)  # which is just too dim to bloom
    per_cent = sheet.character("%", (0, 2.1), 1.4, 0.26)

    def picture_of(colour: NDArray[np.float64] | tuple[float, ...], figure: Distance) -> Picture:
        picture = sheet.blank()
        sheet.paint(picture, face, colour)
        sheet.paint(picture, figure, ink)
        return picture

    pictures = [sheet.blank()]
    for number in range(1, 100):
        places = (0,) if number < 10 else (-1.12, 1.12)
        parts = [digits[place] for place in zip(str(number), places, strict=True)]
        pictures.append(
            picture_of(_chance_colour(number / 100), np.min([*parts, per_cent], axis=0))
        )
    pictures.append(picture_of(_chance_colour(1), _mine(sheet, size=0.85)))
    pictures.append(picture_of((0.01, 0.36, 0.04), _tick(sheet)))
    for level in range(_GAUGE_LEVELS):
        probability = (level + 0.5) / _GAUGE_LEVELS
        picture = sheet.blank()
        sheet.paint(picture, face, 0.25 * _chance_colour(probability))
        below = ROW_PITCH * (0.5 - probability) - sheet.y
        sheet.paint(picture, np.maximum(face, below), 2 * _chance_colour(probability))
        pictures.append(picture)
    return outline.atlas(pictures)


def _chance_colour(probability: float) -> NDArray[np.float64]:
    channels = np.transpose(_CHANCE_COLOURS)
    return np.array([np.interp(probability, _CHANCE_STOPS, channel) for channel in channels])


def _tick(sheet: Sheet) -> Distance:
    return sheet.strokes([[(-1.5, 0.2), (-0.45, 1.4), (1.5, -1.5)]], 0.85)


def _mine(sheet: Sheet, size: float = 1) -> Distance:
    """A ball with eight spikes."""
    spikes = []
    for eighth in range(4):
        reach = size * (2.3 if eighth % 2 else 2.6)
        x, y = reach * math.cos(eighth * math.pi / 4), reach * math.sin(eighth * math.pi / 4)
        spikes.append([(-x, -y), (x, y)])
    return np.minimum(sheet.disc((0, 0), 1.8 * size), sheet.strokes(spikes, 0.5 * size))


def _bevel(sheet: Sheet, outline: Outline) -> Picture:
    """The edge of a raised cell, lit from the top left."""
    picture = sheet.blank()
    sides = sheet.sides(outline.corners)
    cell = np.max(sides, axis=0)
    band = abs(cell + (_BEVEL_WIDTH + 0.1) / 2) - (_BEVEL_WIDTH - 0.1) / 2
    for index, side in enumerate(sides):
        x, y = outline.corners[index]
        next_x, next_y = outline.corners[(index + 1) % len(sides)]
        others = np.max(sides[:index] + sides[index + 1 :], axis=0)
        # The cosine between the way that this side faces, and the light.
        facing = math.atan2(y + next_y, x + next_x)
        light = math.cos(facing - math.radians(-120))
        shade = _WHITE if light > 0 else _BLACK
        sheet.paint(picture, np.maximum(band, others - side), shade, alpha=0.15 + 0.4 * abs(light))
    return picture


def _figure(sheet: Sheet, glyph: int, colour: NDArray[np.float32]) -> Picture:
    """What a glyph shows on its cell."""
    picture = sheet.blank()
    if Symbol.ONE <= glyph <= Symbol.EIGHT:
        sheet.paint(picture, sheet.character(str(glyph), (0, 0), 4, 0.95), colour)
    elif glyph == Symbol.UNSURE:
        sheet.paint(picture, sheet.character("?", (0, 0), 3.8, 0.85), colour)
    elif glyph == Symbol.FLAG:
        sheet.paint(picture, sheet.strokes([[(0.55, -2.3), (0.55, 1.8)]], 0.42), _BLACK)
        sheet.paint(
            picture, sheet.polygon([(-0.3, 1.45), (1, 1.45), (1.8, 2.4), (-1.5, 2.4)]), _BLACK
        )
        sheet.paint(picture, sheet.polygon([(0.78, -2.7), (0.78, 0.4), (-2.2, -1.15)]), colour)
    elif glyph in (Symbol.MINE, Symbol.EXPLODED, Symbol.WRONG_FLAG):
        sheet.paint(picture, _mine(sheet), _BLACK)
        sheet.paint(picture, sheet.disc((-0.6, -0.6), 0.45), _WHITE)
    elif glyph == FRONTIER:
        sheet.paint(picture, abs(sheet.disc((0, 0), 1.3)) - 0.35, colour)

    if glyph == Symbol.WRONG_FLAG:
        cross = [[(-2.2, -2.2), (2.2, 2.2)], [(2.2, -2.2), (-2.2, 2.2)]]
        sheet.paint(picture, sheet.strokes(cross, 0.7), colour)
    elif glyph == Symbol.EXPLODED:  # its red cell alone would differ only in colour
        sheet.paint(picture, abs(sheet.disc((0, 0), 3.25)) - 0.2, _WHITE)
    return picture
