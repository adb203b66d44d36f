"""Settings that last. Trouble with their file is told, and never stops the game."""

import json
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from gpucomb.atomic_write import atomic_write
from gpucomb.errors import error_message
from gpucomb.grid import GRIDS
from gpucomb.mines.levels import DEFAULT_LEVEL, LEVELS
from gpucomb.mines.params import STARTS
from gpucomb.render.themes import DEFAULT_THEME, THEMES
from gpucomb.storage.paths import quarantine, settings_folder

VERSION = 1
_SIDES = range(90, 32_768)
# Each setting's default, and the values that it may have.
_SETTINGS: dict[str, tuple[Any, Any]] = {
    "theme": (DEFAULT_THEME, THEMES),
    "unsure_marks": (True, (False, True)),
    "reduced_motion": (False, (False, True)),
    "width": (1280, _SIDES),
    "height": (720, _SIDES),
    "level": (DEFAULT_LEVEL, LEVELS),
    "grid": ("hex", GRIDS),
    "start": ("opening", STARTS),
}


class Settings:
    def __init__(self, on_warning: Callable[[str], object]) -> None:
        self._path, self._complain = settings_folder() / "settings.json", on_warning
        self._values = {name: default for name, (default, _) in _SETTINGS.items()} | self._read()

    def __getitem__(self, name: str) -> Any:
        return self._values[name]

    def change(self, **changes: object) -> None:
        """Only these are written, so what another window or a later release stored stays."""
        changes = {name: value for name, value in changes.items() if _is_allowed(name, value)}
        if all(self[name] == value for name, value in changes.items()):
            return
        self._values |= changes
        try:
            self._path.parent.mkdir(parents=True, exist_ok=True)
            stored = {"version": VERSION} | self._read() | changes
            with atomic_write(self._path) as draft:
                draft.write_text(json.dumps(stored, indent=1) + "\n", encoding="utf-8")
        except OSError as error:
            self._complain(f"The settings could not be stored ({error_message(error)}).")

    def _read(self) -> dict[str, Any]:
        try:
            stored = json.loads(self._path.read_bytes())
            if not isinstance(stored, dict):
                raise ValueError("it is not a JSON object")
            for name in stored.keys() & _SETTINGS.keys():
                if not _is_allowed(name, stored[name]):
                    raise ValueError(f"{name} cannot be {json.dumps(stored[name])[:40]}")
        except FileNotFoundError:
            return {}
        except (OSError, ValueError, RecursionError) as error:
            fate = "are ignored"
            with suppress(OSError):
                fate = f"were set aside as {quarantine(self._path)}"
            self._complain(f"The settings are damaged ({error_message(error)}), and {fate}.")
            return {}
        return stored


def _is_allowed(name: str, value: object) -> bool:
    default, allowed = _SETTINGS[name]
    return type(value) is type(default) and value in allowed
