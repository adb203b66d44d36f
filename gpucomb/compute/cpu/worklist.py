"""The tiles that a move has reached, and those that its flood must visit next."""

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
    enqueue_words(board, words)
    np.bitwise_or.at(board.pending, words, cells[gained])


def enqueue_words(board: Planes, words: Indices) -> None:
    """Queue the words' tiles. Call it before they change, so that an interrupt misses none."""
    enqueue_tiles(board, board.tiles_of(words))


def enqueue_tiles(board: Planes, tiles: Indices) -> None:
    tiles = distinct(tiles[~board.is_queued[tiles]])
    seen = board.is_touched[tiles]
    touch(board, tiles)
    for some, queue in ((tiles[~seen], board.front), (tiles[seen], board.queue)):
        if some.size:
            queue.append(some)
    board.is_queued[tiles] = True


def touch(board: Planes, tiles: Indices) -> None:
    """Note that these distinct tiles are about to change."""
    tiles = tiles[~board.is_touched[tiles]]
    if tiles.size:
        board.touched.append(tiles)
        board.is_touched[tiles] = True


def batches(board: Planes, tiles: Indices) -> Iterator[Indices]:
    size = _BATCH_WORDS // board.tile_rows
    for start in range(0, tiles.size, size):
        yield tiles[start : start + size]
