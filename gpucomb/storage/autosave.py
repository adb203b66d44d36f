"""Each window's game in progress, in a file of its own.

A window locks its file while it lives, and so does a game in the terminal.
An unlocked file is a game that waits to be resumed.
"""

import secrets
import signal
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, Generic, TypeVar

from filelock import BaseFileLock

from gpucomb.beams.puzzle import Beams
from gpucomb.compute.protocols import Backend
from gpucomb.errors import BackendError, FormatError, LaterReleaseError, error_message
from gpucomb.formats import dispatch
from gpucomb.mines.game import Game
from gpucomb.session.base import Session
from gpucomb.storage.locks import try_lock, unlock
from gpucomb.storage.paths import data_folder, quarantine
from gpucomb.storage.preview import Preview
from gpucomb.system.memory import format_bytes

GameT = TypeVar("GameT", Game, Beams)

HUGE_BYTES = 10**9  # a game of this size is saved only if the player agrees
_BYTES_A_SECOND = 10**9  # what a save is taken to do, until one has been timed
_WAIT_FOR_EACH_SECOND_SAVING = 50  # so that saves hold a game up for 2% of the time at most


class AutosaveFile(Generic[GameT]):
    """One window's autosave, for games of one kind: Game or Beams."""

    def __init__(self, kind: type[GameT]) -> None:
        self._kind: type[GameT] = kind
        self._folder = autosave_folder(kind)
        self.path: Path | None = None  # until the game has a file
        self._lock: BaseFileLock | None = None
        self._last_store = 0, 0.0  # its bytes, and its seconds

    def resume(
        self, backend: Backend, on_warning: Callable[[str], object]
    ) -> dispatch.Opened[GameT] | None:
        """Lock and open the newest game that no window has. Return None if there is no such game.

        A file that cannot be opened is skipped, and `on_warning` gets a sentence about it.
        """
        for path in sorted(self._folder.glob("*.comb"), key=modified_at, reverse=True):
            try:
                if self._claim(path):
                    return dispatch.open_as(self._kind, path, backend)
            except FileNotFoundError:  # its window has just finished it
                pass
            except (LaterReleaseError, OSError, MemoryError, BackendError) as error:
                cause = error_message(error).removeprefix(f"{path}: ")
                on_warning(f"The game in {path} is kept, but cannot be resumed: {cause}.")
            except FormatError as error:
                with suppress(OSError):
                    on_warning(f"A saved game was set aside as {quarantine(path)}: {error}.")
            self.release()
        return None

    def take_over(self, path: Path, backend: Backend) -> dispatch.Opened[GameT]:
        """Lock a file, and return its game. Raise ValueError if another window has the file."""
        if not self._claim(path):
            raise ValueError("that game is open in another window")
        try:
            return dispatch.open_as(self._kind, path, backend)
        except BaseException:
            self.release()
            raise

    def store(self, session: Session[Any], viewpoint: object = None) -> None:
        """Save the session's game if it needs an autosave, and otherwise delete its file."""
        if not session.needs_autosave:
            if self.path:
                self.path.unlink(missing_ok=True)
            return
        if self.path is None:
            self._folder.mkdir(parents=True, exist_ok=True)
            self._claim(self._folder / f"{secrets.token_hex(8)}.comb")
        assert self.path is not None  # nobody else can have a new name
        began = time.monotonic()
        session.read_clock()
        extras = {"preview": Preview.of(session.game)._asdict(), "view": viewpoint}
        dispatch.save(session.game, self.path, session.metadata | extras)
        self._last_store = session.saved_bytes, time.monotonic() - began

    def seconds_to_store(self, session: Session[Any]) -> float:
        """Estimate how long `store` will take, from the last save of a game of this size."""
        size, seconds = self._last_store
        return seconds if size == session.saved_bytes else session.saved_bytes / _BYTES_A_SECOND

    def seconds_between_stores(self, session: Session[Any]) -> float:
        """Return how long to wait after a change before saving."""
        return _WAIT_FOR_EACH_SECOND_SAVING * self.seconds_to_store(session)

    def release(self) -> None:
        """Unlock the file, so that it can be resumed later. The next `store` makes a new file."""
        if self._lock:
            unlock(self._lock)
        self.path = None
        self._lock = None

    def _claim(self, path: Path) -> bool:
        """Lock a file and make it this game's. Return False if another window has it."""
        self._lock = try_lock(path)
        self.path = path if self._lock else None
        return self._lock is not None


def autosave_folder(kind: type[Game] | type[Beams]) -> Path:
    """The folder of the autosaves of one kind. It may not exist yet."""
    return data_folder() / ("beams" if kind is Beams else "autosaves")


def question_before_storing(session: Session[Any]) -> str | None:
    """Return the question to ask before saving a huge game, or None for any other game."""
    if session.saved_bytes < HUGE_BYTES or not session.needs_autosave:
        return None
    size = format_bytes(session.saved_bytes)
    return f"Save this game, to resume it later? That writes up to {size}."


def ending_signals() -> list[signal.Signals]:
    """Return the signals on which to save and end, less any that are ignored, as by nohup."""
    numbers = [each for each in signal.Signals if each.name in ("SIGTERM", "SIGHUP")]
    return [number for number in numbers if signal.getsignal(number) != signal.SIG_IGN]


def stored_viewpoint(metadata: object) -> object:
    """Return the viewpoint in an autosave's metadata, unchecked, or None if there is none."""
    return metadata.get("view") if isinstance(metadata, dict) else None


def modified_at(path: Path) -> int:
    """When a file was last written, in nanoseconds since 1970; or 0 if it has gone."""
    try:
        return path.stat().st_mtime_ns
    except OSError:
        return 0
