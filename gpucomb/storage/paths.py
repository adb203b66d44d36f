"""Where settings, records and autosaves are kept."""

import time
from pathlib import Path

from PySide6.QtCore import QStandardPaths

_PLACES = QStandardPaths.StandardLocation


def settings_folder() -> Path:
    return Path(QStandardPaths.writableLocation(_PLACES.GenericConfigLocation), "gpucomb")


def data_folder() -> Path:
    return Path(QStandardPaths.writableLocation(_PLACES.GenericDataLocation), "gpucomb")


def quarantine(path: Path) -> Path:
    """Rename a file that cannot be read, so that nothing in it is lost."""
    return path.rename(path.with_name(f"{path.name}.damaged-{time.time_ns()}"))
