"""Drawing small pictures with smooth edges, from signed distances, in NumPy.

A shape is an array with each pixel's distance from its edge: negative inside, and in blocks. So
the union of two shapes is their minimum, and a stroke is a line's distance less half its width.
"""

import math
from collections.abc import Sequence
from functools import reduce
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

Distance = NDArray[np.float32]
Picture = NDArray[np.float32]  # RGBA, with premultiplied alpha
Point = tuple[float, float]  # right and down from the middle
Path = Sequence[Point]

_DEGREES_A_SEGMENT = 18


def _arc(x: float, y: float, across: float, down: float, start: float, end: float) -> list[Point]:
    """Part of an ellipse, by its middle, its radii, and angles in degrees anticlockwise."""
    angles = np.radians(np.linspace(start, end, 2 + int(abs(end - start) / _DEGREES_A_SEGMENT)))
    return [(x + across * math.cos(angle), y - down * math.sin(angle)) for angle in angles]


# Each character's strokes. It is 1 high and about 0.6 wide.
_SIX = [_arc(0, 0.2, 0.29, 0.3, 0, 360), _arc(0.2, 0.17, 0.49, 0.67, 90, 180)]
_FONT: dict[str, list[list[Point]]] = {
    "0": [_arc(0, 0, 0.28, 0.5, 0, 360)],
    "1": [[(-0.22, -0.31), (0.03, -0.5), (0.03, 0.5)], [(-0.22, 0.5), (0.27, 0.5)]],
    "2": [[*_arc(0, -0.23, 0.28, 0.27, 160, -38), (-0.28, 0.5), (0.3, 0.5)]],
    "3": [_arc(-0.01, -0.26, 0.27, 0.24, 150, -100), _arc(-0.01, 0.24, 0.3, 0.26, 100, -150)],
    "4": [[(0.15, 0.5), (0.15, -0.5), (-0.32, 0.22), (0.33, 0.22)]],
    "5": [[(0.25, -0.5), (-0.2, -0.5), *_arc(-0.01, 0.19, 0.3, 0.31, 138, -145)]],
    "6": _SIX,
    "7": [[(-0.29, -0.5), (0.3, -0.5), (-0.08, 0.5)]],
    "8": [_arc(0, -0.27, 0.24, 0.23, 0, 360), _arc(0, 0.23, 0.29, 0.27, 0, 360)],
    "9": [[(-x, -y) for x, y in stroke] for stroke in _SIX],
    "?": [[*_arc(0, -0.26, 0.26, 0.24, 165, -45), (0, 0.06), (0, 0.15)], [(0, 0.48), (0, 0.5)]],
    "%": [
        _arc(-0.36, -0.26, 0.2, 0.24, 0, 360),
        _arc(0.36, 0.26, 0.2, 0.24, 0, 360),
        [(0.32, -0.5), (-0.32, 0.5)],
    ],
}


class Sheet:
    """A square of pixels that covers a rectangle of blocks, with (0, 0) in the middle."""

    def __init__(self, pixels: int, width: float, depth: float) -> None:
        centres = ((np.arange(pixels) + 0.5) / pixels - 0.5).astype(np.float32)
        self.x = centres[None, :] * np.float32(width)
        self.y = centres[:, None] * np.float32(depth)
        self._pixels = pixels
        self._pixel_size = np.float32(max(width, depth) / pixels)

    def blank(self) -> Picture:
        """Return a transparent picture."""
        return np.zeros((self._pixels, self._pixels, 4), np.float32)

    def paint(self, picture: Picture, shape: Distance, colour: ArrayLike, alpha: float = 1) -> None:
        """Paint a shape over a picture. The colour is linear, and is stored as its square root."""
        coverage = np.clip(0.5 - shape / self._pixel_size, 0, 1)[..., None] * np.float32(alpha)
        rgba = np.append(np.sqrt(np.clip(colour, 0, 1)), 1).astype(np.float32)
        picture += coverage * (rgba - picture)

    def disc(self, middle: Point, radius: float) -> Distance:
        """Return a disc."""
        return np.asarray(np.hypot(self.x - middle[0], self.y - middle[1]) - radius)

    def sides(self, corners: Path) -> list[Distance]:
        """Return the half plane inside each side of a convex polygon. Its corners run clockwise."""
        planes: list[Any] = []
        for (x, y), (next_x, next_y) in pairwise([*corners, corners[0]]):
            length = math.hypot(next_x - x, next_y - y)
            planes.append(((self.x - x) * (next_y - y) - (self.y - y) * (next_x - x)) / length)
        return planes

    def polygon(self, corners: Path) -> Distance:
        """Return such a polygon."""
        return reduce(np.maximum, self.sides(corners))

    def strokes(self, paths: Sequence[Path], width: float) -> Distance:
        """Return lines of a width, with round ends and joints."""
        segments = (self._squared_distance(*ends) for path in paths for ends in pairwise(path))
        return np.asarray(np.sqrt(reduce(np.minimum, segments)) - width / 2)

    def character(self, character: str, middle: Point, height: float, width: float) -> Distance:
        """Return a digit, ? or %, of a height and with strokes of a width."""
        paths = [
            [(middle[0] + height * x, middle[1] + height * y) for x, y in stroke]
            for stroke in _FONT[character]
        ]
        return self.strokes(paths, width)

    def _squared_distance(self, start: Point, end: Point) -> Distance:
        x = self.x - start[0]
        y = self.y - start[1]
        across = end[0] - start[0]
        down = end[1] - start[1]
        along = np.clip((x * across + y * down) / (across * across + down * down), 0, 1)
        return np.asarray((x - along * across) ** 2 + (y - along * down) ** 2)
