"""The values that pass between the rules and a backend. Most mirror a struct in kernels/."""

from dataclasses import dataclass, field
from enum import IntEnum
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

# A NumPy or a CuPy array.
Array: TypeAlias = Any
Colour: TypeAlias = tuple[float, float, float]

MAX_RIPPLES = 10
RIPPLE_WIDTH = 10.0

CENSUS = np.dtype([("safe", "u4"), ("exploded", "u4"), ("flags", "u4")])
INSTANCE = np.dtype([("place", "f4", 4), ("paint", "f4", 4)])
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


class Ending(IntEnum):
    UNDECIDED = 0
    WON = 1
    LOST = 2
    SOLVING = 3  # undecided, and drawn with the solver's front


class Census(NamedTuple):
    """Counts of open safe cells, exploded mines and flags; or changes in them."""

    safe: int
    exploded: int
    flags: int


class Checksum(NamedTuple):
    fingerprint: int
    cells: int


class Survey(NamedTuple):
    """The place in a list of its first cell of each kind, if it has one."""

    off_board: int | None
    openable: int | None


@dataclass(frozen=True)
class Clearing:
    """Cells kept free of mines, within a 3 x 3 square: bit 3 * row + column of `cells`."""

    top: int
    left: int
    cells: int

    def listed(self) -> list[tuple[int, int]]:
        bits = (bit for bit in range(9) if self.cells >> bit & 1)
        return [(self.top + bit // 3, self.left + bit % 3) for bit in bits]


@dataclass(frozen=True)
class Snapshot:
    """A copy of some tiles, in arrays on the backend's side. See kernels/history.cu."""

    tiles: Array
    words: Array
    count: int
    height: int


@dataclass(frozen=True)
class Sheet:
    """A rectangle of glyphs, and its place on the stage. See kernels/sheet.cuh."""

    rows: int
    columns: int
    pitch: tuple[float, float]
    drop: tuple[float, float]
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
    shore: Colour
    tint: Colour
