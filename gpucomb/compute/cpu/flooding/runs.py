"""The connected components of a bit set, found through its runs.

Cells are taken two rows at a time. Both cells of a column of such a *pair* touch each other, on
either grid, so a stretch of columns in which each touches the last is connected. That is a *run*.
There are ten or twenty cells to a run, and the runs are the nodes of the graph that is labelled.

Runs are numbered in reading order. So the run of any cell is the number of runs that start at or
before it, less one: a running total for the words before, and a bit count within its own.
"""

import numpy as np
from numpy.typing import NDArray

from gpucomb.compute.cpu.board import EVEN, LAST_BIT, ODD, ONE, Indices, Words
from gpucomb.compute.cpu.flooding.union_find import components


class Components:
    """Labels an array of (row, strip). It must have an even number of rows, and an empty border.

    The border is the first and the last strip. It keeps the rows apart when the array is treated
    as one long string of bits, in which a *position* is 64 * word + bit.
    """

    def __init__(self, grid: str, cells: Words) -> None:
        self._shape = cells.shape
        self._strips = cells.shape[1]
        self._upper = upper = cells[0::2].ravel()
        self._lower = lower = cells[1::2].ravel()
        occupied = upper | lower
        # The columns that touch the one to their left, and so carry on its run.
        if grid == "square":
            self._joined = occupied & shift_right(occupied)
        else:
            upper_before = shift_right(upper)
            lower_before = shift_right(lower)
            self._joined = upper & (upper_before | lower_before & EVEN)
            self._joined |= lower & (lower_before | upper_before & ODD)
        self._starts = occupied ^ self._joined
        runs_in_word = np.bitwise_count(self._starts)
        runs_so_far = runs_in_word.cumsum(dtype=np.int64)
        self._last_run_before = runs_so_far - runs_in_word - 1
        self._of_run, self.count = components(int(runs_so_far[-1]), *self._edges(grid))

    def at(self, rows: Indices, columns: Indices) -> Indices:
        """Return the component of each of these cells, which must be set."""
        return self._of_run.take(self._run_at((rows >> 1) * (64 * self._strips) + columns))

    def holding(self, cells: Words) -> Indices:
        """Return the components that hold any of these set cells. A component may repeat."""
        positions = sparse_bit_positions((cells[0::2] | cells[1::2]).ravel())
        return self._of_run.take(self._run_at(positions))

    def cells_of(self, is_chosen: NDArray[np.bool_]) -> Words:
        """Return the cells of the chosen components, in the shape of the labelled array."""
        if not is_chosen.any():
            return np.zeros(self._shape, np.uint64)
        run_is_chosen = is_chosen.take(self._of_run)
        chosen = self._starts_of(run_is_chosen)
        # Adding 1 just after a chosen start sends a carry to the end of its run. A run that comes
        # in from the word before gets that 1 at bit 0.
        carries = chosen << ONE
        carries |= run_is_chosen.take(self._last_run_before)
        carries &= self._joined
        chosen |= ((self._joined + carries) ^ self._joined) & self._joined

        cells = np.empty(self._shape, np.uint64)
        cells[0::2] = (chosen & self._upper).reshape(-1, self._strips)
        cells[1::2] = (chosen & self._lower).reshape(-1, self._strips)
        return cells

    def sizes(self, counted: Words) -> Indices:
        """Return how many `counted` cells each component holds. Those cells must all be set."""
        words, bits = np.divmod(bit_positions(self._starts), 64)
        below_start = (ONE << bits.view(np.uint64)) - ONE
        before_run = np.zeros(words.size + 1, np.int64)  # the last entry is the total
        for half in (counted[0::2].ravel(), counted[1::2].ravel()):
            in_word = np.bitwise_count(half)
            so_far = in_word.cumsum(dtype=np.int64)
            before_run[:-1] += (so_far - in_word).take(words)
            before_run[:-1] += np.bitwise_count(half.take(words) & below_start)
            before_run[-1] += so_far[-1]
        return np.bincount(self._of_run, np.diff(before_run), self.count).astype(np.int64)

    def _starts_of(self, run_is_chosen: NDArray[np.bool_]) -> Words:
        """The starts of the chosen runs. Only words that hold both kinds need to be unpacked."""
        first_runs = self._last_run_before + 1
        starts: Words = self._starts * run_is_chosen.take(first_runs, mode="clip")
        changes = np.flatnonzero(run_is_chosen[1:] != run_is_chosen[:-1])
        is_mixed = np.zeros(starts.size, bool)
        is_mixed[first_runs.searchsorted(changes, "right") - 1] = True

        mixed = np.flatnonzero(is_mixed)
        mixed_starts = self._starts.take(mixed)
        runs_in_word = np.bitwise_count(mixed_starts)
        skipped = first_runs.take(mixed) - (runs_in_word.cumsum(dtype=np.int64) - runs_in_word)
        runs = skipped.repeat(runs_in_word)
        runs += np.arange(runs.size)
        bits = _unpacked(mixed_starts)
        bits[np.flatnonzero(bits)] = run_is_chosen.take(runs)
        starts[mixed] = np.packbits(bits, bitorder="little").view("<u8")
        return starts

    def _run_at(self, positions: Indices) -> Indices:
        words = positions >> 6
        later_bits = (~positions & 63).view(np.uint64)
        runs: Indices = self._last_run_before.take(words)
        runs += np.bitwise_count(self._starts.take(words) << later_bits)
        return runs

    def _edges(self, grid: str) -> tuple[Indices, Indices]:
        """The runs that touch across the line between one pair of rows and the next."""
        above = self._lower[: -self._strips]
        below = self._upper[self._strips :]
        both = above & below
        straight = bit_positions(both & ~shift_right(both))  # one for each stretch of them

        # A diagonal counts only where neither of its cells has a straight neighbour to go through.
        only_above = above ^ both
        only_below = below ^ both
        if grid == "hex":
            only_above &= EVEN
        down_right = sparse_bit_positions(only_above & shift_left(only_below))
        down_left = sparse_bit_positions(only_above & shift_right(only_below))

        from_above = np.concatenate((straight, down_right, down_left))
        to_below = np.concatenate((straight, down_right + 1, down_left - 1))
        to_below += 64 * self._strips
        return self._run_at(from_above), self._run_at(to_below)


def shift_right(words: Words) -> Words:
    """Move every cell of a flat array one column to the right, which is one bit up."""
    moved: Words = words << ONE
    moved[1:] |= words[:-1] >> LAST_BIT
    return moved


def shift_left(words: Words) -> Words:
    """Move every cell of a flat array one column to the left."""
    moved: Words = words >> ONE
    moved[:-1] |= words[1:] << LAST_BIT
    return moved


def bit_positions(words: Words) -> Indices:
    """The positions of the set bits of a flat array, in order."""
    return np.flatnonzero(_unpacked(words))


def sparse_bit_positions(words: Words) -> Indices:
    """Return the positions of the set bits. This beats `bit_positions` where most words are 0."""
    nonzero = np.flatnonzero(words != 0)
    positions = bit_positions(words.take(nonzero))
    return nonzero.take(positions >> 6) << 6 | positions & 63


def _unpacked(words: Words) -> NDArray[np.bool_]:
    in_bytes = words.astype("<u8", copy=False).view(np.uint8)
    return np.unpackbits(in_bytes, bitorder="little").view(bool)
