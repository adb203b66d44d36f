"""The two rules of deduction, for any form of bit set. kernels/clue_rules.cuh explains them.

Here, `a ^ (a & b)` stands for `a & ~b`. That keeps Python's integers from going negative, which
would make them slower.
"""

from collections.abc import Callable
from functools import cache, reduce
from itertools import product
from operator import or_
from typing import Any, NamedTuple

Bits = Any  # a set of cells: an array of rows, or an integer
Offset = tuple[int, int]  # down and across, in the kernel's axial coordinates


class BitOps(NamedTuple):
    """The operations that differ between the forms of bit set, and between the grids."""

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


def by_one_clue(ops: BitOps, possible_clues: Bits, mines: Bits, unknown: Bits) -> Bits:
    """Find the unknown cells next to a clue whose unknown neighbours are all of one kind."""
    unknown_mines = unknown & mines
    touches_both = ops.dilate(unknown_mines) & ops.dilate(unknown ^ unknown_mines)
    deciding_clues = possible_clues ^ (possible_clues & (touches_both | unknown))
    return ops.dilate(deciding_clues) & unknown


def by_two_clues(ops: BitOps, possible_clues: Bits, mines: Bits, unknown: Bits) -> Bits:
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
