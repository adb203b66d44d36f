"""Deduction, over a batch of solver tiles at once. kernels/deduce.cu explains the two rules.

The rules are written once, for two forms of bit set. Many solver tiles are one flat NumPy array of
their rows. A single one is a Python integer of 4,096 bits, because an operation on that costs a
tenth of the overhead of a NumPy call.

Here, `a ^ (a & b)` stands for `a & ~b`. That keeps Python's integers from going negative, which
would make them slower.
"""

from collections.abc import Callable
from functools import cache, reduce
from itertools import product
from operator import or_
from typing import Any, NamedTuple

import numpy as np

from gpucomb import progress
from gpucomb.compute.cpu.board import ALL, EVEN, ODD, ONE, TWO, Indices, Planes, Words, distinct
from gpucomb.compute.cpu.counts import dilate
from gpucomb.compute.cpu.solver_tiles import SolverState, SolverTileBatch
from gpucomb.compute.tiling import EVEN_COLUMNS

Bits = Any  # a set of cells: an array of rows, or an integer
Offset = tuple[int, int]  # down and across, in the kernel's axial coordinates

_BATCH_TILES = 256  # few enough that the temporaries stay in cache
_MOST_TILES_AS_INTEGERS = 5  # for more than this, arrays are faster
_ARRAY_STEPS = 30  # in a round; tiles that need more are queued again, to join a full batch
_STEPS_BETWEEN_CHECKS = 5  # of which tiles have finished, since dropping those copies the rest
_INTEGER_STEPS = 500  # in a round; a single tile keeps no others waiting

_INNER_COLUMNS = (ALL >> TWO) << ONE
_EVEN_CELLS = sum(EVEN_COLUMNS << (64 * row) for row in range(64))


class _BitOps(NamedTuple):
    """The operations that differ between the two forms of bit set, and between the grids."""

    is_hex: bool
    shift: Callable[[Bits, int, int], Bits]  # like `shifted`, but by plain rows and columns
    dilate: Callable[[Bits], Bits]
    even: Bits  # the cells of the even columns
    odd: Bits

    def shifted(self, cells: Bits, down: int, across: int) -> Bits:
        """Give each cell the bit of the cell at this offset from it."""
        if not self.is_hex:
            return self.shift(cells, down, across)
        for_even = self.shift(cells, down - across // 2, across)
        if across % 2 == 0:
            return for_even
        return (for_even & self.even) | (self.shift(for_even, -1, 0) & self.odd)


def deduce(solver: SolverState, steps: int | None = None) -> bool:
    """Deduce until the queue is empty, or for one round of `steps`. Tell whether work remains."""
    visited = 0
    while solver.queue:
        due = distinct(np.concatenate(solver.queue))
        solver.queue.clear()
        visited += int((~solver.is_visited[due]).sum())
        solver.is_visited[due] = True
        for start in range(0, due.size, _BATCH_TILES):
            progress.report("Deducing", visited, solver.board.solver_tiles)
            tiles = due[start : start + _BATCH_TILES]
            unfinished = _deduce_batch(solver.board, SolverTileBatch(solver, tiles), steps)
            if unfinished.size:
                solver.queue.append(tiles[unfinished])
        if steps:
            break
    return bool(solver.queue)


def _deduce_batch(board: Planes, batch: SolverTileBatch, steps: int | None) -> Indices:
    """Take some steps in each solver tile, and return the indices of those with more to take."""
    mines = batch.mines()
    unknown = batch.unknown()
    # A cell on the edge has neighbours outside its solver tile, so it cannot be a clue there.
    possible_clues = batch.cells & ~mines & _INNER_COLUMNS
    possible_clues[:, 0] = 0
    possible_clues[:, -1] = 0
    before = unknown.copy()
    if len(mines) > _MOST_TILES_AS_INTEGERS:
        unfinished = _step_arrays(board, possible_clues, mines, unknown, steps or _ARRAY_STEPS)
    else:
        ops = _integer_ops(board.shape.grid)
        tiles = zip(possible_clues, mines, unknown, strict=True)
        has_more = [_step_integers(ops, *tile, steps or _INTEGER_STEPS) for tile in tiles]
        unfinished = np.flatnonzero(has_more)
    batch.add_proved(before ^ unknown)
    return unfinished


def _step_integers(
    ops: _BitOps, clue_rows: Words, mine_rows: Words, unknown_rows: Words, steps: int
) -> bool:
    """Deduce in one solver tile, and update `unknown_rows`. Tell whether there may be more."""
    possible_clues = _as_integer(clue_rows)
    mines = _as_integer(mine_rows)
    unknown = _as_integer(unknown_rows)
    for _ in range(steps):
        found = _by_one_clue(ops, possible_clues, mines, unknown)
        if not found:
            found = _by_two_clues(ops, possible_clues, mines, unknown)
        if not found:
            break
        unknown ^= found
    unknown_rows[:] = np.frombuffer(unknown.to_bytes(unknown_rows.nbytes, "little"), "<u8")
    return bool(found)


def _as_integer(rows: Words) -> int:
    return int.from_bytes(rows.astype("<u8").tobytes(), "little")


def _step_arrays(
    board: Planes, possible_clues: Words, mines: Words, unknown: Words, steps: int
) -> Indices:
    """Deduce in many solver tiles, and update `unknown`. Return those that may have more.

    The rule of two clues costs far more, so it is applied once, and only where the other stalled.
    """
    ops = _array_ops(board)
    height = unknown.shape[1]
    active = np.arange(len(unknown))
    while steps > 0 and active.size:
        active_clues = possible_clues[active].ravel()
        active_mines = mines[active].ravel()
        active_unknown = unknown[active].ravel()
        for _ in range(min(steps, _STEPS_BETWEEN_CHECKS)):
            found = _by_one_clue(ops, active_clues, active_mines, active_unknown)
            active_unknown ^= found
        unknown[active] = active_unknown.reshape(-1, height)
        active = active[found.reshape(-1, height).any(axis=1)]
        steps -= _STEPS_BETWEEN_CHECKS

    is_stalled = np.asarray(unknown.any(axis=1))
    is_stalled[active] = False
    stalled = np.flatnonzero(is_stalled)
    if stalled.size == 0:
        return active
    found = _by_two_clues(
        ops, possible_clues[stalled].ravel(), mines[stalled].ravel(), unknown[stalled].ravel()
    ).reshape(-1, height)
    unknown[stalled] ^= found
    return np.concatenate((active, stalled[found.any(axis=1)]))


def _by_one_clue(ops: _BitOps, possible_clues: Bits, mines: Bits, unknown: Bits) -> Bits:
    """Find the unknown cells next to a clue whose unknown neighbours are all of one kind."""
    unknown_mines = unknown & mines
    touches_both = ops.dilate(unknown_mines) & ops.dilate(unknown ^ unknown_mines)
    deciding_clues = possible_clues ^ (possible_clues & (touches_both | unknown))
    return ops.dilate(deciding_clues) & unknown


def _by_two_clues(ops: _BitOps, possible_clues: Bits, mines: Bits, unknown: Bits) -> Bits:
    """Find the unknown cells that a pair of clues decides."""
    clues = possible_clues ^ (possible_clues & unknown)
    unknown_mines = unknown & mines
    unknown_safe = unknown ^ unknown_mines
    neighbours, unshared = _offsets(ops.is_hex)
    # For each offset to a neighbour: the cells whose neighbour there is of that kind.
    safe_at = {offset: ops.shifted(unknown_safe, *offset) for offset in neighbours}
    mine_at = {offset: ops.shifted(unknown_mines, *offset) for offset in neighbours}
    # For each offset to a neighbour: the clues that decide their neighbour there. None do yet.
    deciding = dict.fromkeys(neighbours, clues ^ clues)

    def clues_without(kind_at: dict[Offset, Bits], other: Offset) -> Bits:
        """Find the clues with no cell of a kind among the neighbours not shared with `other`."""
        have_one = reduce(or_, (kind_at[offset] for offset in unshared[other]))
        return clues ^ (clues & have_one)

    for there in unshared:
        back = (-there[0], -there[1])
        if there < back:  # take each pair of opposite offsets once
            continue
        firsts = clues_without(safe_at, there) & ops.shifted(clues_without(mine_at, back), *there)
        firsts |= clues_without(mine_at, there) & ops.shifted(clues_without(safe_at, back), *there)
        seconds = ops.shifted(firsts, *back)
        # Not in place, because the entries all start as the same array.
        for offset in unshared[there]:
            deciding[offset] = deciding[offset] | firsts
        for offset in unshared[back]:
            deciding[offset] = deciding[offset] | seconds

    decided = (ops.shifted(deciding[down, across], -down, -across) for down, across in neighbours)
    return reduce(or_, decided) & unknown


@cache
def _offsets(is_hex: bool) -> tuple[list[Offset], dict[Offset, list[Offset]]]:
    """List the offsets to a cell's neighbours, and tabulate those that other cells do not share.

    The table's keys are the offsets to every cell that is at most two steps away.
    """
    near = list(product((-1, 0, 1), (-1, 0, 1)))
    if is_hex:
        near = [(down, across) for down, across in near if down * across >= 0]
    neighbours = [offset for offset in near if offset != (0, 0)]
    two_steps = {(a[0] + b[0], a[1] + b[1]) for a, b in product(near, near)}
    unshared = {}
    for other in sorted(two_steps - {(0, 0)}):
        near_other = {(other[0] + down, other[1] + across) for down, across in near}
        unshared[other] = [offset for offset in neighbours if offset not in near_other]
    return neighbours, unshared


def _array_ops(board: Planes) -> _BitOps:
    """Return the operations on many solver tiles, as one flat array of their rows."""

    def shift(cells: Words, down: int, across: int) -> Words:
        if across > 0:
            cells = cells >> np.uint64(across)
        elif across < 0:
            cells = cells << np.uint64(-across)
        # Rows that pass from one tile to the next do no harm: each is an edge, or lands on one.
        return np.concatenate((cells[down:], cells[:down])) if down else cells

    def dilate_rows(cells: Words) -> Words:
        return dilate(board, cells)[0]

    return _BitOps(board.shape.grid == "hex", shift, dilate_rows, EVEN, ODD)


@cache
def _integer_ops(grid: str) -> _BitOps:
    """Return the operations on one solver tile, as an integer with bit 64 * row + column."""
    is_hex = grid == "hex"
    even = _EVEN_CELLS
    odd = _EVEN_CELLS << 1

    def shift(cells: int, down: int, across: int) -> int:
        bits = 64 * down + across
        return cells >> bits if bits >= 0 else cells << -bits

    def dilate_integer(cells: int) -> int:
        below = cells << 64
        above = cells >> 64
        vertical = cells | below | above
        beside = cells | (below & even) | (above & odd) if is_hex else vertical
        return vertical | (beside << 1) | (beside >> 1)

    return _BitOps(is_hex, shift, dilate_integer, even, odd)
