"""The bit planes as flat NumPy arrays, in the layout of kernels/board.cuh."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gpucomb import progress
from gpucomb.compute.tiling import ALL_COLUMNS, STRIP_COLUMNS, TILE_ROWS, Tiling
from gpucomb.compute.types import TILE_COUNTS, Plane
from gpucomb.grid import Shape

Words = NDArray[np.uint64]
Indices = NDArray[np.int64]

ONE = np.uint64(1)
ALL = np.uint64(ALL_COLUMNS)

# Listed cells are taken this many at a time, which bounds the temporaries.
LIST_BATCH = 1 << 18
_FILL_BATCH = 1 << 23


class Planes(Tiling):
    def __init__(self, shape: Shape) -> None:
        super().__init__(shape)
        self.mine, self.flag, self.unsure, self.pending = (self._plane(i) for i in range(4))
        self.tile_counts = np.zeros(self.tiles, TILE_COUNTS)
        # The sum of the tile counts, or None while a commit is bringing it up to date.
        self.totals: Indices | None = np.zeros(3, np.int64)
        self.changed = False  # whether the move under way has changed a cell
        self.last_columns = np.uint64(ALL_COLUMNS >> (-shape.columns % STRIP_COLUMNS))
        self.tile_rows = min(TILE_ROWS, shape.rows)
        # The move's tiles: those to flood for the first time, to flood again, and all of them.
        self.front: list[Indices] = []
        self.queue: list[Indices] = []
        self.touched: list[Indices] = []
        self.is_touched, self.is_queued = np.zeros((2, self.tiles), bool)

    def _plane(self, number: int) -> Words:
        # Writing the zeros claims the memory now, rather than in the middle of a move.
        plane = np.empty(1 + self.words + TILE_ROWS, np.uint64)  # see `windows`
        for start in range(0, plane.size, _FILL_BATCH):
            progress.report("Making the board", number * self.words + start, 4 * self.words)
            plane[start : start + _FILL_BATCH] = 0
        return plane[1:-TILE_ROWS]

    @staticmethod
    def windows(plane: Words, length: int) -> Words:
        """A view of every run of `length` words, from the one that starts at word -1.

        Indexing it copies whole runs, which is many times faster than word by word. A plane has a
        margin at each end for the runs that stick out.
        """
        whole: Any = plane.base
        return np.ndarray((whole.size - length + 1, length), np.uint64, whole, 0, (8, 8))

    def hide_all(self) -> None:
        self.flag.fill(0)
        self.unsure.fill(0)
        self.tile_counts.fill(0)
        self.totals = np.zeros(3, np.int64)

    def read_words(self, plane: Plane, start: int, stop: int) -> Words:
        return np.array(getattr(self, plane.value)[start:stop])

    def write_words(self, plane: Plane, start: int, words: Words) -> None:
        getattr(self, plane.value)[start : start + words.size] = words

    def locate(self, rows: Indices, columns: Indices) -> tuple[Indices, Words]:
        """The word and the bit of each cell."""
        return (columns >> 6) * self.rows + rows, ONE << (columns & 63).astype(np.uint64)

    def tiles_of(self, words: Indices) -> Indices:
        """The tiles that hold these words, each once."""
        strips, rows = np.divmod(words, self.rows)
        return distinct(strips * self.tiles_down + rows // TILE_ROWS)

    def openable(self, words: Indices) -> Words:
        """The cells of these words that are hidden and unmarked."""
        cells = ~(self.flag.take(words) | self.unsure.take(words))
        if self.last_columns != ALL:
            cells[words >= self.words - self.rows] &= self.last_columns
        return cells

    def cells_by_kind(self, words: Indices | slice) -> Words:
        """The open safe, the exploded and the flagged cells of these words, along a first axis."""
        flag = self.flag[words]
        cells = np.empty((3, *flag.shape), np.uint64)
        safe, exploded, flags = cells
        np.bitwise_and(flag, self.unsure[words], out=safe)
        np.bitwise_xor(flag, safe, out=flags)
        np.bitwise_and(safe, self.mine[words], out=exploded)
        safe ^= exploded
        return cells

    def read(self, plane: Words, rows: range, columns: range) -> NDArray[np.uint8]:
        """A lattice of a plane's cells, one to a byte. Cells off the board are 0."""
        cells = np.zeros((len(rows), len(columns)), np.uint8)
        down, across = _inside(rows, self.rows), _inside(columns, self.columns)
        rows, columns = rows[down], columns[across]
        if not rows or not columns:
            return cells
        stop = rows.stop if rows.stop >= 0 else None
        strips = plane.reshape(self.strips, self.rows)[:, rows.start : stop : rows.step]
        if columns.step == 1:
            first, skipped = divmod(columns.start, STRIP_COLUMNS)
            words = np.ascontiguousarray(strips[first : columns[-1] // STRIP_COLUMNS + 1].T, "<u8")
            bits = np.unpackbits(words.view(np.uint8), axis=1, bitorder="little")
            cells[down, across] = bits[:, skipped : skipped + len(columns)]
        else:
            wanted = np.arange(columns.start, columns.stop, columns.step)
            cells[down, across] = strips[wanted >> 6].T >> (wanted & 63).astype(np.uint64) & ONE
        return cells


def in_batches(rows: Indices, columns: Indices) -> Iterator[tuple[int, Indices, Indices]]:
    """A list of cells in pieces, each after its place in the list."""
    for start in range(0, rows.size, LIST_BATCH):
        yield start, rows[start : start + LIST_BATCH], columns[start : start + LIST_BATCH]


def distinct(values: Indices) -> Indices:
    """Like np.unique, which hashes first and is several times slower."""
    values = np.sort(values, axis=None)
    keep = np.ones(values.size, bool)
    keep[1:] = values[1:] != values[:-1]
    return values[keep]


def count_bits(words: Words) -> int:
    return int(np.bitwise_count(words).sum(dtype=np.uint64))


def _inside(lattice: range, size: int) -> slice:
    """The part of a range that lies in range(size)."""
    start, step = lattice.start, lattice.step
    if step < 0:
        start, step = size - 1 - start, -step
    return slice(max(0, -(start // step)), max(0, min(len(lattice), -((start - size) // step))))
