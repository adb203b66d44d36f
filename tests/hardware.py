"""Which card the tests have, and how to run a program of ours apart from them."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]


def _has_card():
    # Asked in another process: once the real driver is loaded, the stand-in cannot replace it.
    code = "from scripts.cuda_extra import ask_driver; raise SystemExit(not ask_driver()[1])"
    return subprocess.run([sys.executable, "-c", code], cwd=ROOT, check=False).returncode == 0


EMULATED = bool(os.environ.get("GPUCOMB_TEST_STAND_IN")) or not _has_card()
PYTHON_WITH_CARD = [sys.executable, *(["-m", "tests.simt"] if EMULATED else [])]

stand_in_only = pytest.mark.skipif(not EMULATED, reason="looks inside the stand-in")


def environment(**changes):
    """This process's, with no display, and in UTF-8: Qt prints a warning in any other locale."""
    hidden = ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")
    inherited = {name: value for name, value in os.environ.items() if name not in hidden}
    return inherited | {"LC_ALL": "C.UTF-8"} | changes


def run(*command, typed="", cwd=ROOT, **variables):
    return subprocess.run(
        [str(word) for word in command],
        input=typed,
        cwd=cwd,
        env=environment(**variables),
        capture_output=True,
        text=True,
        errors="surrogateescape",
        timeout=400,
        check=False,
    )


def gpucomb(*words, **options):
    return run(sys.executable, "-m", "gpucomb", *words, **options)
