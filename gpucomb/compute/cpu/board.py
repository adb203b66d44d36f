"""The bit planes as flat NumPy arrays, in the layout of kernels/board.cuh."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gpucomb.compute.tiling import (
    ALL_COLUMNS,
    EVEN_COLUMNS,
    ODD_COLUMNS,
    STRIP_COLUMNS,
    TILE_ROWS,
    Tiling,
    ceil_div,
)
from gpucomb.compute.types import TILE_COUNTS, CellCounts, Plane
from gpucomb.grid import Cell, Shape
from gpucomb.system import progress

Words = NDArray[np.uint64]
Indices = NDArray[np.int64]

# Shifts and masks as uint64, which NumPy takes faster than Python integers.
ONE = np.uint64(1)
TWO = np.uint64(2)
FOUR = np.uint64(4)
LAST_BIT = np.uint64(63)
ALL = np.uint64(ALL_COLUMNS)
EVEN = np.uint64(EVEN_COLUMNS)
ODD = np.uint64(ODD_COLUMNS)

# Listed cells are taken this many at a time, which bounds the temporaries.
LIST_STACK = 1 << 18
# A new plane is zeroed this many words at a time, with a progress report for each.
_FILL_STACK = 1 << 23


class Planes(Tiling):
    """A board's data on the host, and the ways of reading it that the twins share.

    Tile number `strip * tiles_down + down` is the one that lies `down` tiles from the top.
    """

    def __init__(self, shape: Shape) -> None:
        super().__init__(shape)
        self.mine = self._new_plane(0)
        self.flag = self._new_plane(1)
        self.unsure = self._new_plane(2)
        self.pending = self._new_plane(3)
        self.tile_counts = np.zeros(self.tiles, TILE_COUNTS)
        # The sum of the tile counts, or None while a move is bringing it up to date.
        self.totals: CellCounts | None = CellCounts()
        self.changed = False  # whether the move under way has changed a cell
        # The bits of the last strip's words that are cells, and not padding.
        self.last_columns = np.uint64(ALL_COLUMNS >> (-shape.columns % STRIP_COLUMNS))
        self.tile_rows = min(TILE_ROWS, shape.rows)
        # The worklist, as lists of arrays of tiles. See worklist.py.
        self.queue: list[Indices] = []
        self.touched: list[Indices] = []
        self.is_touched = np.zeros(self.tiles, bool)
        self.is_queued = np.zeros(self.tiles, bool)

    def _new_plane(self, number: int) -> Words:
        """Allocate one of the four planes, with the margins that `word_runs` needs."""
        # Writing the zeros claims the memory now, rather than in the middle of a move.
        plane = np.empty(1 + self.words + TILE_ROWS, np.uint64)
        for start in range(0, plane.size, _FILL_STACK):
            progress.report("Making the board", number * self.words + start, 4 * self.words)
            plane[start : start + _FILL_STACK] = 0
        return plane[1:-TILE_ROWS]

    @staticmethod
    def word_runs(plane: Words, length: int) -> Words:
        """View a plane as overlapping runs of `length` words. Run i starts at word i - 1.

        Indexing the view copies whole runs, which is many times faster than word by word. A plane
        has a margin at each end for the runs that stick out.
        """
        whole: Any = plane.base
        shape = (whole.size - length + 1, length)
        return np.ndarray(shape, np.uint64, buffer=whole, strides=(8, 8))

    def hide_all(self) -> None:
        self.flag.fill(0)
        self.unsure.fill(0)
        self.tile_counts.fill(0)
        self.totals = CellCounts()

    def read_words(self, plane: Plane, start: int, stop: int) -> Words:
        return np.array(getattr(self, plane.value)[start:stop])

    def write_words(self, plane: Plane, start: int, words: Words) -> None:
        getattr(self, plane.value)[start : start + words.size] = words

    def locate(self, rows: Indices, columns: Indices) -> tuple[Indices, Words]:
        """Return the index of each cell's word, and a mask of its bit."""
        return (columns >> 6) * self.rows + rows, ONE << (columns & 63).astype(np.uint64)

    def word_of(self, cell: Cell) -> int:
        """Return the index of one cell's word."""
        return cell[1] // STRIP_COLUMNS * self.rows + cell[0]

    def is_set(self, plane: Words, cell: Cell) -> bool:
        """Tell whether a plane has one cell set."""
        return bool(plane.item(self.word_of(cell)) >> cell[1] % STRIP_COLUMNS & 1)

    def tiles_of(self, words: Indices) -> Indices:
        """Return the tiles that hold these words, each once."""
        strips, rows = np.divmod(words, self.rows)
        return distinct(strips * self.tiles_down + rows // TILE_ROWS)

    def openable(self, words: Indices) -> Words:
        """Return the cells of these words that are hidden and unmarked."""
        cells = ~(self.flag.take(words) | self.unsure.take(words))
        if self.last_columns != ALL:
            cells[words >= self.words - self.rows] &= self.last_columns
        return cells

    def cells_by_kind(self, words: Indices | slice) -> Words:
        """Stack the open safe, the exploded and the flagged cells of these words, in that order."""
        flag = self.flag[words]
        cells = np.empty((3, *flag.shape), np.uint64)
        safe, exploded, flags = cells
        np.bitwise_and(flag, self.unsure[words], out=safe)  # for now, all the open cells
        np.bitwise_xor(flag, safe, out=flags)
        np.bitwise_and(safe, self.mine[words], out=exploded)
        safe ^= exploded
        return cells

    def read(self, plane: Words, rows: range, columns: range) -> NDArray[np.uint8]:
        """Unpack a range of a plane's cells, one to a byte. Cells off the board are 0."""
        cells = np.zeros((len(rows), len(columns)), np.uint8)
        down = _part_within(rows, self.rows)
        across = _part_within(columns, self.columns)
        rows = rows[down]
        columns = columns[across]
        if not rows or not columns:
            return cells
        stop = rows.stop if rows.stop >= 0 else None  # a slice would count it from the end
        strips = plane.reshape(self.strips, self.rows)[:, rows.start : stop : rows.step]
        if columns.step == 1:
            first, skipped = divmod(columns.start, STRIP_COLUMNS)
            last = columns[-1] // STRIP_COLUMNS
            words = np.ascontiguousarray(strips[first : last + 1].T, "<u8")
            bits = np.unpackbits(words.view(np.uint8), axis=1, bitorder="little")
            cells[down, across] = bits[:, skipped : skipped + len(columns)]
        else:
            wanted = np.arange(columns.start, columns.stop, columns.step)
            cells[down, across] = (strips[wanted >> 6].T >> (wanted & 63).astype(np.uint64)) & ONE
        return cells


def in_stacks(rows: Indices, columns: Indices) -> Iterator[tuple[int, Indices, Indices]]:
    """Cut a list of cells into stacks. Yield each one's first index, its rows and its columns."""
    for start in range(0, rows.size, LIST_STACK):
        yield start, rows[start : start + LIST_STACK], columns[start : start + LIST_STACK]


def distinct(values: Indices) -> Indices:
    """Sort values and drop the repeats. np.unique hashes first, and is several times slower."""
    values = np.sort(values, axis=None)
    keep = np.ones(values.size, bool)
    keep[1:] = values[1:] != values[:-1]
    return values[keep]


def count_bits(words: Words) -> int:
    """Count the set bits in all these words."""
    return int(np.bitwise_count(words).sum(dtype=np.uint64))


def _part_within(indices: range, size: int) -> slice:
    """Return the slice of a range whose values lie in range(size)."""
    start = indices.start
    step = indices.step
    if step < 0:  # mirror the board, so that the range ascends
        start = size - 1 - start
        step = -step
    first = ceil_div(-start, step)
    end = min(len(indices), ceil_div(size - start, step))
    return slice(max(0, first), max(0, end))
