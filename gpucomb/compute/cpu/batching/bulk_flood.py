"""A shortcut for a flood that has grown wide: it fills a whole region of tiles at once.

A wavefront that crosses one tile a round leaves NumPy little to do in each call. So every tile of
the region is first filled from a seed cell of its own, whether or not the flood will get there.
Fills that touch form one component, and the components that the real flood has reached are kept.
The few cells that remain take a few more passes.

A card has no need of this, because there a round is cheap. Arrays here are (row, strip).
"""

import numpy as np
from numpy.typing import NDArray

from gpucomb.compute.cpu.batching.rectangles import dilate_across_strips, read_rectangle
from gpucomb.compute.cpu.board import (
    ALL,
    EVEN,
    FOUR,
    LAST_BIT,
    ODD,
    ONE,
    TWO,
    Indices,
    Planes,
    Words,
)
from gpucomb.compute.cpu.worklist import add_pending, enqueue_tiles, touch
from gpucomb.compute.tiling import TILE_ROWS

_REGION_SIDE = 64  # in tiles
# For the shortcut to pay, a region needs this many tiles of the wavefront, and sides this long.
_LEAST_WAVEFRONT = 12
_LEAST_SIDE = 8
# Passes stop after this many, or once fewer than one tile in _UNFINISHED_RATIO needs another.
_MOST_PASSES = 12
_UNFINISHED_RATIO = 12
# A tile's seed is the first passable cell of this row in these columns, and so near its middle.
_SEED_ROW = TILE_ROWS // 2
_SEED_COLUMNS = ALL << np.uint64(24)

_DOWNWARD = range(TILE_ROWS)
_UPWARD = range(TILE_ROWS - 1, -1, -1)


def crowded_regions(board: Planes, wavefront: Indices) -> list[tuple[int, int]]:
    """List the regions that are worth a bulk flood, by their first tile down and first strip."""
    if wavefront.size < _LEAST_WAVEFRONT:
        return []
    strips, downs = np.divmod(wavefront, board.tiles_down)
    corners = (strips - strips % _REGION_SIDE) * board.tiles_down + downs - downs % _REGION_SIDE
    corners, counts = np.unique(corners, return_counts=True)
    strips, downs = np.divmod(corners[counts >= _LEAST_WAVEFRONT], board.tiles_down)
    is_large = np.minimum(board.strips - strips, board.tiles_down - downs) >= _LEAST_SIDE
    return list(zip(downs[is_large].tolist(), strips[is_large].tolist(), strict=True))


def bulk_flood(board: Planes, first_down: int, left: int) -> None:
    """Flood most of a region. Queue its unfinished tiles, and those outside that gain a cell."""
    downs = np.arange(first_down, min(first_down + _REGION_SIDE, board.tiles_down))
    strips = np.arange(left, min(left + _REGION_SIDE, board.strips))
    tiles = strips * board.tiles_down + downs[:, None]
    top = first_down * TILE_ROWS
    height = downs.size * TILE_ROWS
    width = strips.size

    def read(plane: Words) -> Words:
        return read_rectangle(board, plane, top, left, height, width)

    openable = ~(read(board.flag) | read(board.unsure))
    openable[board.rows - top :] = 0
    openable[:, strips == board.strips - 1] &= board.last_columns
    mines = read_rectangle(board, board.mine, top - 1, left - 1, height + 2, width + 2)
    passable = ~dilate_across_strips(board, mines)[1:-1, 1:-1] & openable

    filler = _ScanlineFiller(board, passable)
    filled = read(board.pending) & passable
    filled |= _components_reached(filler, passable, filled)
    for passes in range(_MOST_PASSES + 1):
        reached = dilate_across_strips(board, filled)
        unfinished = _any_by_tile((reached & passable) ^ filled)
        if passes == _MOST_PASSES or _UNFINISHED_RATIO * np.count_nonzero(unfinished) < tiles.size:
            break
        filled = reached & passable
        filler.fill(filled, _DOWNWARD)
        filler.fill(filled, _UPWARD)

    reached &= openable
    touch(board, tiles[_any_by_tile(reached)])
    pending = board.pending.reshape(board.strips, board.rows)
    target = pending[left : left + width, top : top + height]
    target |= reached[: target.shape[1]].T
    board.is_queued[tiles] = False
    enqueue_tiles(board, tiles[unfinished])
    _propagate_to_neighbours(board, filled, top, left)


def _propagate_to_neighbours(board: Planes, filled: Words, top: int, left: int) -> None:
    """Make pending the cells outside a region that its filled cells touch."""
    height, width = filled.shape
    for edge, row, strip in (
        (filled[:1], top, left),
        (filled[-1:], top + height - 1, left),
        (filled[:, :1], top, left),
        (filled[:, -1:], top, left + width - 1),
    ):
        # What falls inside the region is pending already.
        cells = dilate_across_strips(board, np.pad(edge, 1))
        down, across = cells.nonzero()
        rows = down + row - 1
        strips = across + strip - 1
        on_board = board.has_words(strips, rows)
        add_pending(board, (strips * board.rows + rows)[on_board], cells[down, across][on_board])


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


def _components_reached(filler: _ScanlineFiller, passable: Words, filled: Words) -> Words:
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
    """View a region as (row of the tile, tile down, strip)."""
    return cells.reshape(-1, TILE_ROWS, cells.shape[1]).swapaxes(0, 1)


def _any_by_tile(cells: Words) -> NDArray[np.bool_]:
    """Tell which tiles have a cell set."""
    return np.asarray(np.bitwise_or.reduce(_by_row(cells)), bool)
