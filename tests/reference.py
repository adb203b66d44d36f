"""The rules, one cell at a time, with nothing shared with the product."""

import copy
from functools import lru_cache

import numpy as np

HIDDEN, FLAG, UNSURE, MINE, EXPLODED, WRONG_FLAG = range(9, 15)


@lru_cache(maxsize=100_000)
def neighbours(grid, shape, row, column):
    if grid == "square":
        near = [(row + r, column + c) for r in (-1, 0, 1) for c in (-1, 0, 1) if r or c]
    else:
        slant = row - 1 if column % 2 else row + 1
        near = [(row - 1, column), (row + 1, column)]
        near += [(r, c) for r in (row, slant) for c in (column - 1, column + 1)]
    return tuple((r, c) for r, c in near if 0 <= r < shape[0] and 0 <= c < shape[1])


class Reference:
    def __init__(self, mask, grid, lives=1):
        self.shape, self.grid, self.lives = mask.shape, grid, lives
        self.mines = set(map(tuple, np.argwhere(mask).tolist()))
        self.open, self.marks = set(), {}

    def copy(self):
        other = copy.copy(self)
        other.open, other.marks = set(self.open), dict(self.marks)
        return other

    def around(self, cell):
        return neighbours(self.grid, self.shape, *cell)

    def number(self, cell):
        return len(self.mines.intersection(self.around(cell)))

    @property
    def exploded(self):
        return len(self.open & self.mines)

    @property
    def revealed(self):
        return len(self.open) - self.exploded

    @property
    def status(self):
        if self.lives is not None and self.exploded >= self.lives:
            return "lost"
        if self.revealed == self.shape[0] * self.shape[1] - len(self.mines):
            return "won"
        return "playing" if self.open else "ready"

    @property
    def over(self):
        return self.status in ("won", "lost")

    @property
    def mines_left(self):
        flags = sum(mark == FLAG for mark in self.marks.values())
        return 0 if self.status == "won" else len(self.mines) - flags - self.exploded

    def reveal(self, cells):
        before, stack = self.revealed, [] if self.over else list(cells)
        while stack:
            cell = stack.pop()
            if cell not in self.open and cell not in self.marks:
                self.open.add(cell)
                if cell not in self.mines and self.number(cell) == 0:
                    stack += self.around(cell)
        return self.revealed - before

    def chord(self, cell):
        if cell not in self.open or cell in self.mines:
            return 0
        known = sum(
            self.marks.get(near) == FLAG or (near in self.open and near in self.mines)
            for near in self.around(cell)
        )
        return self.reveal(self.around(cell)) if known == self.number(cell) else 0

    def mark(self, cell, to=None):
        if cell not in self.open and not self.over:
            to = to or {HIDDEN: FLAG, FLAG: UNSURE, UNSURE: HIDDEN}[self.marks.get(cell, HIDDEN)]
            self.marks[cell] = to
            if to == HIDDEN:
                del self.marks[cell]

    def symbols(self):
        shown, status = np.empty(self.shape, np.uint8), self.status
        for cell in np.ndindex(self.shape):
            mark, mine = self.marks.get(cell, HIDDEN), cell in self.mines
            if cell in self.open:
                shown[cell] = EXPLODED if mine else self.number(cell)
            elif status == "won":
                shown[cell] = FLAG
            elif status == "lost" and mine:
                shown[cell] = FLAG if mark == FLAG else MINE
            else:
                shown[cell] = WRONG_FLAG if status == "lost" and mark == FLAG else mark
        return shown
