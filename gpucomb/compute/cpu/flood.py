"""The flood, over a batch of tiles at once. Arrays here are (row of the tile, tile)."""

import numpy as np

from gpucomb import progress
from gpucomb.compute.cpu.board import ALL, Indices, Planes, Words, distinct
from gpucomb.compute.cpu.counts import sideways, spread
from gpucomb.compute.cpu.worklist import batches, reach
from gpucomb.compute.tiling import TILE_ROWS

# Longer clear runs are too rare to pay for their passes.
_STRIDES = (1, 2, 4)


def flood(board: Planes) -> None:
    listed = reached = 0
    while board.queue:
        tiles = distinct(np.concatenate(board.queue))
        board.queue.clear()
        reached += sum(part.size for part in board.touched[listed:])
        listed = len(board.touched)
        for batch in batches(board, tiles):
            progress.report("Opening cells", reached, board.tiles)
            _flood_tiles(board, batch)


def _flood_tiles(board: Planes, tiles: Indices) -> None:
    strips, places = np.divmod(tiles, board.tiles_down)
    # Each tile with the row above it and the row below it.
    rows = places * TILE_ROWS + np.arange(-1, board.tile_rows + 1)[:, None]
    on_board = ((rows >= 0) & (rows < board.rows)) * ALL
    words = strips * board.rows + rows.clip(0, board.rows - 1)
    has_left, has_right = (strips > 0) * ALL, (strips < board.strips - 1) * ALL

    mines = board.mine.take(words) & on_board
    near_mine = spread(board, mines, sideways(board, mines))
    left = board.mine.take(words - board.rows, mode="clip") & on_board
    right = board.mine.take(words + board.rows, mode="clip") & on_board
    near_mine |= sideways(board, left) >> 63 & has_left
    near_mine |= sideways(board, right) << 63 & has_right

    own = words[1:-1]
    openable = board.openable(own) & on_board[1:-1]
    fresh = board.fresh.take(own)
    path = openable & ~near_mine
    wet = np.zeros((board.tile_rows + 4, tiles.size), np.uint64)
    wet[2:-2] = _settle(board, fresh & path, path)

    beside = sideways(board, wet)
    near = spread(board, wet, beside) & on_board
    gained = near[1:-1] & openable & ~fresh
    changed = gained != 0
    board.fresh[own[changed]] = (fresh | gained)[changed]

    beside &= on_board
    spills = [
        (words[[0, -1]], near[[0, -1]]),
        (words - board.rows, beside << 63 & has_left),
        (words + board.rows, beside >> 63 & has_right),
    ]
    targets, cells = (np.concatenate(parts).ravel() for parts in zip(*spills, strict=True))
    spilled = (cells != 0).nonzero()
    reach(board, targets[spilled], cells[spilled])


def _settle(board: Planes, sources: Words, path: Words) -> Words:
    """Everything in each tile that its sources can get to through `path`."""
    settled = sources
    moving = np.arange(sources.shape[1])
    padded = np.zeros((path.shape[0] + 2, moving.size), np.uint64)
    padded[1:-1] = sources
    while True:
        wet = spread(board, padded, sideways(board, padded))
        wet &= path
        grew = (wet != padded[1:-1]).any(axis=0)
        if 2 * np.count_nonzero(grew) <= grew.size:  # dropping settled tiles costs a few passes
            settled[:, moving] = wet
            moving, wet, path = moving[grew], wet.compress(grew, 1), path.compress(grew, 1)
            if moving.size == 0:
                return settled
            padded = np.zeros((path.shape[0] + 2, moving.size), np.uint64)
        _run_across(wet, path)
        _run_up_and_down(wet, path)
        padded[1:-1] = wet


def _run_across(wet: Words, path: Words) -> None:
    """Adding sends a carry to the right end of each run. Leftward takes doubling strides."""
    wet |= (path + wet ^ path) & path
    for stride in _STRIDES:
        wet |= wet >> stride & path
        path = path & path >> np.uint64(stride)


def _run_up_and_down(wet: Words, path: Words) -> None:
    clear = path[1:] & path[:-1]  # where a row and the one a stride below are joined
    for stride in _STRIDES:
        wet[stride:] |= wet[:-stride] & clear
        wet[:-stride] |= wet[stride:] & clear
        clear = clear[stride:] & clear[:-stride]
