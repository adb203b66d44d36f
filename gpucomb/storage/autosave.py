"""Each window's game in progress, in a file of its own.

A window locks its file while it lives. An unlocked one is a game waiting to be resumed.
"""

import secrets
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, Protocol

from PySide6.QtCore import QLockFile

from gpucomb.beams.puzzle import Beams
from gpucomb.compute.protocols import Backend
from gpucomb.errors import BackendError, FormatError, error_message
from gpucomb.formats import dispatch
from gpucomb.mines.game import Game
from gpucomb.storage.paths import data_folder, quarantine


class Session(Protocol):
    """What keeping a game needs of either table."""

    @property
    def game(self) -> Game | Beams: ...
    @property
    def notes(self) -> dict[str, Any]: ...
    @property
    def state(self) -> object: ...
    @property
    def stored_bytes(self) -> int: ...
    @property
    def needs_autosave(self) -> bool: ...
    @property
    def is_running(self) -> bool: ...
    def read_clock(self) -> float: ...


class AutosaveFile:
    def __init__(self, folder: str = "autosaves") -> None:
        self._folder = data_folder() / folder
        self._path: Path | None = None
        self._lock: QLockFile | None = None

    def resume(
        self, kind: type[dispatch.Kind], backend: Backend, on_warning: Callable[[str], object]
    ) -> dispatch.Opened[dispatch.Kind] | None:
        """The newest game that no window has."""
        for path in sorted(self._folder.glob("*.comb"), key=_modified, reverse=True):
            if not self._claim(path):
                continue
            try:
                return dispatch.open_as(kind, path, backend)
            except FormatError as error:
                with suppress(OSError):
                    on_warning(f"A saved game was set aside as {quarantine(path)}: {error}.")
            except FileNotFoundError:  # its window has just finished it
                pass
            except (OSError, MemoryError, BackendError) as error:
                on_warning(
                    f"The game in {path} is kept, but cannot be resumed: {error_message(error)}."
                )
            self.release()
        return None

    def store(self, table: Session) -> None:
        """Keep the game if there is anything of it to carry on, and else forget it."""
        if not table.needs_autosave:
            self.discard()
            return
        if self._path is None:
            self._folder.mkdir(parents=True, exist_ok=True)
            self._claim(path := self._folder / f"{secrets.token_hex(8)}.comb")
            self._path = path
        table.read_clock()
        dispatch.save(table.game, self._path, table.notes)

    def discard(self) -> None:
        if self._path:
            self._path.unlink(missing_ok=True)

    def release(self) -> None:
        """Leave the file to be resumed. The next game gets another."""
        if self._lock:
            self._lock.unlock()
        self._path = self._lock = None

    def _claim(self, path: Path) -> bool:
        lock = QLockFile(str(path.with_suffix(".lock")))
        lock.setStaleLockTime(0)  # it is stale only once its process has gone
        if lock.tryLock(0):
            self._path, self._lock = path, lock
        return self._path == path


def _modified(path: Path) -> int:
    try:
        return path.stat().st_mtime_ns
    except OSError:
        return 0
