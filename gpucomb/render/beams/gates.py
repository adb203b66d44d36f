"""How far each gate of a Beams puzzle has closed, at any time.

A small gate closes over an emitter that has spent its energy. Two large gates slide over the whole
puzzle once it is solved, and the player may open them again.
"""

import math
from typing import NamedTuple

from gpucomb.beams.state import BeamsState
from gpucomb.grid import Cell

_SMALL_GATE_SECONDS = 0.25
_LARGE_GATE_DELAY = 0.6  # seconds in which to see the solved puzzle
_LARGE_GATE_SECONDS = 0.9


class Gate(NamedTuple):
    """A gate that is shut or open, or is on its way there."""

    is_shut: bool
    seconds: float  # that it takes to go all the way
    end_time: float = -math.inf  # of its last movement

    def closure(self, now: float) -> float:
        """Return how far the gate has closed, from 0 to 1."""
        remaining = min(max((self.end_time - now) / self.seconds, 0), 1)
        return 1 - remaining if self.is_shut else remaining

    def moved(self, is_shut: bool, now: float, is_animated: bool, delay: float = 0) -> "Gate":
        """Return this gate as it starts to shut or to open, from wherever it is now."""
        if not is_animated:
            return Gate(is_shut, self.seconds)
        distance = abs(is_shut - self.closure(now))
        return Gate(is_shut, self.seconds, now + delay + distance * self.seconds)


class Gates:
    """All the gates of one puzzle. The two large ones move as one."""

    def __init__(self, state: BeamsState) -> None:
        self.small: dict[Cell, Gate] = {
            emitter: Gate(state.remaining_energy(emitter) == 0, _SMALL_GATE_SECONDS)
            for emitter in state.energies
        }
        self.large = Gate(state.cells_left == 0, _LARGE_GATE_SECONDS)
        self._state = state
        self._small_end_time = -math.inf
        # The puzzle as it was when the gates last followed it.
        self._revision = state.revision
        self._lengths = dict(state.lengths)

    @property
    def end_time(self) -> float:
        """When the last gate comes to rest."""
        return max(self._small_end_time, self.large.end_time)

    def follow_puzzle(self, now: float, is_animated: bool) -> None:
        """If the puzzle has changed, start each gate that has to move."""
        state = self._state
        if state.revision == self._revision:
            return
        for (emitter, _), _ in state.lengths.items() ^ self._lengths.items():
            is_spent = state.remaining_energy(emitter) == 0
            if self.small[emitter].is_shut != is_spent:
                gate = self.small[emitter] = self.small[emitter].moved(is_spent, now, is_animated)
                self._small_end_time = max(self._small_end_time, gate.end_time)
        self._revision = state.revision
        self._lengths = dict(state.lengths)

        # They vanish at once from a puzzle that is to be played again.
        self.large = Gate(False, _LARGE_GATE_SECONDS)
        if state.cells_left == 0:
            self.large = self.large.moved(True, now, is_animated, _LARGE_GATE_DELAY)
