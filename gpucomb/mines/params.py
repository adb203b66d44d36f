"""The plain values that describe a game, apart from its board."""

from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple

from gpucomb.grid import Cell

STARTS = ("opening", "safe", "any", "no-guess")


class Status(StrEnum):
    """Where a game stands. It is READY until its first reveal."""

    READY = "ready"
    PLAYING = "playing"
    WON = "won"
    LOST = "lost"


@dataclass(frozen=True)
class Params:
    """What is fixed when a game is made, besides its shape. A given layout has no seed."""

    mines: int
    seed: int | None
    start: str
    lives: int | None

    @property
    def next_start(self) -> str:
        """The start of a new game of this kind. A given layout has none to pass on."""
        return "opening" if self.seed is None else self.start


class Placement(NamedTuple):
    """Whether the mines have been placed, and the cell of the reveal that placed them, if any."""

    is_done: bool = False
    first_cell: Cell | None = None
