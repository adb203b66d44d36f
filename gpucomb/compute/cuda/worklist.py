"""A queue of tiles on the card, and the loop that launches a kernel until it is empty."""

from collections.abc import Callable

import cupy

from gpucomb import progress
from gpucomb.compute.cuda.launcher import Launcher

WARP = 32
# Checking the queue makes the host wait. This limit keeps progress reports and Ctrl+C prompt.
_MOST_ROUNDS_BETWEEN_CHECKS = 64


class Worklist:
    """The arrays of kernels/worklist.cuh. Its card must be current whenever it is used."""

    def __init__(self, tiles: int, launcher: Launcher) -> None:
        self.tiles = tiles
        self.stamps = cupy.zeros(tiles, "u4")
        self.queues = cupy.empty(2 * tiles, "i8")
        self.touched = cupy.empty(tiles, "i8")
        self.lengths = cupy.zeros(4, "u8")
        self.packed = launcher.pack("Worklist", self)
        self.round = 1  # the one whose queue is being filled

    def run(self, launch: Callable[[int], None], task: str, once: bool = False) -> bool:
        """Launch rounds until the queue is empty, or just one. Tell whether work remains."""
        # A round with an empty queue costs less than a check, so check ever more rarely.
        rounds = 1 if once else 2
        while True:
            for _ in range(rounds):
                launch(self.round)
                self.round += 1
            *queue_lengths, touched = self.lengths.get().tolist()
            has_work: bool = queue_lengths[self.round % 3] != 0
            if once or not has_work:
                return has_work
            progress.report(task, touched, self.tiles)
            rounds = min(2 * rounds, _MOST_ROUNDS_BETWEEN_CHECKS)

    def clear(self) -> None:
        """Start again from round 1. A kernel must have cleared the stamps."""
        self.lengths.fill(0)
        self.round = 1
