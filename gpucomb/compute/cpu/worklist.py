"""The tiles that a move has touched, and the queue of those that its flood must visit next.

A tile is always listed before its cells change, so that `release` misses none after an interrupt.
"""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from gpucomb.compute.cpu.board import Indices, Planes, Words, distinct
from gpucomb.compute.flood_plan import Region

# A stack of tiles has about this many words a plane, so that its temporaries stay in cache.
_STACK_WORDS = 1 << 14


def add_pending(board: Planes, words: Indices, cells: Words) -> None:
    """Make pending those of the words' cells that may open, and queue the tiles that gain some."""
    cells = cells & board.openable(words) & ~board.pending.take(words)
    gained = cells.nonzero()
    words = words[gained]
    if words.size == 0:
        return
    enqueue_tiles(board, board.tiles_of(words))
    np.bitwise_or.at(board.pending, words, cells[gained])


def enqueue_tiles(board: Planes, tiles: Indices) -> None:
    """Touch tiles, and queue for the flood those that are not queued already."""
    tiles = distinct(tiles[~board.is_queued[tiles]])
    if tiles.size:
        touch(board, tiles)
        board.queue.append(tiles)
        board.is_queued[tiles] = True


def holds_tiles(board: Planes, region: Region, tiles: Indices) -> NDArray[np.bool_]:
    """Tell which of these tiles lie in a region."""
    strips, downs = np.divmod(tiles, board.tiles_down)
    in_rows = (downs >= region.top) & (downs < region.top + region.height)
    return in_rows & (strips >= region.left) & (strips < region.left + region.width)


def dequeue(board: Planes, region: Region) -> Indices:
    """Take a region's tiles off the flood's queue, and return them sorted. They stay touched."""
    queued = np.concatenate([np.zeros(0, np.int64), *board.queue])
    is_inside = holds_tiles(board, region, queued)
    board.queue = [] if is_inside.all() else [queued[~is_inside]]
    board.is_queued[queued[is_inside]] = False
    return np.sort(queued[is_inside])


def touch(board: Planes, tiles: Indices) -> None:
    """List tiles as touched. `tiles` must hold no tile twice."""
    tiles = tiles[~board.is_touched[tiles]]
    if tiles.size:
        board.touched.append(tiles)
        board.is_touched[tiles] = True


def stacks(board: Planes, tiles: Indices) -> Iterator[Indices]:
    """Cut a list of tiles into stacks that fit the cache."""
    size = _STACK_WORDS // board.tile_rows
    for start in range(0, tiles.size, size):
        yield tiles[start : start + size]
