"""Deduction, over a stack of solver tiles at once. See kernels/deduce.cu.

The rules run on two forms of bit set. Many solver tiles are one flat NumPy array of their rows. A
single one is a Python integer of 4,096 bits, because an operation on that costs a tenth of the
overhead of a NumPy call.
"""

from functools import cache

import numpy as np

from gpucomb.compute.cpu.board import ALL, EVEN, ODD, ONE, TWO, Indices, Planes, Words, distinct
from gpucomb.compute.cpu.clue_rules import BitOps, by_one_clue, by_two_clues
from gpucomb.compute.cpu.counts import dilate
from gpucomb.compute.cpu.solver_tiles import SolverState, SolverTileStack
from gpucomb.compute.tiling import EVEN_COLUMNS
from gpucomb.system import progress

_STACK_TILES = 256  # few enough that the temporaries stay in cache
_MOST_TILES_AS_INTEGERS = 5  # for more than this, arrays are faster
_ARRAY_STEPS = 30  # in a round; tiles that need more are queued again, to join a full stack
_STEPS_BETWEEN_CHECKS = 5  # of which tiles have finished, since dropping those copies the rest
_INTEGER_STEPS = 500  # in a round; a single tile keeps no others waiting

_INNER_COLUMNS = (ALL >> TWO) << ONE
_EVEN_CELLS = sum(EVEN_COLUMNS << (64 * row) for row in range(64))


def deduce(solver: SolverState, steps: int | None = None) -> bool:
    """Deduce until the queue is empty, or for one round of `steps`. Tell whether work remains."""
    visited = 0
    while solver.queue:
        due = distinct(np.concatenate(solver.queue))
        solver.queue.clear()
        visited += int((~solver.is_visited[due]).sum())
        solver.is_visited[due] = True
        for start in range(0, due.size, _STACK_TILES):
            progress.report("Deducing", visited, solver.board.solver_tiles)
            tiles = due[start : start + _STACK_TILES]
            unfinished = _deduce_stack(solver.board, SolverTileStack(solver, tiles), steps)
            if unfinished.size:
                solver.queue.append(tiles[unfinished])
        if steps:
            break
    return bool(solver.queue)


def _deduce_stack(board: Planes, stack: SolverTileStack, steps: int | None) -> Indices:
    """Take some steps in each solver tile, and return the indices of those with more to take."""
    mines = stack.mines()
    unknown = stack.unknown()
    # A cell on the edge has neighbours outside its solver tile, so it cannot be a clue there.
    possible_clues = stack.cells & ~mines & _INNER_COLUMNS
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
    stack.add_proved(before ^ unknown)
    return unfinished


def _step_integers(
    ops: BitOps, clue_rows: Words, mine_rows: Words, unknown_rows: Words, steps: int
) -> bool:
    """Deduce in one solver tile, and update `unknown_rows`. Tell whether there may be more."""
    possible_clues = _as_integer(clue_rows)
    mines = _as_integer(mine_rows)
    unknown = _as_integer(unknown_rows)
    for _ in range(steps):
        found = by_one_clue(ops, possible_clues, mines, unknown)
        if not found:
            found = by_two_clues(ops, possible_clues, mines, unknown)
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
            found = by_one_clue(ops, active_clues, active_mines, active_unknown)
            active_unknown ^= found
        unknown[active] = active_unknown.reshape(-1, height)
        active = active[found.reshape(-1, height).any(axis=1)]
        steps -= _STEPS_BETWEEN_CHECKS

    is_stalled = np.asarray(unknown.any(axis=1))
    is_stalled[active] = False
    stalled = np.flatnonzero(is_stalled)
    if stalled.size == 0:
        return active
    found = by_two_clues(
        ops, possible_clues[stalled].ravel(), mines[stalled].ravel(), unknown[stalled].ravel()
    ).reshape(-1, height)
    unknown[stalled] ^= found
    return np.concatenate((active, stalled[found.any(axis=1)]))


def _array_ops(board: Planes) -> BitOps:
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

    return BitOps(board.shape.grid == "hex", shift, dilate_rows, EVEN, ODD)


@cache
def _integer_ops(grid: str) -> BitOps:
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

    return BitOps(is_hex, shift, dilate_integer, even, odd)
