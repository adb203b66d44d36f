"""The flood, over a batch of tiles at once.

A batch is one flat array: tile after tile, each between the row above it and the row below it.
Those rows are never part of the passable, so nothing runs from one tile of the array into the next.
"""

from collections import deque

import numpy as np

from gpucomb import progress
from gpucomb.compute.cpu.batching.bulk_flood import bulk_flood, crowded_regions
from gpucomb.compute.cpu.batching.tile_batch import TileBatch
from gpucomb.compute.cpu.board import ONE, Indices, Planes, Words, distinct
from gpucomb.compute.cpu.counts import dilate, sideways, zeros
from gpucomb.compute.cpu.rays import shoot_rays
from gpucomb.compute.cpu.worklist import batches, enqueue_tiles

# A tile that is woken again waits for this many rounds, so that one visit serves all that its
# neighbours propagate_to_neighbours back. But a front this narrow cannot afford to.
_WAIT, _NARROW = 2, 8
_STRAGGLERS = 4  # one tile in this many
_NO_TILES = np.zeros(0, np.int64)
_TWO, _FOUR, _LAST = np.uint64(2), np.uint64(4), np.uint64(63)


def flood(board: Planes) -> None:
    waiting: deque[list[Indices]] = deque()
    swept: set[tuple[int, int]] = set()
    listed = reached = 0

    def report() -> None:
        nonlocal listed, reached
        reached += sum(part.size for part in board.touched[listed:])
        listed = len(board.touched)
        progress.report("Opening cells", reached, board.tiles)

    while board.front or board.queue or any(waiting):
        front = np.concatenate([_NO_TILES, *board.front])
        waiting.append(board.queue)
        board.front, board.queue = [], []
        for district in crowded_regions(board, front):
            if district not in swept:
                report()
                swept.add(district)
                bulk_flood(board, *district)
        due = [front]
        while len(waiting) > (_WAIT if front.size > _NARROW else 0):
            due += waiting.popleft()
        tiles = np.concatenate(due)
        for batch in batches(board, distinct(tiles[board.is_queued[tiles]])):
            report()
            board.is_queued[batch] = False
            _flood_tiles(board, TileBatch(board, batch))


def _flood_tiles(board: Planes, patches: TileBatch) -> None:
    openable, pending = patches.openable(), patches.read(board.pending)
    passable = patches.without_borders(zeros(board, patches) & openable)
    filled, unsettled = _fill_tiles(board, pending & passable, passable, patches.height)

    gained, beside = dilate(board, filled)
    gained &= openable & ~pending
    by_tile = gained.reshape(-1, patches.height)
    woken = [patches.tiles[by_tile[:, 0] != 0] - 1, patches.tiles[by_tile[:, -1] != 0] + 1]
    woken.append(patches.tiles[unsettled])
    spills = [(patches, gained)]
    for side, cells in ((-1, beside << _LAST), (1, beside >> _LAST)):
        next_door = patches.moved(side)
        cells &= next_door.openable() & ~next_door.read(board.pending)
        woken += next_door.tiles_of(cells)
        spills.append((next_door, cells))

    enqueue_tiles(board, np.concatenate(woken))
    for target, cells in spills:
        target.add(board.pending, cells)
    if patches.tiles.size <= 8 * _NARROW:
        shoot_rays(board, patches, filled, pending)


def _fill_tiles(
    board: Planes, filled: Words, passable: Words, height: int
) -> tuple[Words, Indices]:
    """What `filled` can get to in each tile through `passable`, and the tiles that it has not finished.

    Passes over the last few tiles would be all overhead, so those are left for a later batch.
    """
    settled = np.empty_like(filled).reshape(-1, height)
    moving = np.arange(len(settled))
    while moving.size > len(settled) // _STRAGGLERS:
        grew = _grow_until_half_settle(board, filled, passable, height)
        settled[moving] = filled.reshape(-1, height)
        moving = moving[grew]
        filled, passable = (cells.reshape(-1, height)[grew].ravel() for cells in (filled, passable))
    return settled.ravel(), moving


def _grow_until_half_settle(board: Planes, filled: Words, passable: Words, height: int) -> Indices:
    """Grow `filled` in place, and return the tiles that still grew in the last pass.

    Besides single steps, a pass takes strides of 2 and 4. Longer clear runs are too rare to pay.
    """
    clear_2 = passable & passable >> ONE
    clear_4 = clear_2 & clear_2 >> _TWO
    spare = np.empty_like(filled)
    joined, climbs = passable[1:] & passable[:-1], []
    for stride in (1, 2, 4):  # `joined` is where a row and the one a stride below have a clear way
        climbs.append((filled[:-stride], filled[stride:], joined, spare[stride:]))
        joined = joined[stride:] & joined[:-stride]

    while True:
        before = filled.copy()
        beside = sideways(board, filled)
        np.left_shift(beside, ONE, out=spare)
        beside >>= ONE
        beside |= spare
        beside &= passable
        filled |= beside
        for upper, lower, clear, step in climbs:
            lower |= np.bitwise_and(upper, clear, out=step)
            upper |= np.bitwise_and(lower, clear, out=step)
        grew = np.flatnonzero((filled != before).reshape(-1, height).any(axis=1))
        if 2 * grew.size * height <= filled.size:
            return grew
        for leap, clear in ((_TWO, clear_2), (_FOUR, clear_4)):
            np.right_shift(filled, leap, out=spare)
            spare &= clear
            filled |= spare
        np.add(passable, filled, out=spare)  # which sends a carry to the right end of each run
        spare ^= passable
        spare &= passable
        filled |= spare
