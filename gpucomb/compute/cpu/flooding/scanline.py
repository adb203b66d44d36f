"""A short cut that floods nearly all of a sparse board, in a third of the time of labelling it.

Every tile of a box is filled from a seed cell of its own, whether or not the flood will get there.
Where mines are few, nearly all these fills touch, and so are one opening with the real flood. The
rest are dropped. A few more passes, and then the queue, fill what they missed.

A card has no need of this. Arrays here are (row, strip).
"""

import numpy as np
from numpy.typing import NDArray

from gpucomb.compute.cpu.board import (
    ALL,
    EVEN,
    FOUR,
    LAST_BIT,
    ODD,
    ONE,
    TWO,
    Planes,
    Words,
    count_bits,
)
from gpucomb.compute.cpu.flooding.box import FloodBox
from gpucomb.compute.cpu.worklist import dequeue, enqueue_tiles
from gpucomb.compute.flood_plan import TASK, Region
from gpucomb.compute.tiling import STRIP_COLUMNS, TILE_ROWS
from gpucomb.system import progress

# In tiles. A pass takes a thousand NumPy calls however few tiles it has, so it needs many.
BOX_SIDE = 64
LEAST_TILES = 1024
# With more mines than this, the seeds' fills are too seldom connected.
_MAX_DENSITY = {"hex": 0.085, "square": 0.07}
# The passes end once one tile in this many is unfinished, or after this many of them.
_STRAGGLER_RATIO = 12
_MAX_PASSES = 6

# A seed is in a tile's middle row, and is the first zero from this column on.
_SEED_ROW = TILE_ROWS // 2
_SEED_COLUMNS = ALL << np.uint64(24)
_DOWNWARD = range(TILE_ROWS)
_UPWARD = range(TILE_ROWS - 1, -1, -1)


def is_worthwhile(board: Planes, region: Region) -> bool:
    """Tell whether a region is large enough, and sparse enough along its middle strip."""
    if region.tiles < LEAST_TILES or min(board.rows, board.columns) < TILE_ROWS:
        return False
    strip = min(region.left + region.width // 2, board.columns // STRIP_COLUMNS - 1)
    rows = slice(region.top * TILE_ROWS, (region.top + region.height) * TILE_ROWS)
    sample = board.mine.reshape(board.strips, board.rows)[strip, rows]
    return count_bits(sample) < _MAX_DENSITY[board.shape.grid] * STRIP_COLUMNS * sample.size


def fill_most(board: Planes, region: Region, start: Region) -> None:
    """Flood most of a region, outward from `start`, and queue the tiles that are unfinished."""
    boxes = region.boxes_outward(BOX_SIDE, start)
    for number, tiles in enumerate(boxes):
        progress.report(TASK, number, len(boxes))
        box = FloodBox(board, tiles, region=tiles)
        if box.filled.any():
            _fill_box(box)


def _fill_box(box: FloodBox) -> None:
    board = box.board
    passable = _whole_tiles(box, box.passable)
    filled = _whole_tiles(box, box.filled)
    filler = _ScanlineFiller(board, passable)
    filled |= _seed_fills_reached(filler, passable, filled)

    rows = min(len(filled), len(box.filled) - 1)
    for passes in range(_MAX_PASSES + 1):
        box.filled[1 : 1 + rows, 1:-1] = filled[:rows]
        near = box.dilate(box.filled)
        reached = near & box.passable
        unfinished = box.tiles_with(reached ^ box.filled)
        if passes == _MAX_PASSES or _STRAGGLER_RATIO * unfinished.size < box.tiles.tiles:
            break
        filled = _whole_tiles(box, reached)
        filler.fill(filled, _DOWNWARD)
        filler.fill(filled, _UPWARD)

    dequeue(board, box.tiles)
    box.write(near, finished=box.tiles)
    enqueue_tiles(board, unfinished)


def _whole_tiles(box: FloodBox, cells: Words) -> Words:
    """Copy a box's cells without their border, and with a short last row of tiles made whole."""
    tiles = np.zeros((box.tiles.height * TILE_ROWS, box.tiles.width), np.uint64)
    inner = cells[1 : 1 + len(tiles), 1:-1]
    tiles[: len(inner)] = inner
    return tiles


class _ScanlineFiller:
    """Fills every tile at once, row by row, so that one pass can cross a whole tile."""

    def __init__(self, board: Planes, passable: Words) -> None:
        self._is_square = board.shape.grid == "square"
        self._passable = np.ascontiguousarray(_by_row(passable))
        self._clear_2 = self._passable & (self._passable >> ONE)
        self._clear_4 = self._clear_2 & (self._clear_2 >> TWO)

    def fill(self, filled: Words, rows: range) -> None:
        """Grow `filled` in place, with one pass over these rows of each tile."""
        slant = EVEN if rows.step > 0 else ODD
        by_row = _by_row(filled)
        cells = np.zeros_like(self._passable[0])
        for row in rows:
            # From the last row into this one.
            passable = self._passable[row]
            slanting = cells if self._is_square else cells & slant
            cells |= (slanting << ONE) | (slanting >> ONE)
            cells &= passable
            cells |= by_row[row]
            # Along the row: to the right by a carry, and to the left by strides of 1, 2 and 4.
            cells |= ((passable + cells) ^ passable) & passable
            cells |= (cells >> ONE) & passable
            cells |= (cells >> TWO) & self._clear_2[row]
            cells |= (cells >> FOUR) & self._clear_4[row]
            by_row[row] = cells


def _seed_fills_reached(filler: _ScanlineFiller, passable: Words, filled: Words) -> Words:
    """Fill every tile from its seed, and return the fills that are connected to `filled`."""
    fills = np.zeros_like(passable)
    candidates = _by_row(passable)[_SEED_ROW] & _SEED_COLUMNS
    _by_row(fills)[_SEED_ROW] = candidates & (~candidates + ONE)  # the lowest bit
    for rows in (range(_SEED_ROW, TILE_ROWS), _UPWARD, _DOWNWARD):
        filler.fill(fills, rows)

    # Whether each tile's fill touches that of the tile to its right, and of the tile below.
    links_across = _any_by_tile((fills[:, :-1] >> LAST_BIT) & fills[:, 1:])
    links_down = (_by_row(fills)[-1, :-1] & _by_row(fills)[0, 1:]) != 0
    is_reached = _any_by_tile(fills & filled)
    count = 0
    while np.count_nonzero(is_reached) > count:
        count = int(np.count_nonzero(is_reached))
        is_reached[1:] |= is_reached[:-1] & links_down
        is_reached[:-1] |= is_reached[1:] & links_down
        is_reached[:, 1:] |= is_reached[:, :-1] & links_across
        is_reached[:, :-1] |= is_reached[:, 1:] & links_across
    _by_row(fills)[...] &= np.where(is_reached, ALL, 0)
    return fills


def _by_row(cells: Words) -> Words:
    """View a box as (row of the tile, tile down, strip)."""
    return cells.reshape(len(cells) // TILE_ROWS, TILE_ROWS, cells.shape[1]).swapaxes(0, 1)


def _any_by_tile(cells: Words) -> NDArray[np.bool_]:
    """Tell which tiles have a cell set."""
    return np.asarray(np.bitwise_or.reduce(_by_row(cells)), bool)
