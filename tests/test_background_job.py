"""The suite gives the same results in a job that a shell starts with `&`."""

import sys

from tests.hardware import run


def test_ctrl_c_reaches_a_test_in_a_background_job():
    pressing_ctrl_c = "tests/mines/test_batch.py::test_ctrl_c_waits_for_the_end_of_a_step"
    pytest = sys.executable, "-m", "pytest", "-p", "no:cacheprovider", pressing_ctrl_c
    job = run("sh", "-c", '"$@" & wait $!', "sh", *pytest)
    assert job.returncode == 0, job.stdout
