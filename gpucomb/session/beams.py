"""A session of Beams: drags and keys become stretches."""

import math
import time
from pathlib import Path
from typing import Any, NamedTuple, Self

from gpucomb.beams.logic import STEPS
from gpucomb.beams.puzzle import Beams, state_of
from gpucomb.beams.state import Beam, BeamsState, cell_of
from gpucomb.grid import Cell
from gpucomb.session.base import Session, next_seed

# A difficulty is the number of cells along the window's shorter side.
DEFAULT_DIFFICULTY = 8
DIFFICULTIES = range(2, 61)
_MAX_ASPECT_RATIO = 4
_SAVED_BYTES_AN_EMITTER = 28
_BEAMS_WORTH_ASKING = 5  # a puzzle with fewer out is given up without a question

Point = tuple[float, float]  # a row and a column, with their fractions


class _Drag(NamedTuple):
    """A beam that the pointer is holding."""

    emitter: Cell
    direction: int | None  # None until the pointer has left the emitter
    steps_before: int  # in the history, so that all of the drag can become one step


def size_for(difficulty: int, width: int, height: int) -> tuple[int, int]:
    """Return the rows and columns of a puzzle that fills a window of this size."""
    aspect_ratio = min(max(width, height) / min(width, height), _MAX_ASPECT_RATIO)
    longer = round(difficulty * aspect_ratio)
    return (difficulty, longer) if width >= height else (longer, difficulty)


class BeamsSession(Session[Beams]):
    """Beams puzzles, one after another."""

    def __init__(self, game: Beams, loaded: bool = True, resumed: bool = False) -> None:
        super().__init__()
        self.game = game
        self._loaded = loaded
        self._has_unsaved_moves = resumed
        self._next_seed: int | None = None
        self._drag: _Drag | None = None
        self._seconds = 0.0
        self._running_since: float | None = None
        self._saved_revision: int | None = None  # that the player last saved in a file

    @classmethod
    def generate(cls, size: tuple[int, int], seed: int | None) -> Self:
        """Return a session on a new puzzle. Given a seed, later puzzles take the next seeds."""
        session = cls(Beams(*size, seed), loaded=False)
        session._next_seed = None if seed is None else next_seed(seed)
        return session

    @property
    def state(self) -> BeamsState:
        """The state behind the puzzle."""
        return state_of(self.game)

    # Moves

    def undo(self) -> bool:
        """Take back a step, and return whether there was one."""
        self.release()
        return self._note_move(self.game.undo())

    def redo(self) -> bool:
        """Replay a step, and return whether there was one."""
        self.release()
        return self._note_move(self.game.redo())

    def _note_move(self, changed: bool) -> bool:
        """Note that the puzzle has unsaved moves if `changed`, and return `changed`."""
        self._has_unsaved_moves |= changed
        if changed:  # the clock runs from the first move to the solution
            self.read_clock()
            self._running_since = None if self.is_over else time.monotonic()
        return changed

    @property
    def is_holding(self) -> bool:
        """Whether the pointer holds an emitter or a beam."""
        return self._drag is not None

    def press(self, point: Point) -> None:
        """Take hold of the emitter or the beam at a point."""
        self.release()
        if self.is_over:
            return
        state = self.state
        cell = math.floor(point[0]), math.floor(point[1])
        if cell in state.energies:
            self._drag = _Drag(cell, None, len(state.done))
        elif cell in state.owners:
            self._drag = _Drag(*state.owners[cell], len(state.done))

    def drag(self, point: Point) -> Cell | None:
        """Stretch the held beam towards a point. Return its new tip, or None if it did not move."""
        if self._drag is None:
            return None
        emitter, direction, _ = self._drag
        below = point[0] - (emitter[0] + 0.5)
        right = point[1] - (emitter[1] + 0.5)
        # How far the point lies from the emitter's middle, in each direction.
        distances = [below * down + right * across for down, across in STEPS]
        if direction is None:
            if max(distances) < 0.5:
                return None
            direction = distances.index(max(distances))
            self._drag = self._drag._replace(direction=direction)
        return self._stretch((emitter, direction), math.floor(distances[direction] + 0.5))

    def release(self) -> None:
        """Let go of the beam. The whole drag becomes one step for undo."""
        if self._drag is not None:
            self.state.merge_steps(self._drag.steps_before)
        self._drag = None

    def nudge(self, cell: Cell, direction: int, by: int) -> Cell | None:
        """Change a beam's length `by` some cells. Return its new tip, or None if it did not move.

        The beam's emitter is the one at `cell`, or the one whose beam covers `cell`.
        """
        state = self.state
        emitter = state.owners[cell][0] if cell in state.owners else cell
        if emitter not in state.energies or self.is_over:
            return None
        beam = emitter, direction
        return self._stretch(beam, state.lengths.get(beam, 0) + by)

    def match_orientation(self, width: int, height: int) -> bool:
        """Transpose the puzzle if it is wide and the window tall, or the reverse.

        Returns whether the puzzle was transposed.
        """
        shape = self.state.shape
        is_mismatched = (shape.columns - shape.rows) * (width - height) < 0
        if is_mismatched:
            self.release()
            self.game.transpose()
        return is_mismatched

    def _stretch(self, beam: Beam, length: int) -> Cell | None:
        old_length = self.state.lengths.get(beam, 0)
        length = self.state.stretch(beam, max(0, length))
        return cell_of(beam, length) if self._note_move(length != old_length) else None

    # Other puzzles

    def restart(self) -> None:
        """Retract every beam."""
        self.release()
        self._note_move(bool(self.state.lengths))
        self.game.reset()
        self.set_clock(0)

    def new_game(self, size: tuple[int, int] | None = None) -> None:
        """Make another puzzle, of the same rows and columns unless others are given.

        If that would lose the player's work, they are asked first.
        """
        if not self._may_give_up():
            return
        shape = self.state.shape
        rows, columns = size or (shape.rows, shape.columns)
        puzzle = Beams(rows, columns, self._next_seed)
        if self._next_seed is not None:
            self._next_seed = next_seed(self._next_seed)
        self._replace_game(puzzle, loaded=False)

    def _may_give_up(self) -> bool:
        beams = len(self.state.lengths)
        is_in_a_file = self._saved_revision == self.state.revision
        if not self.needs_autosave or is_in_a_file or beams < _BEAMS_WORTH_ASKING:
            return True
        self.release()  # the question takes the pointer
        return self.confirm(f"Give up this puzzle, and lose its {beams:,} beams?")

    def save(self, path: Path) -> None:
        super().save(path)
        self._saved_revision = self.state.revision

    def load(self, game: Beams) -> None:
        self._replace_game(game, loaded=True)

    def _replace_game(self, game: Beams, loaded: bool) -> None:
        self.game = game
        self._loaded = loaded
        self._has_unsaved_moves = False
        self._drag = None
        self.set_clock(0)
        self.on_game_replaced()

    # What is shown, and what is saved

    @property
    def is_over(self) -> bool:
        return self.game.solved

    @property
    def title(self) -> str:
        return f"Beams, {self.state.shape.rows} x {self.state.shape.columns}"

    @property
    def needs_autosave(self) -> bool:
        has_begun = self._loaded or bool(self.state.lengths)
        return has_begun and self._has_unsaved_moves and not self.is_over

    @property
    def change_key(self) -> object:
        return self.state.revision

    @property
    def saved_bytes(self) -> int:
        return _SAVED_BYTES_AN_EMITTER * len(self.state.energies)

    # The clock

    def set_clock(self, seconds: float) -> None:
        """Stop the clock at this time, until the next move."""
        self._seconds = seconds
        self._running_since = None

    @property
    def clock_is_running(self) -> bool:
        return self._running_since is not None

    def read_clock(self) -> float:
        if self._running_since is not None:
            now = time.monotonic()
            self._seconds += now - self._running_since
            self._running_since = now
        return self._seconds

    @property
    def metadata(self) -> dict[str, Any]:
        return {"seconds": self._seconds}

    def restore_metadata(self, metadata: object) -> None:
        """Carry on with an autosave's clock."""
        match metadata:
            case {"seconds": float(seconds)} if 0 <= seconds < math.inf:
                self.set_clock(seconds)
