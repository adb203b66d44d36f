"""A short cut for a flood that has grown wide: a whole district of tiles at once.

A front that crosses one tile a round leaves NumPy little to do in each call. So every tile first
floods itself from a hub of its own, as a trial. Hubs that touch are one lake, and the lakes that
the real flood has reached are kept. The few cells that remain take a few more sweeps.

A card has no need of this: there a round is cheap. Arrays here are (row, strip).
"""

import numpy as np
from numpy.typing import NDArray

from gpucomb.compute.cpu.batching.rectangles import dilate_across_strips, read_rectangle
from gpucomb.compute.cpu.board import ALL, ONE, Indices, Planes, Words
from gpucomb.compute.cpu.worklist import add_pending, enqueue_tiles, touch
from gpucomb.compute.tiling import EVEN_COLUMNS, TILE_ROWS

_SIDE = 64  # of a district, in tiles
_LEAST_FRONT, _LEAST_SIDE = 12, 8  # for the short cut to pay
_MOST_SWEEPS = 12
_HUB_ROW, _HUB_COLUMNS = TILE_ROWS // 2, ALL << np.uint64(24)
_TWO, _FOUR, _LAST = np.uint64(2), np.uint64(4), np.uint64(63)

Tiles = NDArray[np.bool_]


def crowded_regions(board: Planes, front: Indices) -> list[tuple[int, int]]:
    """The first tile row and the first strip of each district that is worth a sweep."""
    if front.size < _LEAST_FRONT:
        return []
    strips, places = np.divmod(front, board.tiles_down)
    corners = strips // _SIDE * _SIDE * board.tiles_down + places // _SIDE * _SIDE
    corners, counts = np.unique(corners, return_counts=True)
    strips, places = np.divmod(corners[counts >= _LEAST_FRONT], board.tiles_down)
    roomy = np.minimum(board.strips - strips, board.tiles_down - places) >= _LEAST_SIDE
    return list(zip(places[roomy].tolist(), strips[roomy].tolist(), strict=True))


def bulk_flood(board: Planes, place: int, strip: int) -> None:
    """Flood most of a district. Wake the tiles left unfinished, and those that it spills into."""
    places = np.arange(place, min(place + _SIDE, board.tiles_down))
    strips = np.arange(strip, min(strip + _SIDE, board.strips))
    tiles = strips * board.tiles_down + places[:, None]
    area = place * TILE_ROWS, strip, places.size * TILE_ROWS, strips.size

    openable = ~(
        read_rectangle(board, board.flag, *area) | read_rectangle(board, board.unsure, *area)
    )
    openable[board.rows - area[0] :] = 0
    openable[:, strips == board.strips - 1] &= board.last_columns
    mines = read_rectangle(board, board.mine, area[0] - 1, strip - 1, area[2] + 2, area[3] + 2)
    passable = ~dilate_across_strips(board, mines)[1:-1, 1:-1] & openable
    pending = read_rectangle(board, board.pending, *area)

    sweeper = _Sweeper(board, passable)
    filled = pending & passable
    filled |= _lakes_reached(sweeper, passable, filled)
    for sweeps in range(_MOST_SWEEPS + 1):
        reached = dilate_across_strips(board, filled)
        unfinished = _by_tile(reached & passable ^ filled)
        if sweeps == _MOST_SWEEPS or 12 * np.count_nonzero(unfinished) < tiles.size:
            break
        filled = reached & passable
        sweeper.sweep(filled, range(TILE_ROWS))
        sweeper.sweep(filled, range(TILE_ROWS - 1, -1, -1))

    reached &= openable
    touch(board, tiles[_by_tile(reached)])
    whole = board.pending.reshape(board.strips, board.rows)
    target = whole[strip : strip + strips.size, area[0] : area[0] + area[2]]
    target |= reached[: target.shape[1]].T
    board.is_queued[tiles] = False
    enqueue_tiles(board, tiles[unfinished])
    _spill_over_the_rim(board, filled, area[0], strip)


def _spill_over_the_rim(board: Planes, filled: Words, top: int, left: int) -> None:
    height, width = filled.shape
    for edge, row, strip in (
        (filled[:1], top, left),
        (filled[-1:], top + height - 1, left),
        (filled[:, :1], top, left),
        (filled[:, -1:], top, left + width - 1),
    ):
        cells = dilate_across_strips(
            board, np.pad(edge, 1)
        )  # what falls inside the district is pending already
        rows, strips = cells.nonzero()
        cells, rows, strips = cells[rows, strips], rows + row - 1, strips + strip - 1
        on_board = (rows >= 0) & (rows < board.rows) & (strips >= 0) & (strips < board.strips)
        add_pending(board, (strips * board.rows + rows)[on_board], cells[on_board])


class _Sweeper:
    """Runs down or up the rows of every tile at once, so that a row feeds the next at no delay."""

    def __init__(self, board: Planes, passable: Words) -> None:
        self._square = board.shape.grid == "square"
        self._passable = np.ascontiguousarray(_by_row(passable))
        self._clear_2 = self._passable & self._passable >> ONE
        self._clear_4 = self._clear_2 & self._clear_2 >> _TWO

    def sweep(self, filled: Words, rows: range) -> None:
        slant = np.uint64(EVEN_COLUMNS) if rows.step > 0 else ~np.uint64(EVEN_COLUMNS)
        by_row, cells = _by_row(filled), np.zeros_like(self._passable[0])
        for row in rows:
            passable, slanting = self._passable[row], cells if self._square else cells & slant
            cells |= slanting << ONE | slanting >> ONE
            cells &= passable
            cells |= by_row[row]
            cells |= (passable + cells ^ passable) & passable
            cells |= cells >> ONE & passable
            cells |= cells >> _TWO & self._clear_2[row]
            cells |= cells >> _FOUR & self._clear_4[row]
            by_row[row] = cells


def _lakes_reached(sweeper: _Sweeper, passable: Words, filled: Words) -> Words:
    lakes = np.zeros_like(passable)
    candidates = _by_row(passable)[_HUB_ROW] & _HUB_COLUMNS
    _by_row(lakes)[_HUB_ROW] = candidates & ~candidates + ONE  # the lowest bit
    for rows in (range(_HUB_ROW, TILE_ROWS), range(TILE_ROWS - 1, -1, -1), range(TILE_ROWS)):
        sweeper.sweep(lakes, rows)

    across = _by_tile(lakes[:, :-1] >> _LAST & lakes[:, 1:])
    down = _by_row(lakes)[-1, :-1] & _by_row(lakes)[0, 1:] != 0
    joined, count = _by_tile(lakes & filled), 0
    while count < (count := int(joined.sum())):
        for links, near, far in (
            (down, joined[:-1], joined[1:]),
            (across, joined[:, :-1], joined[:, 1:]),
        ):
            far |= near & links
            near |= far & links
    _by_row(lakes)[...] &= joined * ALL
    return lakes


def _by_row(cells: Words) -> Words:
    """A view as (row of the tile, tile down, strip)."""
    return cells.reshape(-1, TILE_ROWS, cells.shape[1]).swapaxes(0, 1)


def _by_tile(cells: Words) -> Tiles:
    """Which tiles have a cell set."""
    return np.asarray(np.bitwise_or.reduce(_by_row(cells)), bool)
