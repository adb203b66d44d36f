"""A queue on the card, and launching a kernel round after round until it is empty."""

from collections.abc import Callable

import cupy

from gpucomb import progress
from gpucomb.compute.cuda.launcher import Launcher

WARP = 32
_MOST_ROUNDS_UNWATCHED = 64


class Worklist:
    """See kernels/worklist.cuh. Its card must be current."""

    def __init__(self, tiles: int, launcher: Launcher) -> None:
        self.tiles = tiles
        self.stamps = cupy.zeros(tiles, "u4")
        self.queues = cupy.empty(2 * tiles, "i8")
        self.touched = cupy.empty(tiles, "i8")
        self.lengths = cupy.zeros(4, "u8")
        self.packed = launcher.pack("Worklist", self)
        self.round = 1  # the one whose queue is being filled

    def run(self, launch: Callable[[int], None], task: str, once: bool = False) -> bool:
        """Launch each round, or only the next. Tell whether work remains."""
        # A round with an empty queue costs less than asking, so ask ever more rarely.
        rounds = 1 if once else 2
        while True:
            for _ in range(rounds):
                launch(self.round)
                self.round += 1
            *queued, touched = self.lengths.get().tolist()
            if once or queued[self.round % 3] == 0:
                return bool(queued[self.round % 3])
            progress.report(task, touched, self.tiles)
            rounds = min(2 * rounds, _MOST_ROUNDS_UNWATCHED)

    def clear(self) -> None:
        """Start again from round 1. A kernel must have cleared the stamps."""
        self.lengths.fill(0)
        self.round = 1
