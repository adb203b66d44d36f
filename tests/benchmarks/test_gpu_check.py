"""`make gpu-check`, which must work the first time that it meets a real card."""

import os
import shlex
import signal
import sys
import time

import psutil
import pytest

from benchmarks import gpu_check
from benchmarks.step_runner import Step, run_steps
from gpucomb.compute.cuda.signatures import Signatures
from gpucomb.compute.cuda.source import kernel_source
from tests.hardware import run

PYTHON = [sys.executable, "-c"]
WORKS = Step("works", 60, [*PYTHON, "pass"])
FAILS = Step("fails", 60, [*PYTHON, "raise SystemExit('why')"])
LACKS = Step("lacks", 0, [], ("no_such_module",))


def summary_of(steps, out):
    """Run steps, with only the time that each reserves. Return the result and the summary."""
    result = run_steps(steps, out, "# A check", seconds=0)
    return result, (out / "summary.md").read_text()


def real_steps(name, out):
    return [step for step in gpu_check.steps(out, emulated=False) if name in step.name]


def pytest_arguments(step):
    return step.command[step.command.index("pytest") + 1 :]


def is_running(pid):
    try:
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


@pytest.fixture
def in_the_background():
    """Ignore SIGINT, as a job does that a shell starts with `&`."""
    outer = signal.signal(signal.SIGINT, signal.SIG_IGN)
    yield
    signal.signal(signal.SIGINT, outer)


def test_it_fits_in_8_minutes(tmp_path):
    assert sum(step.seconds for step in gpu_check.steps(tmp_path, emulated=False)) <= 460


def test_it_carries_on_past_a_failure(tmp_path):
    result, summary = summary_of([FAILS, LACKS, WORKS], tmp_path)
    assert result == "FAILED"
    for line in ("Result: FAILED", "fails | FAILED", "why", "no_such_module", "works | passed"):
        assert line in summary


@pytest.mark.parametrize(
    ("steps", "result", "status"),
    [([WORKS], "passed", 0), ([LACKS, WORKS], "incomplete", 1), ([LACKS, FAILS], "FAILED", 1)],
)
def test_it_succeeds_only_if_no_step_is_skipped(tmp_path, monkeypatch, steps, result, status):
    monkeypatch.setattr(gpu_check, "steps", lambda *_: steps)
    monkeypatch.setattr(gpu_check, "ask_driver", lambda: (13000, [(9, 0)]))
    monkeypatch.setattr(sys, "argv", ["gpu_check", str(tmp_path), "--kit", str(tmp_path / "none")])
    monkeypatch.setenv("GPUCOMB_TEST_STAND_IN", "1")
    assert gpu_check.main() == status
    assert f"Result: {result}\n" in (tmp_path / "summary.md").read_text()
    assert "GPUCOMB_TEST_STAND_IN" not in os.environ, "its tests would not have used the card"


def test_a_report_that_is_cut_short_does_not_say_passed(tmp_path):
    shows_the_summary = Step("shows", 60, ["cp", str(tmp_path / "summary.md"), f"{tmp_path}/early"])
    assert summary_of([WORKS, shows_the_summary], tmp_path)[0] == "passed"
    assert "Result: incomplete" in (tmp_path / "early").read_text()


def test_a_step_that_is_out_of_time_gets_sigint_and_keeps_its_output(tmp_path, in_the_background):
    # The shell stands for a sanitizer: it is the child that has something to say.
    child = shlex.join(["sh", "-c", "trap 'echo stopped; exit' INT; echo began; sleep 600"])
    hangs = Step("hangs", 2, ["sh", "-c", f"trap : INT; {child}; exit 0"])
    result, summary = summary_of([hangs, WORKS], tmp_path)
    assert result == "FAILED"
    for line in ("hangs | FAILED: out of time", "began\nstopped", "works | passed"):
        assert line in summary


def test_a_step_that_ignores_sigint_is_killed_with_its_child(tmp_path):
    hangs = Step("hangs", 1, ["sh", "-c", "trap '' INT; sleep 600 & echo $!; wait"])
    assert "hangs | FAILED: out of time" in summary_of([hangs], tmp_path)[1]
    child = int((tmp_path / "log.txt").read_text().split()[-1])
    deadline = time.monotonic() + 10
    while is_running(child):
        assert time.monotonic() < deadline, "the child is still there"
        time.sleep(0.01)


def test_the_engine_needs_nothing_from_the_kit(tmp_path):
    for module in ("vispy", "OpenGL", "hypothesis", "PySide6"):
        (tmp_path / f"{module}.py").write_text("raise ImportError('this machine lacks it')")
    [engine] = real_steps("engine", tmp_path)
    assert engine.needs == ("pytest", "scipy")
    bare = {"PYTHONPATH": str(tmp_path), "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
    done = run(*engine.command, "--collect-only", **bare)
    assert done.returncode == 0, done.stdout
    assert "test_every_kernel_agrees" in done.stdout
    assert "flood_stays_within_5_bits" not in done.stdout, "it draws, in a process of its own"


# Both scripts run pytest with the arguments that they are given.
LIST_LAUNCHES = """
import sys, pytest
from tests.simt.kernel import RawKernel

launched = set()
launch = RawKernel.__call__
RawKernel.__call__ = lambda kernel, *rest: (launched.add(kernel.name), launch(kernel, *rest))
status = pytest.main(sys.argv[1:])
print(*sorted(launched))
sys.exit(status)
"""
# The real CuPy lets its allocator be chosen with no card, and no test is run.
TELL_IF_POOLED = """
import sys, cupy, pytest
import tests.hardware

tests.hardware.EMULATED = False
status = pytest.main([*sys.argv[1:], "--collect-only"])
print(cupy.cuda.get_allocator() == cupy.get_default_memory_pool().malloc)
sys.exit(status)
"""


@pytest.fixture
def sanitized(tmp_path):
    """The arguments of the pytest that every tool of the sanitizer watches."""
    steps = real_steps("compute-sanitizer", tmp_path)
    assert len(steps) == 3
    [arguments] = {tuple(pytest_arguments(step)) for step in steps}
    return arguments


@pytest.mark.slow
def test_the_sanitizer_sees_every_kernel(sanitized):
    done = run(*PYTHON, LIST_LAUNCHES, *sanitized, GPUCOMB_TEST_STAND_IN="1")
    assert done.returncode == 0, done.stdout
    assert done.stdout.splitlines()[-1].split() == sorted(Signatures(kernel_source()).kernels)


@pytest.mark.slow
def test_the_sanitizer_runs_without_the_pool(sanitized):
    with_pool = [argument for argument in sanitized if argument != "--no-memory-pool"]
    for arguments, is_pooled in ((sanitized, "False"), (with_pool, "True")):
        done = run(*PYTHON, TELL_IF_POOLED, *arguments)
        assert done.returncode == 0, done.stdout + done.stderr
        assert done.stdout.splitlines()[-1] == is_pooled


@pytest.mark.slow
def test_it_rehearses_on_the_stand_in_and_says_so(tmp_path):
    out = tmp_path / "report"
    kit = tmp_path / "kit"
    kit.mkdir()
    places = f"REPORT={out}", f"KIT={kit}", f"PYTHON={sys.executable}"
    done = run("make", "gpu-check", "ARGS=--rehearse", *places)
    summary = (out / "summary.md").read_text()
    assert done.returncode == 0, summary
    assert "EMULATED" in summary.splitlines()[0]
    assert "Taken from the kit: nothing" in summary
    assert summary.count("| passed") == len(list(gpu_check.steps(out, emulated=True)))
    assert sorted(file.name for file in out.iterdir()) == sorted(gpu_check._FILES)
    for name in ("bench.json", "fill.json", "peers.json"):
        assert "emulated" in (out / name).read_text()
