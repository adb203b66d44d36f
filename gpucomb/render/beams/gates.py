"""How far each gate of a Beams puzzle has closed, at any time.

A gate closes over an emitter that has spent its energy.
"""

import math
from typing import NamedTuple

from gpucomb.beams.state import BeamsState
from gpucomb.grid import Cell

_SECONDS = 0.25  # that a gate takes to go all the way


class Gate(NamedTuple):
    """A gate that is shut or open, or is on its way there."""

    is_shut: bool
    end_time: float = -math.inf  # of its last movement

    def closure(self, now: float) -> float:
        """Return how far the gate has closed, from 0 to 1."""
        remaining = min(max((self.end_time - now) / _SECONDS, 0), 1)
        return 1 - remaining if self.is_shut else remaining

    def moved(self, is_shut: bool, now: float, is_animated: bool) -> "Gate":
        """Return this gate as it starts to shut or to open, from wherever it is now."""
        if not is_animated:
            return Gate(is_shut)
        distance = abs(is_shut - self.closure(now))
        return Gate(is_shut, now + distance * _SECONDS)


class Gates:
    """All the gates of one puzzle."""

    def __init__(self, state: BeamsState) -> None:
        self.by_emitter: dict[Cell, Gate] = {
            emitter: Gate(state.remaining_energy(emitter) == 0) for emitter in state.energies
        }
        self._state = state
        self.end_time = -math.inf  # when the last gate comes to rest
        # The puzzle as it was when the gates last followed it.
        self._revision = state.revision
        self._lengths = dict(state.lengths)

    def follow_puzzle(self, now: float, is_animated: bool) -> None:
        """If the puzzle has changed, start each gate that has to move."""
        state = self._state
        if state.revision == self._revision:
            return
        for (emitter, _), _ in state.lengths.items() ^ self._lengths.items():
            is_spent = state.remaining_energy(emitter) == 0
            if self.by_emitter[emitter].is_shut != is_spent:
                gate = self.by_emitter[emitter] = self.by_emitter[emitter].moved(
                    is_spent, now, is_animated
                )
                self.end_time = max(self.end_time, gate.end_time)
        self._revision = state.revision
        self._lengths = dict(state.lengths)
