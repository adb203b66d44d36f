"""The values that pass between the rules and a backend. Most mirror a struct in kernels/."""

from dataclasses import dataclass
from enum import Enum, IntEnum
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

# A NumPy or a CuPy array.
Array: TypeAlias = Any

# One tile's CellCounts, as a board stores them.
TILE_COUNTS = np.dtype([("safe", "u4"), ("exploded", "u4"), ("flags", "u4")])


class Plane(Enum):
    """The three planes that hold a game between moves, when the pending one is empty."""

    MINE = "mine"
    FLAG = "flag"
    UNSURE = "unsure"


class Ending(IntEnum):
    """How a game has ended, which decides what its closed cells show."""

    UNDECIDED = 0
    WON = 1
    LOST = 2


class Edit(IntEnum):
    """What `Board.commit` does to the pending cells. Repeating an edit changes nothing more."""

    NONE = 0
    OPEN = 1
    HIDE = 2
    FLAG = 3
    UNSURE = 4
    DEDUCED = 5  # flag those that are mines, and open the others
    DEDUCED_ONLY = 6  # the same, after clearing every mark in the touched tiles


class CellCounts(NamedTuple):
    """How many safe cells are open, how many mines have exploded, and how many flags are set."""

    safe: int = 0
    exploded: int = 0
    flags: int = 0


class CommitResult(NamedTuple):
    """The whole board's counts after a commit, and whether the move has changed any cell."""

    counts: CellCounts
    changed: bool


class Checksum(NamedTuple):
    """A hash of a plane, and the number of its cells that are set."""

    fingerprint: int
    cells: int


MAX_LISTED = 16


class Findings(NamedTuple):
    """What a check of some words found. See kernels/verify.cuh."""

    checked: int
    wrong: int
    listed: list[tuple[int, int]]  # up to MAX_LISTED wrong words, in order: the index and the bits


class CellCheck(NamedTuple):
    """The index of the first listed cell that is off the board, and of the first that may open.

    Either is None if the list has no such cell.
    """

    off_board: int | None
    openable: int | None


@dataclass(frozen=True)
class SafeZone:
    """Cells kept free of mines, within a 3 x 3 square: bit 3 * row + column of `cells`."""

    top: int
    left: int
    cells: int

    def listed(self) -> list[tuple[int, int]]:
        """Return the zone's cells, as rows and columns of the board."""
        bits = (bit for bit in range(9) if self.cells >> bit & 1)
        return [(self.top + bit // 3, self.left + bit % 3) for bit in bits]


@dataclass
class Snapshot:
    """A copy of some tiles, on the backend's side. See kernels/history.cuh."""

    data: Array  # uint64: `tiles` and then `words`, in one array since a click pays for each
    count: int
    height: int

    @property
    def tiles(self) -> Array:
        """The tiles' numbers."""
        return self.data[: self.count].view(np.int64)

    @property
    def words(self) -> Array:
        """Each tile's `height` flag words, and then its unsure words."""
        return self.data[self.count :]


class SectorArrays(NamedTuple):
    """The cache of a board's sectors, on the backend's side. See kernels/sectors.cu."""

    states: Array
    open_counts: Array
    summary: Array


# The entries of a SectorArrays' summary.
CLEAN_SECTORS, SCARRED_SECTORS, FRESH_SECTORS, FIRST_FRESH = range(4)
MAX_FRESH = 10


class SizeCounts:
    """How many openings there are of each size. A huge board has too many small ones to list."""

    MAX_SMALL = 4096  # so a board has fewer large ones than it has tiles

    def __init__(self) -> None:
        self.small = np.zeros(self.MAX_SMALL + 1, np.int64)  # by size
        self.large = np.zeros(0, np.int64)  # each one's size, in any order

    def __len__(self) -> int:
        return int(self.small.sum()) + self.large.size

    def add(self, sizes: NDArray[np.int64]) -> None:
        """Count one more opening for each of these sizes."""
        is_small = sizes <= self.MAX_SMALL
        self.small += np.bincount(sizes[is_small], minlength=self.small.size)
        self.large = np.concatenate((self.large, sizes[~is_small]))

    def largest_first(self) -> NDArray[np.int64]:
        """Return the size of every opening, with the largest first."""
        sizes = np.concatenate((np.sort(self.large)[::-1], np.arange(self.MAX_SMALL, -1, -1)))
        repeats = np.concatenate((np.ones_like(self.large), self.small[::-1]))
        return np.repeat(sizes, repeats).astype(np.int64, copy=False)
