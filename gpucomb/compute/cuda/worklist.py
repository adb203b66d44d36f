"""A queue of tiles on the card, and the rounds of a kernel that work through it."""

from collections.abc import Callable
from typing import NamedTuple

import cupy

from gpucomb.compute.cuda.launcher import Launcher

WARP = 32


class WorklistState(NamedTuple):
    """What the host learns of a worklist in one wait."""

    queued: int
    touched: int
    reach: list[int]  # as the kernel `touched_bounds` last left it


class Worklist:
    """The arrays of kernels/worklist.cuh. Their card must be current for every call."""

    def __init__(self, tiles: int, launcher: Launcher) -> None:
        self.tiles = tiles
        self.stamps = cupy.zeros(tiles, "u4")
        self.queues = cupy.empty(2 * tiles, "i8")
        self.touched = cupy.empty(tiles, "i8")
        self.lengths = cupy.zeros(8, "u8")
        self.reach = self.lengths[4:]  # in the same array, so that one copy fetches both
        self.packed = launcher.pack("Worklist", self)
        self.round = 1  # the one whose queue is being filled

    def launch_rounds(self, launch: Callable[[int], object], rounds: int) -> None:
        """Launch the next few rounds, with no wait. A round whose queue is empty does nothing."""
        for _ in range(rounds):
            launch(self.round)
            self.round += 1

    def read(self) -> WorklistState:
        """Return the lengths of the queue and of the touched list. Waits for the card."""
        lengths = self.lengths.get().tolist()
        return WorklistState(lengths[self.round % 3], lengths[3], lengths[4:])

    def clear(self) -> None:
        """Start again from round 1. A kernel must have cleared the stamps."""
        self.lengths.fill(0)
        self.round = 1
