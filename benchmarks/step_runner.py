"""Run the steps of `make gpu-check` within their time, and write the report.

A step that fails, or runs out of its time, does not stop the others.
"""

import json
import os
import shutil
import signal
import subprocess
import tempfile
import time
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).parents[1]

PASSED = "passed"
FAILED = "FAILED"
INCOMPLETE = "incomplete"
_SKIPPED = "skipped"

_QUOTED_LINES = 40  # from the end of a step's output, in the summary
_MAX_SECONDS_TO_STOP = 5  # between SIGINT and SIGKILL


class Step(NamedTuple):
    """One command of the check."""

    name: str
    seconds: int  # reserved for it; it also gets what earlier steps leave
    command: list[str]
    needs: tuple[str, ...] = ()  # modules or programs, without which it is skipped


def run_steps(steps: list[Step], out: Path, heading: str, seconds: float) -> str:
    """Run steps within `seconds`, and write summary.md and log.txt to a folder.

    Return FAILED if a step failed, else INCOMPLETE if one was skipped, and else PASSED.
    """
    report = _Report(out, heading, len(steps))
    deadline = time.monotonic() + seconds
    for index, step in enumerate(steps):
        began = time.monotonic()
        missing = [need for need in step.needs if _is_missing(need)]
        if missing:
            verdict = f"{_SKIPPED}: needs {', '.join(missing)}"
            output = ""
        else:
            reserved = sum(later.seconds for later in steps[index + 1 :])
            verdict, output = _run(step.command, max(deadline - began - reserved, step.seconds))
        report.add(step, verdict, time.monotonic() - began, output)
    return report.result()


def _is_missing(need: str) -> bool:
    """Whether this machine lacks a program or a module."""
    if shutil.which(need):
        return False
    package = need.split(".")[0]  # find_spec raises for a module whose package is missing
    return not (find_spec(package) and find_spec(need))


def _run(command: list[str], seconds: float) -> tuple[str, str]:
    """Run a command with no display and a time limit. Return its verdict and its output.

    Shortly before the limit it gets SIGINT, on which pytest prints the failures that it has met,
    and Python the line that it had reached.
    """
    hidden = ("DISPLAY", "WAYLAND_DISPLAY")
    environment = {name: value for name, value in os.environ.items() if name not in hidden}
    environment["PYTHONUNBUFFERED"] = "1"
    # Whatever plugins the machine has are slow to load, and a warning from one would fail a test.
    environment["PYTEST_DISABLE_PLUGIN_AUTOLOAD"] = "1"
    seconds_to_stop = min(_MAX_SECONDS_TO_STOP, seconds / 4)
    with tempfile.TemporaryFile() as output:
        process = subprocess.Popen(
            command,
            cwd=ROOT,
            env=environment,
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
            start_new_session=True,
            # A shell's background job ignores SIGINT, and its children would inherit that.
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        )
        try:
            verdict = PASSED if process.wait(seconds - seconds_to_stop) == 0 else FAILED
        except subprocess.TimeoutExpired:
            verdict = f"{FAILED}: out of time"
            _signal_group(process.pid, signal.SIGINT)
            with suppress(subprocess.TimeoutExpired):
                process.wait(seconds_to_stop)
        finally:
            _signal_group(process.pid, signal.SIGKILL)
            process.wait()
        output.seek(0)
        return verdict, output.read().decode(errors="replace")


def _signal_group(leader: int, number: signal.Signals) -> None:
    """Signal a step and its children: under a sanitizer, it is the child that holds the card."""
    with suppress(ProcessLookupError):
        os.killpg(leader, number)


class _Report:
    """The summary and the log. Both are written after every step, in case the machine is lost."""

    def __init__(self, out: Path, heading: str, step_count: int) -> None:
        self._out = out
        self._heading = heading
        self._step_count = step_count
        self._verdicts: list[str] = []
        self._table = ["| Step | Result | Seconds |", "|---|---|---|"]
        self._quotes: list[str] = []

    def result(self) -> str:
        """The result of the whole check. It is incomplete while there are steps to come."""
        if any(verdict.startswith(FAILED) for verdict in self._verdicts):
            return FAILED
        return PASSED if self._verdicts.count(PASSED) == self._step_count else INCOMPLETE

    def add(self, step: Step, verdict: str, seconds: float, output: str) -> None:
        """Record and print the outcome of a step."""
        row = f"| {step.name} | {verdict} | {seconds:.0f} |"
        print(row, flush=True)
        self._verdicts.append(verdict)
        self._table.append(row)
        if output:
            tail = "\n".join(output.splitlines()[-_QUOTED_LINES:])
            self._quotes.append(f"\n## {step.name}\n\n```\n{tail}\n```")
        lines = [f"{self._heading}\n", f"Result: {self.result()}\n", *self._table, *self._quotes]
        (self._out / "summary.md").write_text("\n".join(lines) + "\n", encoding="utf-8")
        with (self._out / "log.txt").open("a", encoding="utf-8") as log:
            log.write(f"=== {step.name}: {json.dumps(step.command)}\n{output}\n")
