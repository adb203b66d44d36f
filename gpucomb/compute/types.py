"""The values that pass between the rules and a backend. Most mirror a struct in kernels/."""

from dataclasses import dataclass
from enum import IntEnum
from typing import Any, NamedTuple, TypeAlias

import numpy as np

# A NumPy or a CuPy array.
Array: TypeAlias = Any

TILE_COUNTS = np.dtype([("safe", "u4"), ("exploded", "u4"), ("flags", "u4")])


class Ending(IntEnum):
    UNDECIDED = 0
    WON = 1
    LOST = 2
    SOLVING = 3  # undecided, and drawn with the solver's front


class CellCounts(NamedTuple):
    """Counts of open safe cells, exploded mines and flags; or changes in them."""

    safe: int
    exploded: int
    flags: int


class Checksum(NamedTuple):
    fingerprint: int
    cells: int


class CellCheck(NamedTuple):
    """The place in a list of its first cell of each kind, if it has one."""

    off_board: int | None
    openable: int | None


@dataclass(frozen=True)
class SafeZone:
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
