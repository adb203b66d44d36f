"""Where a game stands, as one value."""

from typing import NamedTuple

from gpucomb.compute.types import CellCounts
from gpucomb.mines.history import History
from gpucomb.mines.moves import MoveLog
from gpucomb.mines.params import Params, Placement, Status


class Summary(NamedTuple):
    """All that describes a game, besides its board. A move replaces the whole summary."""

    params: Params
    placement: Placement = Placement()
    counts: CellCounts = CellCounts()
    history: History = History()
    elapsed: float = 0.0
    changes: int = 0  # how many transactions have been published
    moves: MoveLog | None = None  # None if they are not all known

    def status(self, cells: int) -> Status:
        """Return where the game stands, on a board of this many cells. A loss outranks a win."""
        safe, exploded, _ = self.counts
        if self.params.lives is not None and exploded >= self.params.lives:
            return Status.LOST
        if safe == cells - self.params.mines:
            return Status.WON
        return Status.PLAYING if safe or exploded else Status.READY

    def mines_left(self, cells: int) -> int:
        """Return the mines, less flags and exploded mines. After a win, return 0."""
        if self.status(cells) == Status.WON:
            return 0
        return self.params.mines - self.counts.flags - self.counts.exploded
