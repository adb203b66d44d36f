"""The tiles that a move has touched, and the queue of those that its flood must visit next.

A tile is always listed before its cells change, so that `release` misses none after an interrupt.
"""

from collections.abc import Iterator

import numpy as np

from gpucomb.compute.cpu.board import Indices, Planes, Words, distinct

# A batch of tiles has about this many words a plane, so that its temporaries stay in cache.
_BATCH_WORDS = 1 << 14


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
    was_touched = board.is_touched[tiles]
    touch(board, tiles)
    first_visits = tiles[~was_touched]
    if first_visits.size:
        board.wavefront.append(first_visits)
    revisits = tiles[was_touched]
    if revisits.size:
        board.revisits.append(revisits)
    board.is_queued[tiles] = True


def touch(board: Planes, tiles: Indices) -> None:
    """List tiles as touched. None may be given twice."""
    tiles = tiles[~board.is_touched[tiles]]
    if tiles.size:
        board.touched.append(tiles)
        board.is_touched[tiles] = True


def batches(board: Planes, tiles: Indices) -> Iterator[Indices]:
    """Cut a list of tiles into batches that fit the cache."""
    size = _BATCH_WORDS // board.tile_rows
    for start in range(0, tiles.size, size):
        yield tiles[start : start + size]
