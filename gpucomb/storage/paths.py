"""Where settings, best times and autosaves are kept."""

import time
from pathlib import Path

from PySide6.QtCore import QStandardPaths

_LOCATION = QStandardPaths.StandardLocation


def settings_folder() -> Path:
    """The folder of settings.json. It may not exist yet."""
    return Path(QStandardPaths.writableLocation(_LOCATION.GenericConfigLocation), "gpucomb")


def data_folder() -> Path:
    """The folder of the best times and the autosaves. It may not exist yet."""
    return Path(QStandardPaths.writableLocation(_LOCATION.GenericDataLocation), "gpucomb")


def quarantine(path: Path) -> Path:
    """Rename a damaged file, so that nothing in it is lost, and return its new path."""
    return path.rename(path.with_name(f"{path.name}.damaged-{time.time_ns()}"))
