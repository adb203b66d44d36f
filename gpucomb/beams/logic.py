"""Solving by bounds: the least and the most that each beam can be.

A beam is numbered 4 * emitter + way. A puzzle that the bounds alone settle has one solution.
"""

from collections.abc import Iterable, Mapping

from gpucomb import progress
from gpucomb.grid import Cell

DIRECTIONS = ("up", "down", "left", "right")
STEPS = ((-1, 0), (1, 0), (0, -1), (0, 1))

_MOST_WORK = 3_000_000  # in a search, as beams copied

Bounds = tuple[list[int], list[int]]


class Logic:
    def __init__(self, rows: int, columns: int, clues: Mapping[Cell, int]) -> None:
        self.emitters, self._energies = list(clues), list(clues.values())
        self._paths: list[list[list[tuple[int, int]]]] = []  # for each beam's cells, their rivals
        self.rivals: dict[Cell, list[tuple[int, int]]] = {}  # each beam that reaches, and how far
        for (row, column), energy in clues.items():
            for down, across in STEPS:
                beam, path = len(self._paths), []
                for distance in range(1, energy + 1):
                    cell = row + distance * down, column + distance * across
                    if cell in clues or not (0 <= cell[0] < rows and 0 <= cell[1] < columns):
                        break
                    path.append(self.rivals.setdefault(cell, []))
                    path[-1].append((beam, distance))
                self._paths.append(path)
        self._all_reached = len(self.rivals) + len(clues) == rows * columns

    def narrowed(
        self, least: list[int] | None = None, raised: list[int] | None = None
    ) -> Bounds | None:
        """None if there is no solution. `raised` collects the beams as they are forced to grow."""
        low, high = list(least or [0] * len(self._paths)), [len(path) for path in self._paths]
        possible = self._all_reached and self._narrow(low, high, range(len(self.emitters)), raised)
        return (low, high) if possible else None

    def solution(self, least: list[int] | None = None) -> list[int] | None:
        """Any one whose beams are at least this long. RuntimeError if the search is too long."""
        stack, work = list(filter(None, [self.narrowed(least)])), 0
        while stack:
            low, high = stack.pop()
            beam = next(
                (b for b, (lo, hi) in enumerate(zip(low, high, strict=True)) if lo < hi), None
            )
            if beam is None:
                return low
            if (work := work + 100 + len(low)) > _MOST_WORK:
                raise RuntimeError("this puzzle is too open to search")
            progress.report("Searching", work, _MOST_WORK)
            shorter, longer = (list(low), list(high)), (low, high)
            shorter[1][beam] = low[beam]
            longer[0][beam] += 1
            stack += [branch for branch in (shorter, longer) if self._narrow(*branch, [beam // 4])]
        return None

    def _narrow(
        self,
        low: list[int],
        high: list[int],
        emitters: Iterable[int],
        raised: list[int] | None = None,
    ) -> bool:
        todo, raised = dict.fromkeys(emitters), [] if raised is None else raised
        seen: dict[int, tuple[int, int]] = {}  # each beam's bounds when its cells were last checked
        while todo:
            emitter, _ = todo.popitem()
            beams, energy = range(4 * emitter, 4 * emitter + 4), self._energies[emitter]
            spare, slack = (
                energy - sum(low[beams.start : beams.stop]),
                sum(high[beams.start : beams.stop]) - energy,
            )
            if spare < 0 or slack < 0:
                return False
            for beam in beams:  # the four add up to the energy
                least, most = max(low[beam], high[beam] - slack), min(high[beam], low[beam] + spare)
                if least > most:
                    return False
                if least > low[beam]:
                    raised.append(beam)
                low[beam], high[beam] = least, most
            for beam in beams:
                path, bounds = self._paths[beam], (low[beam], high[beam])
                if (before := seen.get(beam)) == bounds:
                    continue
                seen[beam] = bounds
                changed = (
                    [*range(before[0], bounds[0]), *range(bounds[1], before[1])]
                    if before
                    else range(len(path))
                )
                for place in changed:
                    able = [rival for rival in path[place] if high[rival[0]] >= rival[1]]
                    if not able:
                        return False
                    if low[beam] > place:  # the cell is taken, so the others stop short
                        for other, far in able:
                            if other != beam:
                                high[other] = far - 1
                                todo[other // 4] = None
                    elif len(able) == 1 and low[able[0][0]] < able[0][1]:  # only one can cover it
                        other, far = able[0]
                        low[other] = far
                        raised.append(other)
                        todo[other // 4] = None
        return True
