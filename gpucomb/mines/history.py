"""Undo and redo. A step keeps copies of the tiles that it changed, on the backend's side."""

from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from gpucomb.compute.protocols import Backend, Board
from gpucomb.compute.tiling import TILE_ROWS
from gpucomb.compute.types import Array, Snapshot

MOST_BYTES = 128_000_000
_OVERHEAD = 1024  # of a snapshot's two arrays


@dataclass
class Step:
    snapshots: list[Snapshot]
    other_score: Any  # the game's score on the other side of this step
    size: int
    owner: object = None  # moves of one owner in a row make one step


@dataclass
class History:
    done: deque[Step] = field(default_factory=deque)
    undone: list[Step] = field(default_factory=list)
    size: int = 0
    _overflowed: object = None  # the owner of a step that was too large, the rest of which is lost

    def snapshot(self, backend: Backend, board: Board) -> Snapshot | None:
        """Of the tiles that the move under way has touched. None if there is no room for it."""
        count, height = board.touched_tiles(), min(TILE_ROWS, board.shape.rows)
        if 8 * count * (1 + 2 * height) > MOST_BYTES:
            return None
        try:
            words = backend.empty(2 * count * height, np.uint64)
            copy = Snapshot(backend.empty(count, np.int64), words, count, height)
        except MemoryError:
            return None
        if count:
            board.snapshot(copy)
        return copy

    def add(self, copy: Snapshot | None, score_before: Any, owner: object = None) -> None:
        self.size -= sum(step.size for step in self.undone)
        self.undone.clear()
        if copy is None or (owner is not None and owner is self._overflowed):
            self.done.clear()
            self.size, self._overflowed = 0, owner
            return
        if owner is None or not self.done or self.done[-1].owner is not owner:
            self.done.append(Step([], score_before, 0, owner))
        size = copy.tiles.nbytes + copy.words.nbytes + _OVERHEAD
        self.done[-1].snapshots.append(copy)
        self.done[-1].size += size
        self.size += size
        while self.size > MOST_BYTES:
            self.size -= self.done.popleft().size
        if not self.done:
            self._overflowed = owner

    def cross(self, board: Board, score: Any, backward: bool) -> Any:
        """Undo or redo a step, which must exist. Return the score on its other side."""
        step = self.done.pop() if backward else self.undone.pop()
        for copy in step.snapshots[:: -1 if backward else 1]:
            board.exchange(copy)
        other, step.other_score, step.owner = step.other_score, score, None
        (self.undone if backward else self.done).append(step)
        return other

    def converted(self, convert: Callable[[Array], Array]) -> "History":
        """A copy, with each array passed through a function."""

        def step_of(step: Step) -> Step:
            copies = [
                replace(c, tiles=convert(c.tiles), words=convert(c.words)) for c in step.snapshots
            ]
            return Step(copies, step.other_score, step.size)

        return History(deque(map(step_of, self.done)), list(map(step_of, self.undone)), self.size)
