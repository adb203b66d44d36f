"""The settings that last between runs. Trouble with their file never stops the game."""

import json
from collections.abc import Callable, Container
from contextlib import suppress
from typing import Any, NamedTuple

from gpucomb.errors import error_message
from gpucomb.grid import GRIDS
from gpucomb.mines.levels import DEFAULT_LEVEL, LEVELS, MARATHON
from gpucomb.mines.params import STARTS
from gpucomb.render.themes import DEFAULT_THEME, THEMES
from gpucomb.storage.paths import quarantine, settings_folder
from gpucomb.system.atomic_write import atomic_write

VERSION = 1


class _Setting(NamedTuple):
    """A setting's default, and the values that it may have: with no choices, any of that type."""

    default: Any
    choices: Container[Any] | None = None

    def allows(self, value: object) -> bool:
        """Whether this release can use a value."""
        if type(value) is not type(self.default):
            return False
        return self.choices is None or value in self.choices


_WINDOW_SIDES = range(90, 32_768)
_SETTINGS = {
    "theme": _Setting(DEFAULT_THEME, THEMES),
    "unsure_marks": _Setting(True),
    "reduced_motion": _Setting(False),
    "width": _Setting(1280, _WINDOW_SIDES),
    "height": _Setting(720, _WINDOW_SIDES),
    # A marathon is begun only on request, and never because the last game was one.
    "level": _Setting(DEFAULT_LEVEL, LEVELS.keys() - {MARATHON}),
    "grid": _Setting("hex", GRIDS),
    "start": _Setting("opening", STARTS),
    "custom_board": _Setting({}),  # what was typed in each field of the dialog
    "folder": _Setting(""),  # of the last file that was opened or written
}


class Settings:
    """settings.json, read like a dict. `on_warning` gets a sentence about any trouble.

    Other windows and other releases share the file, so only what has changed is written. A stored
    value that this release cannot use stays in the file, and reads as the default.
    """

    def __init__(self, on_warning: Callable[[str], object]) -> None:
        self._path = settings_folder() / "settings.json"
        self._on_warning = on_warning
        self._stored = self._read()
        unknown = [
            f"{name} = {json.dumps(value)[:40]}"
            for name, value in self._stored.items()
            if name in _SETTINGS and not _SETTINGS[name].allows(value)
        ]
        if unknown:
            on_warning(
                f"This gpucomb does not know the setting {', or '.join(unknown)}. "
                f"It may be from a newer one, so it stays in {self._path}, and is ignored until "
                "you choose another."
            )

    def __getitem__(self, name: str) -> Any:
        setting = _SETTINGS[name]
        value = self._stored.get(name)
        return value if setting.allows(value) else setting.default

    def change(self, **changes: object) -> None:
        """Set and store some settings. A value that is out of range is ignored."""
        changes = {name: value for name, value in changes.items() if _SETTINGS[name].allows(value)}
        # By repr, since a stored 0 equals False but reads as the default.
        if all(repr(self._stored.get(name, self[name])) == repr(changes[name]) for name in changes):
            return
        self._stored |= changes
        try:
            self._path.parent.mkdir(parents=True, exist_ok=True)
            merged = {"version": VERSION} | self._read() | changes
            with atomic_write(self._path) as temp_path:
                temp_path.write_text(json.dumps(merged, indent=1) + "\n", encoding="utf-8")
        except OSError as error:
            self._on_warning(f"The settings could not be stored ({error_message(error)}).")

    def _read(self) -> dict[str, Any]:
        """Return the file's contents. A damaged file is set aside, and counts as empty."""
        try:
            stored = json.loads(self._path.read_bytes())
            if not isinstance(stored, dict):
                raise ValueError("it is not a JSON object")
        except FileNotFoundError:
            return {}
        except (OSError, ValueError, RecursionError) as error:
            fate = "are ignored"
            with suppress(OSError):
                fate = f"were set aside as {quarantine(self._path)}"
            self._on_warning(f"The settings are damaged ({error_message(error)}), and {fate}.")
            return {}
        return stored
