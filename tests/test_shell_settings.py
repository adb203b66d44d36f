"""The suite gives the same results however its shell is set up."""

import sys

from tests.hardware import run


def test_ctrl_c_reaches_a_test_in_a_background_job():
    pressing_ctrl_c = "tests/mines/test_batch.py::test_ctrl_c_waits_for_the_end_of_a_step"
    pytest = sys.executable, "-m", "pytest", "-p", "no:cacheprovider", pressing_ctrl_c
    job = run("sh", "-c", '"$@" & wait $!', "sh", *pytest)
    assert job.returncode == 0, job.stdout


def test_qt_starts_in_silence_whatever_the_locale(monkeypatch):
    monkeypatch.setenv("LC_ALL", "C")
    code = "from PySide6.QtCore import QCoreApplication; QCoreApplication()"
    started = run(sys.executable, "-c", code)
    assert (started.returncode, started.stderr) == (0, "")
