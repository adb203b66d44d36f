"""Undo: a copy of the tiles that a move touched, taken before it changes them."""

from collections.abc import Iterator

import numpy as np

from gpucomb.compute.cpu.board import Indices, Planes, Words
from gpucomb.compute.cpu.worklist import touch
from gpucomb.compute.tiling import TILE_ROWS
from gpucomb.compute.types import Snapshot

_BATCH_TILES, _BATCH_WORDS = 1024, 1 << 16


def touched_tiles(board: Planes) -> int:
    return sum(part.size for part in board.touched)


def snapshot(board: Planes, copy: Snapshot) -> None:
    copy.tiles[:] = np.sort(np.concatenate(board.touched))
    for _, firsts, kept in _batches(board, copy):
        for plane, words in zip((board.flag, board.unsure), kept, strict=True):
            words[...] = board.windows(plane, copy.height)[firsts + 1]


def restore(board: Planes, copy: Snapshot) -> None:
    for _, words, there, kept in _rows(board, copy):
        for plane, rows in zip((board.flag, board.unsure), kept, strict=True):
            plane[words] = rows[there]


def touch_tiles(board: Planes, copy: Snapshot) -> None:
    touch(board, np.sort(copy.tiles))  # a snapshot from a card lists them in any order


def touch_marked(board: Planes, or_open: bool = False) -> None:
    combine = np.bitwise_or if or_open else np.bitwise_xor
    for start in range(0, board.words, _BATCH_WORDS):
        batch = slice(start, start + _BATCH_WORDS)
        words = start + np.flatnonzero(combine(board.flag[batch], board.unsure[batch]))
        touch(board, board.tiles_of(words))


def _batches(board: Planes, copy: Snapshot) -> Iterator[tuple[Indices, Indices, Words]]:
    """Tiles, their first words, and their copy as (plane, tile, row)."""
    kept = copy.words.reshape(copy.count, 2, copy.height).swapaxes(0, 1)
    for start in range(0, copy.count, _BATCH_TILES):
        tiles = copy.tiles[start : start + _BATCH_TILES]
        strips, places = np.divmod(tiles, board.tiles_down)
        yield tiles, strips * board.rows + places * TILE_ROWS, kept[:, start : start + _BATCH_TILES]


def _rows(board: Planes, copy: Snapshot) -> Iterator[tuple[Indices, Indices, np.ndarray, Words]]:
    """The same, with the words that are on the board, and a mask of the rows that those are."""
    down = np.arange(copy.height)
    for tiles, firsts, kept in _batches(board, copy):
        there = firsts[:, None] % board.rows + down < board.rows
        yield tiles, (firsts[:, None] + down)[there], there, kept
