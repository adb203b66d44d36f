"""The versions that a report names."""

import platform
from contextlib import suppress
from importlib import metadata

VERSION = "0.1.0"
_PACKAGES = """
    numpy vispy PyOpenGL PySide6-Essentials cupy-cuda12x cupy-cuda13x cupy cuda-bindings
    nvidia-ml-py
"""


def versions() -> dict[str, str]:
    """The versions of gpucomb, Python, and those of the packages that matter and are installed."""
    found = {"gpucomb": VERSION, "Python": platform.python_version()}
    for package in _PACKAGES.split():
        with suppress(metadata.PackageNotFoundError):
            found[package] = metadata.version(package)
    return found
