"""Where settings, best times and autosaves are kept."""

import sys
import time
from pathlib import Path

import platformdirs


def settings_folder() -> Path:
    """The folder of settings.json. It may not exist yet."""
    if sys.platform == "darwin":  # where platformdirs would give another than the releases did
        return Path.home() / "Library/Preferences/gpucomb"
    return platformdirs.user_config_path("gpucomb", appauthor=False)


def data_folder() -> Path:
    """The folder of the records and the autosaves. It may not exist yet."""
    if sys.platform == "darwin":  # where platformdirs would follow XDG_DATA_HOME
        return Path.home() / "Library/Application Support/gpucomb"
    return platformdirs.user_data_path("gpucomb", appauthor=False)


def quarantine(path: Path) -> Path:
    """Rename a damaged file, so that nothing in it is lost, and return its new path."""
    return path.rename(path.with_name(f"{path.name}.damaged-{time.time_ns()}"))
