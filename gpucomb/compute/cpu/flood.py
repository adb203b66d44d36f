"""The flood, over a batch of tiles at once. kernels/flood.cu gives the algorithm.

A batch is one flat array: tile after tile, each between the row above it and the row below it.
Those border rows are never passable, so nothing runs from one tile of the array into the next.
"""

from collections import deque

import numpy as np

from gpucomb import progress
from gpucomb.compute.cpu.batching.bulk_flood import bulk_flood, crowded_regions
from gpucomb.compute.cpu.batching.tile_batch import TileBatch
from gpucomb.compute.cpu.board import FOUR, LAST_BIT, ONE, TWO, Indices, Planes, Words, distinct
from gpucomb.compute.cpu.counts import dilate, sideways, zeros
from gpucomb.compute.cpu.rays import follow_straight_runs
from gpucomb.compute.cpu.worklist import batches, enqueue_tiles

# A tile that is queued again waits for this many rounds, so that one visit serves all that its
# neighbours send back.
_REVISIT_DELAY = 2
# A wavefront of this many tiles or fewer has too little else to do, so its revisits do not wait.
_NARROW_WAVEFRONT = 8
# A batch of more tiles than this has enough to do without straight runs.
_MOST_TILES_FOR_RUNS = 64
# A batch ends when at most one tile in this many is still growing.
_STRAGGLER_RATIO = 4

_NO_TILES = np.zeros(0, np.int64)


def flood(board: Planes) -> None:
    """Extend the pending cells through zeros, as far as they reach."""
    delayed: deque[list[Indices]] = deque()  # the revisits of each of the last few rounds
    flooded_regions: set[tuple[int, int]] = set()
    counted_parts = 0  # of board.touched
    touched = 0

    def report() -> None:
        nonlocal counted_parts, touched
        touched += sum(part.size for part in board.touched[counted_parts:])
        counted_parts = len(board.touched)
        progress.report("Opening cells", touched, board.tiles)

    while board.wavefront or board.revisits or any(delayed):
        wavefront = np.concatenate([_NO_TILES, *board.wavefront])
        delayed.append(board.revisits)
        board.wavefront = []
        board.revisits = []
        for region in crowded_regions(board, wavefront):
            if region not in flooded_regions:
                report()
                flooded_regions.add(region)
                bulk_flood(board, *region)
        due = [wavefront]
        delay = _REVISIT_DELAY if wavefront.size > _NARROW_WAVEFRONT else 0
        while len(delayed) > delay:
            due += delayed.popleft()
        tiles = np.concatenate(due)
        for batch in batches(board, distinct(tiles[board.is_queued[tiles]])):
            report()
            board.is_queued[batch] = False
            _flood_tiles(board, TileBatch(board, batch))


def _flood_tiles(board: Planes, batch: TileBatch) -> None:
    """Fill some tiles, make pending all that the filled cells touch, and queue what gains."""
    openable = batch.openable()
    pending = batch.read(board.pending)
    passable = batch.without_borders(zeros(board, batch) & openable)
    filled, unfinished = _fill_tiles(board, pending & passable, passable, batch.height)

    gained, beside = dilate(board, filled)
    gained &= openable & ~pending
    by_tile = gained.reshape(-1, batch.height)
    above = batch.tiles[by_tile[:, 0] != 0] - 1
    below = batch.tiles[by_tile[:, -1] != 0] + 1
    to_visit = [above, below, batch.tiles[unfinished]]
    writes = [(batch, gained)]
    for side, cells in ((-1, beside << LAST_BIT), (1, beside >> LAST_BIT)):
        neighbours = batch.beside(side)
        cells &= neighbours.openable() & ~neighbours.read(board.pending)
        to_visit += neighbours.tiles_of(cells)
        writes.append((neighbours, cells))

    enqueue_tiles(board, np.concatenate(to_visit))
    for target, cells in writes:
        target.add(board.pending, cells)
    if batch.tiles.size <= _MOST_TILES_FOR_RUNS:
        follow_straight_runs(board, batch, filled, pending)


def _fill_tiles(
    board: Planes, filled: Words, passable: Words, height: int
) -> tuple[Words, Indices]:
    """Grow `filled` through `passable` in each tile. Return it, and the unfinished tiles.

    Passes over the last few tiles would be all overhead, so those are left for a later batch.
    """
    result = np.empty_like(filled).reshape(-1, height)
    growing = np.arange(len(result))
    while growing.size > len(result) // _STRAGGLER_RATIO:
        grew = _grow_until_half_finish(board, filled, passable, height)
        result[growing] = filled.reshape(-1, height)
        growing = growing[grew]
        filled = filled.reshape(-1, height)[grew].ravel()
        passable = passable.reshape(-1, height)[grew].ravel()
    return result.ravel(), growing


def _grow_until_half_finish(board: Planes, filled: Words, passable: Words, height: int) -> Indices:
    """Grow `filled` in place, and return the tiles that still grew in the last pass.

    Besides single steps, a pass takes strides of 2 and 4. Longer clear runs are too rare to pay.
    """
    clear_2 = passable & (passable >> ONE)
    clear_4 = clear_2 & (clear_2 >> TWO)
    scratch = np.empty_like(filled)
    # `connected` is where all is passable from a row to the one that lies a stride below it.
    connected = passable[1:] & passable[:-1]
    vertical_steps = []
    for stride in (1, 2, 4):
        vertical_steps.append((filled[:-stride], filled[stride:], connected, scratch[stride:]))
        connected = connected[stride:] & connected[:-stride]

    while True:
        before = filled.copy()
        beside = sideways(board, filled)
        np.left_shift(beside, ONE, out=scratch)
        beside >>= ONE
        beside |= scratch
        beside &= passable
        filled |= beside
        for upper, lower, clear, out in vertical_steps:
            lower |= np.bitwise_and(upper, clear, out=out)
            upper |= np.bitwise_and(lower, clear, out=out)
        grew = np.flatnonzero((filled != before).reshape(-1, height).any(axis=1))
        if 2 * grew.size * height <= filled.size:
            return grew
        for shift, clear in ((TWO, clear_2), (FOUR, clear_4)):
            np.right_shift(filled, shift, out=scratch)
            scratch &= clear
            filled |= scratch
        np.add(passable, filled, out=scratch)  # which sends a carry to the right end of each run
        scratch ^= passable
        scratch &= passable
        filled |= scratch
