"""Where Beams is played: drags and keys become stretches. It knows no window."""

import math
from typing import Any

from gpucomb.beams.logic import DIRECTIONS, STEPS
from gpucomb.beams.puzzle import Beams, state_of
from gpucomb.beams.state import Beam, cell_of
from gpucomb.grid import Cell

DEFAULT_DIFFICULTY, DIFFICULTIES = 8, range(2, 61)

Place = tuple[float, float]  # a row and a column, with their fractions


def size_for(difficulty: int, width: int, height: int) -> tuple[int, int]:
    """The rows and columns. The difficulty is the cells along the window's shorter side."""
    longer = round(difficulty * min(max(width, height) / min(width, height), 4))
    return (difficulty, longer) if width >= height else (longer, difficulty)


class BeamsSession:
    is_running = False  # there is no clock

    def __init__(self, game: Beams, loaded: bool = False) -> None:
        self.seat(game, loaded)

    def seat(self, game: Beams, loaded: bool = False) -> None:
        self.game, self._loaded = game, loaded
        self._held: tuple[Cell, int | None] | None = None  # an emitter, and its way once chosen
        self._steps_before = 0

    @property
    def notes(self) -> dict[str, Any]:
        return {}

    @property
    def state(self) -> object:
        return id(self.game), state_of(self.game).revision

    @property
    def stored_bytes(self) -> int:
        return 28 * len(state_of(self.game).energies)

    @property
    def needs_autosave(self) -> bool:
        return (self._loaded or bool(state_of(self.game).lengths)) and not self.game.solved

    def read_clock(self) -> float:
        return 0

    def press(self, place: Place) -> None:
        self.release()
        cell, (energies, owners) = (
            (math.floor(place[0]), math.floor(place[1])),
            (state_of(self.game).energies, state_of(self.game).owners),
        )
        if not self.game.solved:
            self._held = (cell, None) if cell in energies else owners.get(cell)
            self._steps_before = len(state_of(self.game).done)

    def drag(self, place: Place) -> Cell | None:
        """Return the beam's end, if that moved."""
        if self._held is None:
            return None
        emitter, way = self._held
        offset = place[0] - emitter[0] - 0.5, place[1] - emitter[1] - 0.5
        reaches = [offset[0] * down + offset[1] * across for down, across in STEPS]
        if way is None and max(reaches) < 0.5:
            return None
        way = reaches.index(max(reaches)) if way is None else way
        self._held = emitter, way
        return self._stretch((emitter, way), math.floor(reaches[way] + 0.5))

    def release(self) -> None:
        if self._held:
            state_of(self.game).merge_steps(self._steps_before)
        self._held = None

    def nudge(self, cell: Cell, way: int, by: int) -> Cell | None:
        """Lengthen or shorten one beam of the emitter that is at a cell, or whose beam is."""
        state = state_of(self.game)
        energies, lengths, owners = state.energies, state.lengths, state.owners
        beam = owners.get(cell, (cell, way))[0], way
        if beam[0] not in energies or self.game.solved:
            return None
        return self._stretch(beam, lengths.get(beam, 0) + by)

    def turn_to_suit(self, width: int, height: int) -> bool:
        """Transpose a wide puzzle in a tall window, or the reverse. Tell whether it did."""
        shape = state_of(self.game).shape
        if turns := (shape.columns - shape.rows) * (width - height) < 0:
            self.release()
            self.game.transpose()
        return turns

    def _stretch(self, beam: Beam, length: int) -> Cell | None:
        before = state_of(self.game).lengths.get(beam, 0)
        after = self.game.stretch(*beam[0], DIRECTIONS[beam[1]], max(0, length))
        return None if after == before else cell_of(beam, after)
