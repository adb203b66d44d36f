"""`make gpu-check`, which must work the first time that it meets a real card."""

import sys

from benchmarks import gpu_check
from tests.hardware import run


def test_gpu_check_fits_in_8_minutes_and_its_sanitized_script_runs(tmp_path, unchecked):
    assert sum(step.seconds for step in gpu_check.steps(tmp_path, emulated=False)) <= 460
    names = {}
    exec(gpu_check._SANITIZED_SCRIPT, names)
    assert names["game"].status == "won"


def test_gpu_check_carries_on_past_a_failure_and_a_hang(tmp_path):
    python = [sys.executable, "-c"]
    steps = [
        gpu_check.Step("fails", 3, [*python, "raise SystemExit('why')"]),
        gpu_check.Step("hangs", 1, [*python, "import time; time.sleep(600)"]),
        gpu_check.Step("lacks", 0, [], ("no_such_module",)),
        gpu_check.Step("works", 60, [*python, "pass"]),
    ]
    assert not gpu_check.check(tmp_path, steps, emulated=False)
    summary = (tmp_path / "summary.md").read_text()
    for line in (
        "fails | FAILED",
        "hangs | FAILED: out",
        "needs no_such_module",
        "works | passed",
        "why",
    ):
        assert line in summary


def test_gpu_check_rehearses_on_the_stand_in_and_says_so(tmp_path):
    done = run(
        "make", "gpu-check", "ARGS=--rehearse", f"REPORT={tmp_path}", f"PYTHON={sys.executable}"
    )
    summary = (tmp_path / "summary.md").read_text()
    assert done.returncode == 0, summary
    assert "EMULATED" in summary.splitlines()[0]
    assert summary.count("| passed") == 9
    assert sorted(file.name for file in tmp_path.iterdir()) == sorted(gpu_check._FILES)
    for name in ("bench.json", "fill.json", "peers.json"):
        assert "emulated" in (tmp_path / name).read_text()
