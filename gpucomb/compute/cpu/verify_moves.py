"""The rules that a flood and the solver must have kept. See kernels/verify_moves.cu.

A stack of words is read along with those around it, as an array of (strip, word). Its rows are the
same stack shifted by whole strips, so a word's neighbours are beside it in the array.
"""

import numpy as np

from gpucomb.compute.cpu.board import ALL, LAST_BIT, ONE, Planes, Words
from gpucomb.compute.cpu.verify import check_words
from gpucomb.compute.tiling import STRIP_COLUMNS
from gpucomb.compute.types import Findings
from gpucomb.grid import Cell

_MARGIN = 2  # a flood's rule looks at the neighbours of neighbours


class _Surroundings:
    """A stack of words, with a margin of words above and below it, and of strips either side."""

    def __init__(self, board: Planes, stack: slice) -> None:
        self._board = board
        self._length = stack.stop - stack.start + 2 * _MARGIN
        first = stack.start - _MARGIN
        self._starts = [first + strip * board.rows for strip in range(-_MARGIN, _MARGIN + 1)]
        # A stack may run on from the bottom of one strip to the top of the next.
        rows = np.arange(first, first + self._length) % board.rows
        self._has_above = np.where(rows > 0, ALL, 0)
        self._has_below = np.where(rows < board.rows - 1, ALL, 0)
        self.on_board = np.zeros((len(self._starts), self._length), np.uint64)
        for start, words in zip(self._starts, self.on_board, strict=True):
            words[max(0, -start) : max(0, board.words - start)] = ALL
            words[max(0, board.words - board.rows - start) :] &= board.last_columns

    def read(self, plane: Words) -> Words:
        """A plane's words. Beyond its ends they are 0."""
        result = np.zeros_like(self.on_board)
        for start, words in zip(self._starts, result, strict=True):
            part = plane[max(0, start) : max(0, start + self._length)]
            words[max(0, -start) :][: part.size] = part
        return result

    def touching(self, cells: Words) -> Words:
        """The cells that have a neighbour among these. The outermost words get no true answer."""
        beside: Words = cells << ONE | cells >> ONE
        beside[1:] |= cells[:-1] >> LAST_BIT
        beside[:-1] |= cells[1:] << LAST_BIT
        from_above = cells | beside & np.uint64(self._board.slant_up)
        from_below = cells | beside & np.uint64(self._board.slant_down)
        beside[:, 1:] |= from_above[:, :-1] & self._has_above[1:]
        beside[:, :-1] |= from_below[:, 1:] & self._has_below[:-1]
        return beside & self.on_board

    @staticmethod
    def stack_of(cells: Words) -> Words:
        """Leave out the margins."""
        return cells[_MARGIN, _MARGIN:-_MARGIN]


def check_flood(board: Planes, first: Cell) -> Findings:
    """Return the cells that break the rule: only `first` and open zeros' neighbours are open."""

    def wrong_bits(stack: slice) -> Words:
        around = _Surroundings(board, stack)
        mines = around.read(board.mine)
        open_zeros = around.read(board.flag) & ~mines & ~around.touching(mines)
        expected = around.stack_of(around.touching(open_zeros))
        if stack.start <= board.word_of(first) < stack.stop:
            expected[board.word_of(first) - stack.start] |= np.uint64(1 << first[1] % STRIP_COLUMNS)
        return board.flag[stack] ^ expected

    return check_words(board.words, wrong_bits)


def check_solution(board: Planes) -> Findings:
    """Return the flags on safe cells, the open mines, and the clues with more to tell."""

    def wrong_bits(stack: slice) -> Words:
        around = _Surroundings(board, stack)
        mines = around.read(board.mine)
        hidden = ~around.read(board.flag)
        hidden_safe = hidden & ~mines & around.on_board
        tells_more = around.stack_of(around.touching(hidden & mines) ^ around.touching(hidden_safe))
        opened = board.flag[stack] & ~board.mine[stack]
        wrong: Words = board.unsure[stack] ^ opened
        wrong |= opened & tells_more
        return wrong

    return check_words(board.words, wrong_bits)
