"""The list of games in progress. It reads only the autosaves' headers, however large they are."""

from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from time import time_ns
from typing import Any, Self

from gpucomb import validate
from gpucomb.beams import puzzle
from gpucomb.beams.puzzle import Beams
from gpucomb.compute.cpu.backend import CpuBackend
from gpucomb.errors import FormatError, error_message
from gpucomb.formats import comb, dispatch
from gpucomb.grid import Shape
from gpucomb.mines.game import Game, state_of
from gpucomb.mines.levels import MARATHON, describe_board, level_of
from gpucomb.storage.autosave import autosave_folder, modified_at
from gpucomb.storage.locks import is_locked
from gpucomb.storage.preview import Preview

# A save with no preview is read whole to make one, if it has no more cells than this.
_MAX_CELLS_READ = {Game: 1 << 21, Beams: 1 << 14}


@dataclass(frozen=True)
class SavedGame:
    """A game in progress: one that waits in a file, or that a window has open."""

    kind: type[Game] | type[Beams]
    path: Path | None  # None for the game of the window that shows the list
    saved_at: int  # in nanoseconds since 1970
    shape: Shape
    fixed_cells: int  # that need not be done: the mines, or the emitters
    seconds: float = 0
    preview: Preview | None = None
    is_open: bool = False

    @classmethod
    def in_hand(cls, game: Game | Beams) -> Self:
        """Return the entry for a window's own game, whose file may be out of date."""
        if isinstance(game, Beams):
            state = puzzle.state_of(game)
            entry = cls(Beams, None, time_ns(), state.shape, len(state.energies))
        else:
            entry = cls(Game, None, time_ns(), state_of(game).shape, game.mines, game.elapsed)
        return replace(entry, preview=Preview.of(game), is_open=True)

    @property
    def title(self) -> str:
        """The game's level, size and grid."""
        if self.kind is Beams:
            return f"Beams, {self.shape.rows:,} x {self.shape.columns:,}"
        return describe_board(self.shape, self.fixed_cells)

    @property
    def is_marathon(self) -> bool:
        """Whether the game's level is the marathon."""
        return self.kind is Game and level_of(self.shape, self.fixed_cells) == MARATHON

    @property
    def progress(self) -> str:
        """How much of the board is done, in words."""
        if self.preview is None:
            return "Progress not known"
        done = self.preview.done
        total = self.shape.cells - self.fixed_cells
        hundredths = 10_000 * done // max(total, 1)  # rounded down: 100% would mean finished
        share = f"{hundredths / 100:g}%" if hundredths < 100 else f"{hundredths // 100}%"
        if done and not hundredths:
            share = "Under 0.01%"
        verb = "covered" if self.kind is Beams else "cleared"
        return f"{share} {verb}: {done:,} of {total:,} cells"

    def with_preview(self) -> Self:
        """Return this entry with a preview, if it lacks one and its board is quick to read."""
        if self.preview or self.path is None or self.shape.cells > _MAX_CELLS_READ[self.kind]:
            return self
        with suppress(OSError, FormatError, MemoryError):  # resuming it will say what is wrong
            game, _ = dispatch.open_any(self.path, CpuBackend())
            if isinstance(game, Game | Beams):
                return replace(self, preview=Preview.of(game))
        return self


@dataclass(frozen=True)
class UnreadableGame:
    """An autosave whose header is damaged, or from a later release."""

    path: Path
    saved_at: int
    cause: str
    is_open = False  # no window can have it


def saved_games() -> list[SavedGame | UnreadableGame]:
    """The autosaves of both games, newest first."""
    entries: list[SavedGame | UnreadableGame] = []
    for kind in (Game, Beams):
        for path in filter(Path.is_file, autosave_folder(kind).glob("*.comb")):
            try:
                with path.open("rb") as file:
                    entries.append(_from_header(kind, path, comb.Reader(file).header))
            except FileNotFoundError:  # its window has just finished it
                pass
            except (OSError, FormatError, TypeError, ValueError) as error:
                entries.append(UnreadableGame(path, modified_at(path), error_message(error)))
    return sorted(entries, key=lambda entry: entry.saved_at, reverse=True)


def waiting_marathon() -> SavedGame | None:
    """Return the newest marathon that no window has open, or None."""
    for entry in saved_games():
        if isinstance(entry, SavedGame) and entry.is_marathon and not entry.is_open:
            return entry
    return None


def delete_saved_game(path: Path) -> None:
    """Delete an autosave. Raise ValueError if a window has it open."""
    if is_locked(path):
        raise ValueError("that game is open in another window")
    path.unlink(missing_ok=True)


def _from_header(kind: type[Game] | type[Beams], path: Path, header: dict[str, Any]) -> SavedGame:
    name, fixed_key = ("beams", "emitters") if kind is Beams else ("mines", "mines")
    validate.choice("kind", header.get("kind"), (name,))
    grid = "square" if kind is Beams else header.get("grid")
    shape = validate.shape(grid, header.get("rows"), header.get("columns"))
    fixed = validate.integer(fixed_key, header.get(fixed_key), "a count that fits", 0, shape.cells)
    seconds = validate.seconds("elapsed", header.get("elapsed", 0))
    notes = header.get("notes")
    stored = notes.get("preview") if isinstance(notes, dict) else None
    preview = Preview.from_stored(stored, shape.cells - fixed)
    return SavedGame(kind, path, modified_at(path), shape, fixed, seconds, preview, is_locked(path))
