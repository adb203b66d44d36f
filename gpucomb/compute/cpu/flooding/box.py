"""One box of a region, as arrays of (row, strip), and the seams where boxes meet.

A box's arrays also hold the first row and the first column of the boxes after it. So any two cells
that touch lie together in some box, and a component that crosses a seam has cells that both boxes
hold. A run of cells along a seam is named by its first cell, which is the same from either side.
Joining boxes is then only a matter of matching those names.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gpucomb.compute.cpu.board import ONE, Indices, Planes, Words
from gpucomb.compute.cpu.flooding.rectangles import dilate_across_strips, read_rectangle
from gpucomb.compute.cpu.flooding.runs import Components
from gpucomb.compute.cpu.flooding.union_find import components
from gpucomb.compute.cpu.worklist import enqueue_tiles, holds_tiles, touch
from gpucomb.compute.flood_plan import Region
from gpucomb.compute.tiling import STRIP_COLUMNS, TILE_ROWS

# Dilating takes a dozen passes, which are quicker over a band that stays in cache.
_BAND_WORDS = 1 << 14


class Seam(NamedTuple):
    """The first cell of each run along a box's seams, and its component within that box."""

    rows: Indices
    columns: Indices
    components: Indices


class Box:
    """Reads a box's planes, with a border of a row and a strip or more all around."""

    def __init__(self, board: Planes, box: Region, region: Region) -> None:
        self.board = board
        self.tiles = box
        self._has_above = box.top > region.top
        self._has_left = box.left > region.left
        self._has_below = box.top + box.height < region.top + region.height
        self._has_right = box.left + box.width < region.left + region.width
        # Where the arrays start on the board, and the box's own size in them.
        self.first_row = box.top * TILE_ROWS - 1
        self.first_strip = box.left - 1
        self._rows = min(box.height * TILE_ROWS, board.rows - box.top * TILE_ROWS)
        self._strips = box.width
        rows = 1 + self._rows + (2 if self._has_below else 1)
        strips = 1 + self._strips + (2 if self._has_right else 1)
        self._shape = rows + rows % 2, strips

    def read(self, plane: Words) -> Words:
        """Return a plane's words in the box and its border. Words off the board are 0."""
        return read_rectangle(self.board, plane, self.first_row, self.first_strip, *self._shape)

    def on_board(self, cells: Words) -> Words:
        """Clear the cells that are off the board, in place."""
        board = self.board
        cells[: max(0, -self.first_row)] = 0
        cells[board.rows - self.first_row :] = 0
        cells[:, : max(0, -self.first_strip)] = 0
        last_strip = board.strips - 1 - self.first_strip
        cells[:, last_strip : last_strip + 1] &= board.last_columns
        cells[:, last_strip + 1 :] = 0
        return cells

    def within(self, cells: Words, with_seams: bool = True) -> Words:
        """Clear the border, in place. `with_seams` keeps the seams below and to the right."""
        bottom = 1 + self._rows
        right = 1 + self._strips
        if with_seams and self._has_below:
            bottom += 1
        if with_seams and self._has_right:
            cells[:, right] &= ONE
            right += 1
        cells[0] = 0
        cells[bottom:] = 0
        cells[:, 0] = 0
        cells[:, right:] = 0
        return cells

    def dilate(self, cells: Words) -> Words:
        """Return the cells that are set or touch a set cell. The outermost cells may be wrong."""
        near = np.empty_like(cells)
        band_rows = max(1, _BAND_WORDS // cells.shape[1])
        for top in range(0, len(cells), band_rows):
            above = min(top, 1)
            band = cells[top - above : top + band_rows + 1]
            near[top : top + band_rows] = dilate_across_strips(self.board, band)[above:][:band_rows]
        return near

    def seam(self, labelled: Components, cells: Words, left_out: Words | None = None) -> Seam:
        """Return the runs of `cells` along the seams, less the runs that start in `left_out`."""
        rows = [np.zeros(0, np.int64)]
        columns = [np.zeros(0, np.int64)]
        for row, is_seam in ((1, self._has_above), (1 + self._rows, self._has_below)):
            if is_seam:
                in_bytes = cells[row].astype("<u8").view(np.uint8)
                columns.append(_run_starts(np.unpackbits(in_bytes, bitorder="little")))
                rows.append(np.full(columns[-1].size, row))
        for strip, is_seam in ((1, self._has_left), (1 + self._strips, self._has_right)):
            if is_seam:
                rows.append(_run_starts(cells[:, strip] & ONE))
                columns.append(np.full(rows[-1].size, strip * STRIP_COLUMNS))
        all_rows = np.concatenate(rows)
        all_columns = np.concatenate(columns)
        if left_out is not None:
            kept = ~has_cells(left_out, all_rows, all_columns)
            all_rows = all_rows[kept]
            all_columns = all_columns[kept]
        return Seam(
            all_rows + self.first_row,
            all_columns + self.first_strip * STRIP_COLUMNS,
            labelled.at(all_rows, all_columns),
        )

    def tiles_with(self, cells: Words) -> Indices:
        """Return the tiles that hold any of these cells."""
        tile_starts = np.arange(1 - TILE_ROWS, len(cells), TILE_ROWS).clip(0)
        strips, downs = np.bitwise_or.reduceat(cells, tile_starts).T.nonzero()
        return (strips + self.first_strip) * self.board.tiles_down + downs + self.tiles.top - 1

    def add(self, plane: Words, cells: Words) -> None:
        """Set these cells in a plane. They must be on the board."""
        top = max(0, self.first_row)
        left = max(0, self.first_strip)
        cells = cells[top - self.first_row :, left - self.first_strip :]
        target = plane.reshape(self.board.strips, self.board.rows)[left:, top:]
        target = target[: cells.shape[1], : cells.shape[0]]
        target |= cells.T[: target.shape[0], : target.shape[1]]


class FloodBox(Box):
    """A box as a flood sees it: which cells it may pass through, and which it has filled."""

    def __init__(self, board: Planes, box: Region, region: Region) -> None:
        super().__init__(board, box, region)
        self._openable = self.on_board(~(self.read(board.flag) | self.read(board.unsure)))
        self.passable = self.within(self._openable & ~self.dilate(self.read(board.mine)))
        self._pending = self.read(board.pending)
        self.filled = self.passable & self._pending

    def write(self, cells: Words, finished: Region) -> None:
        """Make each of these cells pending, if it may open. `cells` is overwritten.

        A tile that gains a cell is queued, unless it lies in `finished`. The caller must flood the
        tiles in `finished` itself.
        """
        board = self.board
        cells &= self._openable
        cells &= ~self._pending
        self._pending |= cells
        tiles = self.tiles_with(cells)
        is_finished = holds_tiles(board, finished, tiles)
        touch(board, tiles[is_finished])
        enqueue_tiles(board, tiles[~is_finished])
        self.add(board.pending, cells)


def join_seams(board: Planes, seams: list[Seam]) -> tuple[list[Indices], int]:
    """Join the components that meet across the boxes' seams.

    Returns an array for each seam, with the joint component of each run. Also returns how many
    joint components there are.
    """
    nodes = []
    count = 0
    for seam in seams:
        distinct, renumbered = np.unique(seam.components, return_inverse=True)
        nodes.append(count + renumbered)
        count += distinct.size
    names = np.concatenate([seam.rows * board.columns + seam.columns for seam in seams])
    order = names.argsort()
    by_name = np.concatenate(nodes)[order]
    names = names[order]
    matches = np.flatnonzero((names[1:] == names[:-1]) & (by_name[1:] != by_name[:-1]))
    first = by_name[matches]
    second = by_name[matches + 1]
    joint, count = components(count, np.minimum(first, second), np.maximum(first, second))
    return [joint[own] for own in nodes], count


def has_cells(cells: Words, rows: Indices, columns: Indices) -> NDArray[np.bool_]:
    """Tell which of these cells are set, in an array of (row, strip)."""
    bits = (columns & 63).view(np.uint64)
    return np.asarray((cells[rows, columns >> 6] >> bits) & ONE, bool)


def _run_starts(line: NDArray[np.unsignedinteger]) -> Indices:
    """Where each run of ones begins, in a line of zeros and ones that begins with a zero."""
    return np.flatnonzero(line[1:] > line[:-1]) + 1
