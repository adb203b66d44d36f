"""The moves that a game has had, with their times."""

import struct
from collections.abc import Iterator
from enum import IntEnum
from typing import NamedTuple

import numpy as np

from gpucomb.grid import Cell
from gpucomb.symbols import Symbol

# A move as a .comb and a pickle hold it: its action, its row, its column and its seconds.
RECORD = struct.Struct("<BQQd")
RECORD_DTYPE = np.dtype([("action", "u1"), ("row", "<u8"), ("column", "<u8"), ("seconds", "<f8")])


class Move(NamedTuple):
    """One of `game.moves`.

    Attributes:
        kind: "reveal", "chord" or "mark".
        row, column: The cell that was clicked.
        seconds: What `game.elapsed` was then.
    """

    kind: str
    row: int
    column: int
    seconds: float


class Action(IntEnum):
    """What a move did. Unlike its kind, this tells which mark was set, so it can be replayed."""

    REVEAL = 0
    CHORD = 1
    UNMARK = 2
    FLAG = 3
    UNSURE = 4


MARK_OF = {Action.UNMARK: Symbol.HIDDEN, Action.FLAG: Symbol.FLAG, Action.UNSURE: Symbol.UNSURE}
MARKING = {mark: action for action, mark in MARK_OF.items()}


class MoveLog(NamedTuple):
    """A list of moves that never changes: the first `size` bytes of `records`.

    Every step of the history keeps the log that came before it. So that this costs no copy, a
    longer log shares its records with the shorter one, unless the two have gone different ways.
    """

    records: bytearray
    size: int

    @classmethod
    def of(cls, records: bytes = b"") -> "MoveLog":
        """Return a log of these packed moves."""
        return cls(bytearray(records), len(records))

    def plus(self, action: Action, cell: Cell, seconds: float) -> "MoveLog":
        """Return this log with one more move."""
        records, size = self
        record = RECORD.pack(action, *cell, seconds)
        if len(records) == size:
            records += record
        if not records.startswith(record, size):
            records = records[:size] + record
        return MoveLog(records, size + RECORD.size)

    def packed(self) -> bytes:
        """Return the moves' records."""
        return bytes(self.records[: self.size])

    def entries(self) -> Iterator[tuple[Action, Move]]:
        """Yield each move, with its action."""
        for code, row, column, seconds in RECORD.iter_unpack(self.packed()):
            action = Action(code)
            yield (
                action,
                Move("mark" if action in MARK_OF else action.name.lower(), row, column, seconds),
            )
