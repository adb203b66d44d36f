"""The player's files are where the releases put them, which is where Qt says."""

import sys

import pytest

from tests.hardware import run

CODE = """
from PySide6.QtCore import QStandardPaths as Paths
from gpucomb.storage import paths
print(paths.settings_folder(), paths.data_folder())
places = Paths.StandardLocation.GenericConfigLocation, Paths.StandardLocation.GenericDataLocation
print(*(Paths.writableLocation(place) + "/gpucomb" for place in places))
"""


@pytest.mark.parametrize("value", ["", "/somewhere/else", "relative"])
def test_the_folders_are_qt_s(value):
    done = run(sys.executable, "-c", CODE, XDG_CONFIG_HOME=value, XDG_DATA_HOME=value)
    ours, theirs = done.stdout.splitlines()
    assert ours == theirs
