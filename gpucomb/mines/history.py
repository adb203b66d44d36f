"""The steps that undo and redo can take. Each keeps a copy of the tiles that it would restore."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from enum import Enum
from typing import NamedTuple

import numpy as np

from gpucomb.compute.protocols import Backend
from gpucomb.compute.tiling import TILE_ROWS
from gpucomb.compute.types import Snapshot
from gpucomb.grid import Shape
from gpucomb.mines.moves import MoveLog
from gpucomb.mines.params import Placement

MAX_BYTES = 128_000_000
_OVERHEAD_BYTES = 1024  # of a snapshot's array, beyond its contents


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

    snapshots: tuple[Snapshot, ...]
    placement: Placement
    group: object = None
    moves: MoveLog | None = None


class _Stack(NamedTuple):
    """A linked list of steps. None is the empty one."""

    top: Step
    rest: "_Stack | None"
    size: int  # the bytes that all of its steps hold


@dataclass
class History:
    """The steps that are done and undone. Together they take at most MAX_BYTES.

    A history never changes, and nor do its snapshots. So a transaction can work out the next
    history before it publishes anything, and copies of a game can share one history. The classes
    are not frozen only because that would slow every click.
    """

    done: _Stack | None = None
    undone: _Stack | None = None
    # The group whose step did not fit. The rest of it is not kept, or undo would go halfway.
    dropped_group: object = None

    @classmethod
    def of(cls, done: Iterable[Step], undone: Iterable[Step]) -> "History":
        """Return a history of these steps. In each list, the next step to take comes last."""
        return cls(_stacked(done), _stacked(undone))

    def steps(self, direction: Direction) -> list[Step]:
        """Return the steps that undo or redo could take. The next step comes last."""
        stack = self.done if direction is Direction.UNDO else self.undone
        return [entry.top for entry in _entries(stack)][::-1]

    def next_step(self, direction: Direction) -> Step | None:
        """Return the step that undo or redo would take now, or None."""
        stack = self.done if direction is Direction.UNDO else self.undone
        return stack.top if stack else None

    def after_move(
        self, before: Snapshot | None, placement: Placement, group: object, moves: MoveLog | None
    ) -> "History":
        """Return the history after a move that has changed the board.

        `before` and `placement` are how the game stood before the move. If `before` is None, the
        move cannot be undone, and the new history is empty.
        """
        if before is None or (group is not None and group is self.dropped_group):
            return History(dropped_group=group)
        done = self.done
        size = _size_of(before) + (done.size if done else 0)
        if done and group is not None and done.top.group is group:
            step = replace(done.top, snapshots=(*done.top.snapshots, before))
            done = _Stack(step, done.rest, size)
        else:
            done = _Stack(Step((before,), placement, group, moves), done, size)
        if size <= MAX_BYTES:
            return History(done)
        newest = _without_oldest(done)
        return History(newest) if newest else History(dropped_group=group)

    def after_step(self, direction: Direction, way_back: Step) -> "History":
        """Return the history after an undo or a redo. `way_back` is the step that reverses it."""
        if direction is Direction.UNDO:
            assert self.done is not None
            return History(self.done.rest, _pushed(self.undone, way_back))
        assert self.undone is not None
        return History(_pushed(self.done, way_back), self.undone.rest)


def _pushed(stack: _Stack | None, step: Step) -> _Stack:
    size = sum(map(_size_of, step.snapshots))
    return _Stack(step, stack, size + (stack.size if stack else 0))


def _stacked(steps: Iterable[Step]) -> _Stack | None:
    stack = None
    for step in steps:
        stack = _pushed(stack, step)
    return stack


def _entries(stack: _Stack | None) -> Iterator[_Stack]:
    while stack:
        yield stack
        stack = stack.rest


def _without_oldest(stack: _Stack) -> _Stack | None:
    """Return the newest steps that fit, or None if none does.

    Stacking them afresh is slow, so enough are dropped to leave room for many more moves.
    """
    kept: list[Step] = []
    for entry in _entries(stack):
        size = stack.size - (entry.rest.size if entry.rest else 0)
        if size > (MAX_BYTES * 15 // 16 if kept else MAX_BYTES):
            break
        kept.append(entry.top)
    return _stacked(reversed(kept))


def new_snapshot(backend: Backend, shape: Shape, tiles: int) -> Snapshot | None:
    """Allocate a snapshot of this many tiles.

    Returns None if the snapshot would exceed MAX_BYTES, or if there is no memory for it.
    """
    height = min(TILE_ROWS, shape.rows)
    size = tiles * (1 + 2 * height)
    if 8 * size > MAX_BYTES:
        return None
    try:
        return Snapshot(backend.empty(size, np.uint64), tiles, height)
    except MemoryError:
        return None


def _size_of(snapshot: Snapshot) -> int:
    return int(snapshot.data.nbytes) + _OVERHEAD_BYTES
