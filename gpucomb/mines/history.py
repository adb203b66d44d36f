"""The steps that undo and redo can take. Each keeps a copy of the tiles that it would restore."""

from collections import deque
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from enum import Enum

import numpy as np

from gpucomb.compute.protocols import Backend, Board
from gpucomb.compute.tiling import TILE_ROWS
from gpucomb.compute.types import Array, Snapshot
from gpucomb.mines.params import Placement

MAX_BYTES = 128_000_000
_OVERHEAD_BYTES = 1024  # of a snapshot's two arrays, beyond their contents


class Direction(Enum):
    """Which way to go through the history."""

    UNDO = "undo"
    REDO = "redo"


@dataclass
class Step:
    """How the game stood on the other side of a step.

    Moves of one `group` in a row, such as those of a solve, make one step, with a snapshot for
    each. The snapshots are restored from last to first, so that the earliest copy of a tile wins.
    """

    snapshots: list[Snapshot]
    placement: Placement
    group: object = None

    @property
    def size(self) -> int:
        """The bytes that it holds."""
        return sum(map(_size_of, self.snapshots))

    def converted(self, convert: Callable[[Array], Array]) -> "Step":
        """A copy, with each array passed through a function. It ends its group."""
        snapshots = [
            replace(snapshot, tiles=convert(snapshot.tiles), words=convert(snapshot.words))
            for snapshot in self.snapshots
        ]
        return Step(snapshots, self.placement)


class History:
    """The steps that are done and undone, in MAX_BYTES. The next to take is the last of each."""

    def __init__(self, done: Iterable[Step] = (), undone: Iterable[Step] = ()) -> None:
        self.done = deque(done)
        self.undone = deque(undone)
        self._size = sum(step.size for step in (*self.done, *self.undone))
        # The group whose step did not fit. The rest of it is not kept, or undo would go halfway.
        self._dropped_group: object = None

    def next_step(self, direction: Direction) -> Step | None:
        """The step that undo or redo would take now."""
        steps = self.done if direction is Direction.UNDO else self.undone
        return steps[-1] if steps else None

    def record(self, before: Snapshot | None, placement: Placement, group: object) -> None:
        """Add a move that changed the board. One with no snapshot clears the history."""
        self._size -= sum(step.size for step in self.undone)
        self.undone.clear()
        if before is None or (group is not None and group is self._dropped_group):
            self.done.clear()
            self._size = 0
            self._dropped_group = group
            return
        if group is not None and self.done and self.done[-1].group is group:
            self.done[-1].snapshots.append(before)
        else:
            self.done.append(Step([before], placement, group))
        self._size += _size_of(before)
        while self._size > MAX_BYTES:
            self._size -= self.done.popleft().size
        if not self.done:
            self._dropped_group = group

    def record_step_taken(self, direction: Direction, way_back: Step) -> None:
        """Replace the step that undo or redo has just taken by the one that reverses it."""
        taken = self.done if direction is Direction.UNDO else self.undone
        opposite = self.undone if direction is Direction.UNDO else self.done
        opposite.append(way_back)
        self._size += way_back.size - taken.pop().size

    def converted(self, convert: Callable[[Array], Array]) -> "History":
        """A copy, with each array passed through a function."""
        return History(
            (step.converted(convert) for step in self.done),
            (step.converted(convert) for step in self.undone),
        )


def take_snapshot(backend: Backend, board: Board) -> Snapshot | None:
    """Copy the tiles that the move under way has touched. None if there is no room for that."""
    count = board.touched_tiles()
    height = min(TILE_ROWS, board.shape.rows)
    if 8 * count * (1 + 2 * height) > MAX_BYTES:
        return None
    try:
        tiles = backend.empty(count, np.int64)
        words = backend.empty(2 * count * height, np.uint64)
    except MemoryError:
        return None
    snapshot = Snapshot(tiles, words, count, height)
    if count:
        board.snapshot(snapshot)
    return snapshot


def _size_of(snapshot: Snapshot) -> int:
    return int(snapshot.tiles.nbytes + snapshot.words.nbytes) + _OVERHEAD_BYTES
