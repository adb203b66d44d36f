"""When a flood follows its queue, and when it labels a whole region. Both backends share this.

The queue costs only what the flood opens, but it takes a round for every tile on the way, and a
winding way has thousands. Labelling costs a region's area, whatever the way. Nobody knows in
advance which is cheaper, so a flood starts on the queue, and labels only as much as the rounds and
the tiles so far have paid for:

    until the queue is empty:
        run some rounds
        budget = tiles_per_round * rounds so far + growth * tiles touched
        if a region of that size would hold the touched tiles, with room to spare,
        and is several times as large as the last:
            label it, and queue the tiles just outside it that the flood reaches

Regions grow geometrically, so all of them together cost little more than the last. And that one
is within a constant factor of the work that the queue has already done.

On a card the first rounds are launched whether or not they have work. So a board that can be
labelled in their time is labelled at once, which spares the host a wait.
"""

import math
from collections.abc import Iterator
from typing import NamedTuple, Protocol

from gpucomb.compute.tiling import Tiling, ceil_div
from gpucomb.system import progress

TASK = "Opening cells"

_LEAST_REGION_GROWTH = 4
# Checking the queue makes the host wait, so it is done ever more rarely. This limit keeps progress
# reports and Ctrl+C prompt.
MAX_ROUNDS_BETWEEN_CHECKS = 64


class Region(NamedTuple):
    """A rectangle of tiles. `left` and `width` count strips."""

    top: int
    left: int
    height: int
    width: int

    @classmethod
    def whole(cls, tiling: Tiling) -> "Region":
        """Return the region of all a board's tiles."""
        return cls(0, 0, tiling.tiles_down, tiling.strips)

    @property
    def tiles(self) -> int:
        """How many tiles the region holds."""
        return self.height * self.width

    def box_size(self, side: int) -> tuple[int, int]:
        """Return the height and width of the boxes in which the region is labelled.

        A box has at most side x side tiles, which bounds the memory. A thin region has long boxes.
        """
        height = min(self.height, max(side, side * side // self.width))
        return height, min(self.width, side * side // height)

    def boxes(self, side: int) -> Iterator["Region"]:
        """Yield the region's boxes: down the first column of boxes, and then down the next."""
        height, width = self.box_size(side)
        bottom = self.top + self.height
        right = self.left + self.width
        for left in range(self.left, right, width):
            for top in range(self.top, bottom, height):
                yield Region(top, left, min(height, bottom - top), min(width, right - left))

    def boxes_outward(self, side: int, start: "Region") -> list["Region"]:
        """Return the region's boxes, with those nearest to `start` first."""

        def middle(region: Region) -> tuple[float, float]:
            return region.top + region.height / 2, region.left + region.width / 2

        return sorted(self.boxes(side), key=lambda box: math.dist(middle(box), middle(start)))


class FloodPolicy(NamedTuple):
    """When labelling takes over from the queue. Every policy opens the same cells."""

    first_rounds: int  # before the first check; most clicks end within them
    tiles_per_round: int  # how many can be labelled in the time that one round takes
    growth: int = 16  # how many may be labelled for each that the flood has touched
    small_board: int = 0  # a board of up to this many tiles is labelled with no rounds first


# The flood without labelling: a second algorithm, for tests and benchmarks to check against.
QUEUE_ONLY = FloodPolicy(first_rounds=2, tiles_per_round=0, growth=0)


class FloodProgress(NamedTuple):
    """How far an unfinished flood has got."""

    touched: int
    bounds: Region  # of the touched tiles


class Flooder(Protocol):
    """The two steps that a backend supplies. Each may report progress on its own scale."""

    def run_rounds(self, rounds: int) -> FloodProgress | None:
        """Run up to this many rounds of the queue.

        Returns how far the flood has got, or None if the queue is empty. Waits for the card.
        """

    def fill_region(self, region: Region) -> None:
        """Flood all that can be reached inside a region, which must hold every touched tile.

        The queue is then just the tiles outside it that have gained a cell.
        """


def run_flood(flooder: Flooder, tiling: Tiling, policy: FloodPolicy) -> None:
    """Extend the pending cells through zeros, as far as they reach.

    Progress is in tiles, out of the board's: those that are touched, or that labelling has covered.
    """
    board = Region.whole(tiling)
    if board.tiles <= policy.small_board:
        flooder.fill_region(board)
        return
    gauge = progress.Gauge(TASK, board.tiles)
    rounds = policy.first_rounds
    rounds_so_far = 0
    last_area = 0
    while last_area < board.tiles:
        with gauge.rising_to(gauge.done):
            state = flooder.run_rounds(rounds)
        if state is None:
            return
        gauge.report(state.touched)
        rounds_so_far += rounds
        budget = policy.tiles_per_round * rounds_so_far + policy.growth * state.touched
        if 2 * budget >= board.tiles:  # a region of half the board would soon be followed by all
            region = board
        elif budget >= _LEAST_REGION_GROWTH * max(state.bounds.tiles, last_area):
            region = _grown(state.bounds, budget, board)
        else:
            rounds = min(2 * rounds, MAX_ROUNDS_BETWEEN_CHECKS)
            continue
        with gauge.rising_to(region.tiles):
            flooder.fill_region(region)
        last_area = region.tiles
        rounds = policy.first_rounds


def _grown(bounds: Region, area: int, board: Region) -> Region:
    """A region of about this area around `bounds`, of the same proportions if the board allows."""
    height = min(board.height, int(bounds.height * math.sqrt(area / bounds.tiles)))
    width = min(board.width, ceil_div(area, height))
    height = min(board.height, ceil_div(area, width))
    top = bounds.top - (height - bounds.height) // 2
    left = bounds.left - (width - bounds.width) // 2
    top = min(max(top, 0), board.height - height)
    left = min(max(left, 0), board.width - width)
    return Region(top, left, height, width)
