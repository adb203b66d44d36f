"""Solving a Beams puzzle by narrowing the bounds on the length of each beam.

Each beam starts with a low bound of 0, and a high bound of the distance to the first obstacle or
its emitter's energy. Three rules then tighten the bounds, until none of them changes anything:

1. An emitter's four beams add up to its energy. So a beam is at least what the other three cannot
   supply, and at most what they leave.
2. If a beam surely covers a cell, every other beam stops short of that cell.
3. If only one beam can still reach a cell, it must reach it.

The rules never exclude a solution. So bounds that cross prove that there is none, and bounds that
all meet prove that there is exactly one, which is how the generator knows a puzzle to be unique.
Where they leave a choice, `Logic.solution` searches, and narrows again after each choice.

Emitters are numbered in the order of the clues, and a beam's number is 4 * emitter + direction.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping
from itertools import count, product
from typing import NamedTuple, Self

from gpucomb.grid import Cell
from gpucomb.system import progress

# A direction is an index into these two: its name, and its step in rows and columns.
DIRECTIONS = ("up", "down", "left", "right")
STEPS = ((-1, 0), (1, 0), (0, -1), (0, 1))

# A search gives up after this much work. A branch costs 1 for each beam copied, and an overhead.
_MAX_WORK = 3_000_000
_WORK_PER_BRANCH = 100

_EMITTERS_PER_REPORT = 4096

# The beams that could cover one cell, each with the length at which it gets there.
_Candidates = list[tuple[int, int]]


class Bounds(NamedTuple):
    """The least and the greatest length that each beam can have, by the beam's number."""

    low: list[int]
    high: list[int]


class Area(NamedTuple):
    """A rectangle of cells."""

    rows: range
    columns: range

    def cells(self) -> Iterator[Cell]:
        """Yield the area's cells, in reading order."""
        return product(self.rows, self.columns)


class Logic:
    """The constraints on an area of a puzzle, and a solver for them.

    `clues` gives the energy of every emitter that could send a beam into the area. No beam enters
    a cell that `is_obstacle`. A beam may leave the area, but rules 2 and 3 apply only inside it.
    """

    def __init__(
        self, area: Area, clues: Mapping[Cell, int], is_obstacle: Callable[[Cell], bool]
    ) -> None:
        self.emitters = list(clues)
        self.energies = list(clues.values())
        # For each beam, the candidates of each cell that it could cover, the nearest first.
        # A cell outside the area has none listed.
        self.paths: list[list[_Candidates]] = []
        candidates_of: dict[Cell, _Candidates] = {}
        rows, columns = area
        for done, ((row, column), energy) in enumerate(clues.items()):
            if (done + 1) % _EMITTERS_PER_REPORT == 0:
                progress.report("Reading the clues", done, len(clues))
            for down, across in STEPS:
                beam = len(self.paths)
                path = []
                for distance in range(1, energy + 1):
                    cell = row + distance * down, column + distance * across
                    if is_obstacle(cell):
                        break
                    candidates: _Candidates = []
                    if cell[0] in rows and cell[1] in columns:
                        candidates = candidates_of.setdefault(cell, candidates)
                        candidates.append((beam, distance))
                    path.append(candidates)
                self.paths.append(path)
        self._every_cell_is_reachable = all(
            cell in candidates_of or is_obstacle(cell) for cell in area.cells()
        )

    @classmethod
    def of_board(cls, rows: int, columns: int, clues: Mapping[Cell, int]) -> Self:
        """Return the constraints on a whole puzzle. `clues` gives each emitter's energy."""

        def is_obstacle(cell: Cell) -> bool:
            return cell in clues or not (0 <= cell[0] < rows and 0 <= cell[1] < columns)

        return cls(Area(range(rows), range(columns)), clues, is_obstacle)

    def narrowed(
        self, least: list[int] | None = None, raised: list[int] | None = None
    ) -> Bounds | None:
        """Narrow the bounds as far as the rules go. Return None if they show there is no solution.

        `least` gives a length that each beam must at least have. Each time that a rule raises a
        beam's low bound, the beam's number is appended to `raised`.
        """
        if not self._every_cell_is_reachable:
            return None
        low = list(least) if least else [0] * len(self.paths)
        bounds = Bounds(low, [len(path) for path in self.paths])
        narrowing = _Narrowing(self, bounds, [] if raised is None else raised)
        return bounds if narrowing.run(range(len(self.emitters))) else None

    def solution(self, least: list[int] | None = None) -> list[int] | None:
        """Return each beam's length in one solution, or None if there is no solution.

        `least` gives a length that each beam must at least have. The search is depth first, and
        raises RuntimeError if it takes too long.
        """
        start = self.narrowed(least)
        stack = [] if start is None else [start]
        work = 0
        while stack:
            bounds = stack.pop()
            beam = _first_undecided(bounds)
            if beam is None:
                return bounds.low
            work += _WORK_PER_BRANCH + len(bounds.low)
            if work > _MAX_WORK:
                raise RuntimeError("this puzzle is too open to search")
            progress.report("Searching", work, _MAX_WORK)
            # Either the beam stops at its low bound, or it goes further.
            stops = Bounds(list(bounds.low), list(bounds.high))
            stops.high[beam] = bounds.low[beam]
            goes_further = bounds
            goes_further.low[beam] += 1
            for branch in (stops, goes_further):
                if _Narrowing(self, branch, raised=[]).run([beam // 4]):
                    stack.append(branch)
        return None


class _Narrowing:
    """One run of the three rules. Each method returns False if it finds a contradiction."""

    def __init__(self, logic: Logic, bounds: Bounds, raised: list[int]) -> None:
        self._energies = logic.energies
        self._paths = logic.paths
        self._bounds = bounds  # which are narrowed in place
        self.raised = raised  # gains each beam whose low bound rises, in that order
        # The emitters with a beam that has changed. A dict serves as a stack with no duplicates.
        self._worklist: dict[int, None] = {}
        # Each beam's bounds when its cells were last checked.
        self._checked: dict[int, tuple[int, int]] = {}

    def run(self, emitters: Iterable[int]) -> bool:
        """Apply the rules to these emitters, and to all that they affect, until nothing changes."""
        low, high = self._bounds
        self._worklist = dict.fromkeys(emitters)
        steps = count(1)
        while self._worklist:
            if next(steps) % _EMITTERS_PER_REPORT == 0:
                total = len(self._energies)
                progress.report("Narrowing the bounds", total - len(self._worklist), total)
            emitter, _ = self._worklist.popitem()
            if not self._apply_energy(emitter):
                return False
            for beam in range(4 * emitter, 4 * emitter + 4):
                has_changed = self._checked.get(beam) != (low[beam], high[beam])
                if has_changed and not self._apply_coverage(beam):
                    return False
        return True

    def _apply_energy(self, emitter: int) -> bool:
        """Apply rule 1 to an emitter's four beams."""
        low, high = self._bounds
        first = 4 * emitter
        energy = self._energies[emitter]
        unspent = energy - sum(low[first : first + 4])
        excess = sum(high[first : first + 4]) - energy
        if unspent < 0 or excess < 0:
            return False
        for beam in range(first, first + 4):
            least = high[beam] - excess
            most = low[beam] + unspent
            if least > low[beam]:
                low[beam] = least
                self.raised.append(beam)
            if most < high[beam]:
                high[beam] = most
            if low[beam] > high[beam]:
                return False
        return True

    def _apply_coverage(self, beam: int) -> bool:
        """Apply rules 2 and 3 to the cells that a beam has taken or given up since last time."""
        low, high = self._bounds
        path = self._paths[beam]
        indices: Iterable[int] = range(len(path))
        if beam in self._checked:
            old_low, old_high = self._checked[beam]
            indices = [*range(old_low, low[beam]), *range(high[beam], old_high)]
        self._checked[beam] = low[beam], high[beam]

        for index in indices:
            if not path[index]:  # the cell is outside the area
                continue
            if low[beam] <= index < high[beam] and len(path[index]) > 1:
                continue  # the cell is checked when one of its beams takes it or gives it up
            able = [(other, length) for other, length in path[index] if high[other] >= length]
            if not able:
                return False
            if index < low[beam]:  # rule 2
                for other, length in able:
                    if other != beam:
                        high[other] = length - 1
                        self._worklist[other // 4] = None
            elif len(able) == 1:  # rule 3
                other, length = able[0]
                if low[other] < length:
                    low[other] = length
                    self.raised.append(other)
                    self._worklist[other // 4] = None
        return True


def _first_undecided(bounds: Bounds) -> int | None:
    for beam, (low, high) in enumerate(zip(*bounds, strict=True)):
        if low < high:
            return beam
    return None
