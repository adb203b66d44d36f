"""The flood's queue, over a stack of tiles at once. kernels/flood.cu gives the algorithm.

A stack is one flat array: tile after tile, each between the row above it and the row below it.
Those border rows are never passable, so nothing runs from one tile of the array into the next.
"""

import numpy as np

from gpucomb.compute.cpu.board import FOUR, LAST_BIT, ONE, TWO, Indices, Planes, Words
from gpucomb.compute.cpu.counts import dilate, sideways, zeros
from gpucomb.compute.cpu.flooding import scanline
from gpucomb.compute.cpu.flooding.tile_stack import TileStack
from gpucomb.compute.cpu.history import touched_tiles
from gpucomb.compute.cpu.labelling import label_region
from gpucomb.compute.cpu.tile_bits import TileBits
from gpucomb.compute.cpu.worklist import dequeue, enqueue_tiles, stacks
from gpucomb.compute.flood_plan import TASK, FloodPolicy, FloodProgress, Region, run_flood
from gpucomb.system import progress

# A round costs about as much as labelling this many tiles. benchmarks/flood_policy.py times others.
POLICY = FloodPolicy(first_rounds=2, tiles_per_round=32)

# Fewer tiles than this are flooded faster as integers than as arrays.
_MAX_TILES_ONE_BY_ONE = 12
# What scanline.py leaves takes a few rounds. More than this, and the region is labelled after all.
_ROUNDS_AFTER_SCANLINES = 12
# A stack ends when at most one tile in this many is still growing.
_STRAGGLER_RATIO = 4


def flood(board: Planes, policy: FloodPolicy | None = None) -> None:
    """Extend the pending cells through zeros, as far as they reach."""
    run_flood(_Flooder(board), board, policy or POLICY)


class _Flooder:
    """flood_plan.Flooder, on the host."""

    def __init__(self, board: Planes) -> None:
        self._board = board

    def run_rounds(self, rounds: int) -> FloodProgress | None:
        board = self._board
        for _ in range(rounds):
            if not self._run_round(Region.whole(board)):
                return None
        return FloodProgress(touched_tiles(board), touched_bounds(board)) if board.queue else None

    def fill_region(self, region: Region) -> None:
        board = self._board
        start = touched_bounds(board)
        if scanline.is_worthwhile(board, region):
            scanline.fill_most(board, region, start)
            for _ in range(_ROUNDS_AFTER_SCANLINES):
                if not self._run_round(region):
                    return
        label_region(board, region, start)

    def _run_round(self, region: Region) -> bool:
        """Flood the queued tiles of a region, and tell whether there were any."""
        board = self._board
        tiles = dequeue(board, region)
        touched = touched_tiles(board)
        for stack in stacks(board, tiles):
            progress.report(TASK, touched, board.tiles)
            if stack.size <= _MAX_TILES_ONE_BY_ONE:
                _flood_one_by_one(board, stack)
            else:
                _flood_tiles(board, TileStack(board, stack))
        return tiles.size > 0


def touched_bounds(board: Planes) -> Region:
    """Return the smallest region that holds every touched tile."""
    board.touched[:] = [np.sort(np.concatenate(board.touched))]
    strips, downs = np.divmod(board.touched[0], board.tiles_down)
    top = int(downs.min())
    left = int(strips[0])
    return Region(top, left, int(downs.max()) + 1 - top, int(strips[-1]) + 1 - left)


def _flood_one_by_one(board: Planes, tiles: Indices) -> None:
    """Flood a few tiles as `_flood_tiles` would, but with each tile as a Python integer."""
    for tile in tiles.tolist():
        strip, down = divmod(tile, board.tiles_down)
        bits = TileBits(board, strip, down)
        filled = bits.fill(bits.read(board.pending))
        touched_by_side = bits.touched_by(filled)
        for side, cells in touched_by_side.items():
            touched_by_side[side] = cells & ~bits.read(board.pending, side)
        gainers = bits.other_tiles_with(touched_by_side)
        if gainers:
            enqueue_tiles(board, np.array(gainers))
        for side, cells in touched_by_side.items():
            bits.add(board.pending, cells, side)


def _flood_tiles(board: Planes, stack: TileStack) -> None:
    """Fill some tiles, and make pending every cell that a filled cell touches.

    A tile is queued again if it gains a cell from another tile, or is left unfinished.
    """
    openable = stack.openable()
    pending = stack.read(board.pending)
    passable = stack.without_borders(zeros(board, stack) & openable)
    filled, unfinished = _fill_tiles(board, pending & passable, passable, stack.height)

    gained, beside = dilate(board, filled)
    gained &= openable & ~pending
    by_tile = gained.reshape(-1, stack.height)
    above = stack.tiles[by_tile[:, 0] != 0] - 1
    below = stack.tiles[by_tile[:, -1] != 0] + 1
    to_visit = [above, below, stack.tiles[unfinished]]
    writes = [(stack, gained)]
    for side, cells in ((-1, beside << LAST_BIT), (1, beside >> LAST_BIT)):
        neighbours = stack.beside(side)
        cells &= neighbours.openable() & ~neighbours.read(board.pending)
        to_visit += neighbours.tiles_of(cells)
        writes.append((neighbours, cells))

    enqueue_tiles(board, np.concatenate(to_visit))
    for target, cells in writes:
        target.add(board.pending, cells)


def _fill_tiles(
    board: Planes, filled: Words, passable: Words, height: int
) -> tuple[Words, Indices]:
    """Grow `filled` through `passable` in each tile.

    Returns the filled cells, and the indices of the unfinished tiles. Passes over the last few
    tiles would be all overhead, so those tiles are left for a later stack.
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
