"""When few layouts still fit, the guess that wins the most of them, by searching every line."""

from collections.abc import Iterator
from functools import cache

import numpy as np

from gpucomb.grid import Cell
from gpucomb.solver.position import Position, Probabilities

MOST_LAYOUTS = 250
_MOST_CELLS, _MOST_STEPS = 48, 6000


class _TooLong(Exception):
    pass


def best_guess(position: Position, chances: Probabilities) -> Cell | None:
    """None if the search would take too long."""
    doubtful = (chances.of_mine > 0) & (chances.of_mine < 1)
    cells = [(row, column) for row, column in np.argwhere(doubtful).tolist()]
    if len(cells) > _MOST_CELLS:
        return None
    bits, steps = {cell: 1 << number for number, cell in enumerate(cells)}, 0

    def step() -> None:
        nonlocal steps
        if (steps := steps + 1) > _MOST_STEPS:
            raise _TooLong

    known = (position.shown > 8) & ~doubtful & (chances.of_mine != 0)
    sums = [
        (sum(map(bits.__getitem__, c.cells)), c.mines)
        for c in position.clues(position.is_clue, doubtful, known)
    ]
    sums.append((sum(bits.values()), round(float(chances.of_mine[doubtful].sum()))))

    def layouts(mines: int, at: int) -> Iterator[int]:
        step()
        if at == len(cells):
            yield mines
            return
        for choice in (mines, mines | 1 << at):
            owed = (
                (need - (choice & part).bit_count(), part) for part, need in sums if part >> at & 1
            )
            if all(0 <= count <= (part >> at + 1).bit_count() for count, part in owed):
                yield from layouts(choice, at + 1)

    try:
        fitting = list(layouts(0, 0))
        # For each cell, the sets of layouts in which it is safe: one for each number it may show.
        outcomes = []
        for cell in cells:
            near = sum(bits.get(other, 0) for other in position.shape.neighbours(*cell))
            by_number = [0] * 9
            for number, mines in enumerate(fitting):
                by_number[(mines & near).bit_count()] |= (not mines & bits[cell]) << number
            outcomes.append((sum(by_number), [part for part in by_number if part], cell))

        @cache
        def search(left: int) -> tuple[int, Cell | None]:
            """How many of these layouts the best play wins, and its first guess."""
            size = left.bit_count()
            if size <= 1:
                return size, None
            step()
            best: tuple[int, Cell | None] = 0, None
            for safe, parts, cell in sorted(outcomes, key=lambda o: -(o[0] & left).bit_count()):
                survivors = (safe & left).bit_count()
                if survivors <= best[0]:
                    break
                split = [part & left for part in parts if part & left]
                if split != [left]:
                    wins = sum(search(part)[0] for part in split)
                    best = (wins, cell) if wins > best[0] else best
                    if survivors == size:  # a safe cell that tells something costs nothing
                        break
            return best

        return search((1 << len(fitting)) - 1)[1]
    except _TooLong:
        return None
