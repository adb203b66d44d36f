"""Deduction, over a batch of panes at once. kernels/deduce.cu explains the two rules.

The rules are written once, for two kinds of bit set. Many panes are one flat array of their rows.
A lone pane is a Python integer, whose operations cost a tenth of NumPy's overhead.
"""

from collections.abc import Callable
from functools import cache, reduce
from itertools import product
from operator import or_
from typing import Any, NamedTuple

import numpy as np

from gpucomb import progress
from gpucomb.compute.cpu.board import ALL, ONE, Indices, Planes, Words, distinct
from gpucomb.compute.cpu.counts import dilate
from gpucomb.compute.cpu.solver_tiles import SolverState, SolverTileBatch
from gpucomb.compute.tiling import EVEN_COLUMNS

Bits = Any
Offset = tuple[int, int]  # down and across, as in the kernel

_BATCH_PANES, _FEW_PANES = 256, 5
_STEPS, _STEPS_UNWATCHED, _LONE_STEPS = 30, 5, 500
_INNER = ALL >> np.uint64(2) << ONE
_EVEN_CELLS = sum(EVEN_COLUMNS << 64 * row for row in range(64))


class _Kind(NamedTuple):
    """What differs between the two kinds of bit set."""

    hex: bool
    slid: Callable[[Bits, int, int], Bits]  # brings each cell the bit so many rows and columns on
    dilate: Callable[[Bits], Bits]
    even: Bits
    odd: Bits

    def look(self, cells: Bits, down: int, across: int) -> Bits:
        if not self.hex or across % 2 == 0:
            return self.slid(cells, down - self.hex * across // 2, across)
        from_even = self.slid(cells, down - across // 2, across)
        return from_even & self.even | self.slid(from_even, -1, 0) & self.odd


def deduce(panes: SolverState, steps: int | None = None) -> bool:
    seen = 0
    while panes.queue:
        due = distinct(np.concatenate(panes.queue))
        panes.queue.clear()
        seen += int((~panes.seen[due]).sum())
        panes.seen[due] = True
        for start in range(0, due.size, _BATCH_PANES):
            progress.report("Deducing", seen, panes.board.solver_tiles)
            numbers = due[start : start + _BATCH_PANES]
            busy = _deduce_batch(panes.board, SolverTileBatch(panes, numbers), steps)
            if busy.size:
                panes.queue.append(numbers[busy])
        if steps:
            break
    return bool(panes.queue)


def _deduce_batch(board: Planes, batch: SolverTileBatch, steps: int | None) -> Indices:
    """Take some steps in each pane, and return those that have more to take."""
    mines, unknown = batch.mines(), batch.unknown()
    may_tell = batch.cells & ~mines & _INNER
    may_tell[:, :: may_tell.shape[1] - 1] = 0
    before = unknown.copy()
    if len(mines) > _FEW_PANES:
        busy = _step_together(board, may_tell, mines, unknown, steps or _STEPS)
    else:
        kind, rows = _integers(board.shape.grid), zip(may_tell, mines, unknown, strict=True)
        busy = np.flatnonzero([_step_alone(kind, *row, steps or _LONE_STEPS) for row in rows])
    batch.add(before ^ unknown)
    return busy


def _step_alone(kind: _Kind, may_tell_: Words, mines_: Words, unknown_: Words, steps: int) -> bool:
    may_tell, mines, unknown = (
        int.from_bytes(rows.astype("<u8").tobytes(), "little")
        for rows in (may_tell_, mines_, unknown_)
    )
    for _ in range(steps):
        state = kind, may_tell, mines, unknown
        found = _by_one_clue(*state) or _by_two_clues(*state)
        unknown ^= found
        if not found:
            break
    unknown_[:] = np.frombuffer(unknown.to_bytes(unknown_.nbytes, "little"), "<u8")
    return bool(found)


def _step_together(
    board: Planes, may_tell: Words, mines: Words, unknown: Words, steps: int
) -> Indices:
    """The costlier rule is for the panes that have gone quiet, and is applied once."""
    kind, height = _arrays(board), unknown.shape[1]
    busy, is_quiet = np.arange(len(unknown)), np.ones(len(unknown), bool)
    while steps > 0 and busy.size:
        fixed, cells = (may_tell[busy].ravel(), mines[busy].ravel()), unknown[busy].ravel()
        for _ in range(min(steps, _STEPS_UNWATCHED)):
            found = _by_one_clue(kind, *fixed, cells)
            cells ^= found
        unknown[busy] = cells.reshape(-1, height)
        busy, steps = busy[found.reshape(-1, height).any(axis=1)], steps - _STEPS_UNWATCHED
    is_quiet[busy] = False
    quiet = np.flatnonzero(is_quiet & unknown.any(axis=1))
    if quiet.size:
        found = _by_two_clues(kind, *(cells[quiet].ravel() for cells in (may_tell, mines, unknown)))
        unknown[quiet] ^= found.reshape(-1, height)
        busy = np.concatenate((busy, quiet[found.reshape(-1, height).any(axis=1)]))
    return busy


def _by_one_clue(kind: _Kind, may_tell: Bits, mines: Bits, unknown: Bits) -> Bits:
    hidden_mines = unknown & mines
    mixed = kind.dilate(hidden_mines) & kind.dilate(unknown ^ hidden_mines)
    return kind.dilate(may_tell ^ may_tell & (mixed | unknown)) & unknown


def _by_two_clues(kind: _Kind, may_tell: Bits, mines: Bits, unknown: Bits) -> Bits:
    clues, hidden_mines = may_tell ^ may_tell & unknown, unknown & mines
    safe, (ways, unshared) = unknown ^ hidden_mines, _ways(kind.hex)
    near = [{way: kind.look(cells, *way) for way in ways} for cells in (safe, hidden_mines)]
    deciders = dict.fromkeys(ways, clues ^ clues)  # the clues that decide their neighbour that way

    def lacking(kind_of_cell: int, other: Offset) -> Bits:
        some = reduce(or_, (near[kind_of_cell][way] for way in unshared[other]))
        return clues ^ clues & some

    for there in unshared:
        back = -there[0], -there[1]
        if there > back:
            firsts = lacking(0, there) & kind.look(lacking(1, back), *there)
            firsts |= lacking(1, there) & kind.look(lacking(0, back), *there)
            for other, pairs in ((there, firsts), (back, kind.look(firsts, *back))):
                for way in unshared[other]:
                    deciders[way] = deciders[way] | pairs  # not in place: they start as one
    return reduce(or_, (kind.look(deciders[way], -way[0], -way[1]) for way in ways)) & unknown


@cache
def _ways(is_hex: bool) -> tuple[list[Offset], dict[Offset, list[Offset]]]:
    """To a cell's neighbours; and to each cell that fractions some, with the ways to the others."""
    near = [(a, b) for a, b in product((-1, 0, 1), repeat=2) if not (is_hex and a * b < 0)]
    others = sorted({(a + c, b + d) for (a, b), (c, d) in product(near, near)} - {(0, 0)})
    ways = [way for way in near if way != (0, 0)]
    return ways, {
        (a, b): [(c, d) for c, d in ways if (c - a, d - b) not in near] for a, b in others
    }


def _arrays(board: Planes) -> _Kind:
    def slid(cells: Words, down: int, across: int) -> Words:
        if across:
            cells = cells >> np.uint64(across) if across > 0 else cells << np.uint64(-across)
        # What wraps around is a pane's edge, or lands on one.
        return np.concatenate((cells[down:], cells[:down])) if down else cells

    even = np.uint64(EVEN_COLUMNS)
    return _Kind(
        board.shape.grid == "hex", slid, lambda cells: dilate(board, cells)[0], even, ~even
    )


@cache
def _integers(grid: str) -> _Kind:
    even, odd = _EVEN_CELLS, _EVEN_CELLS << 1

    def slid(cells: int, down: int, across: int) -> int:
        bits = 64 * down + across
        return cells >> bits if bits >= 0 else cells << -bits

    def dilate(cells: int) -> int:
        lower, higher = cells << 64, cells >> 64
        column = cells | lower | higher
        beside = cells | lower & even | higher & odd if grid == "hex" else column
        return column | beside << 1 | beside >> 1

    return _Kind(grid == "hex", slid, dilate, even, odd)
