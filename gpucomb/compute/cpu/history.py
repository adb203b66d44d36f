"""Snapshots for undo: copies of the tiles that a move has touched, before it changes them."""

from collections.abc import Iterator

import numpy as np

from gpucomb.compute.cpu.board import Indices, Planes, Words
from gpucomb.compute.cpu.worklist import touch
from gpucomb.compute.tiling import TILE_ROWS
from gpucomb.compute.types import Snapshot

# These bound the temporaries, and come to the same number of words.
_STACK_TILES = 1024
_STACK_WORDS = 1 << 16


def touched_tiles(board: Planes) -> int:
    """Count the tiles that the move has touched."""
    return sum(part.size for part in board.touched)


def snapshot(board: Planes, copy: Snapshot) -> None:
    """Copy the touched tiles into a snapshot."""
    copy.tiles[:] = np.sort(np.concatenate(board.touched))
    for first_words, flags, unsures in _stacks(board, copy):
        # A short tile at the bottom takes along words that are not its own. `restore` skips them.
        flags[...] = board.word_runs(board.flag, copy.height)[first_words + 1]
        unsures[...] = board.word_runs(board.unsure, copy.height)[first_words + 1]


def restore(board: Planes, copy: Snapshot) -> None:
    """Write a snapshot back to the board."""
    down = np.arange(copy.height)
    for first_words, flags, unsures in _stacks(board, copy):
        on_board = first_words[:, None] % board.rows + down < board.rows
        words = (first_words[:, None] + down)[on_board]
        board.flag[words] = flags[on_board]
        board.unsure[words] = unsures[on_board]


def touch_tiles(board: Planes, copy: Snapshot) -> None:
    """List a snapshot's tiles as touched."""
    touch(board, np.sort(copy.tiles))  # a snapshot from a card lists them in any order


def touch_marked(board: Planes, or_open: bool = False) -> None:
    """List as touched every tile with a mark and, with `or_open`, every tile with an open cell."""
    combine = np.bitwise_or if or_open else np.bitwise_xor
    for start in range(0, board.words, _STACK_WORDS):
        stack = slice(start, start + _STACK_WORDS)
        words = start + np.flatnonzero(combine(board.flag[stack], board.unsure[stack]))
        touch(board, board.tiles_of(words))


def _stacks(board: Planes, copy: Snapshot) -> Iterator[tuple[Indices, Words, Words]]:
    """Yield some tiles' first words on the board, and views of their saved flag and unsure rows."""
    saved = copy.words.reshape(copy.count, 2, copy.height)
    for start in range(0, copy.count, _STACK_TILES):
        stack = slice(start, start + _STACK_TILES)
        strips, downs = np.divmod(copy.tiles[stack], board.tiles_down)
        yield strips * board.rows + downs * TILE_ROWS, saved[stack, 0], saved[stack, 1]
