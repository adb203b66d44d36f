"""Run the tests and benchmarks that need a real card, in under 8 minutes: `make gpu-check`.

It needs no display, Qt or network. A step that fails, or runs out of its time, does not stop the
others. This file uses only the standard library, so that it can report what else is missing.
"""

import argparse
import json
import os
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).parents[1]
# All that a report's folder holds.
_FILES = (
    "summary.md",
    "log.txt",
    "frame.png",
    "bench.json",
    "fill.json",
    "peers.json",
    "peers.png",
)
_QUOTED_LINES = 40  # from the end of a step's output, in the summary
_REAL_CARD = "a real card"
_GRAPHICS = ("vispy", "OpenGL", "cuda.bindings")

# A short script that launches most kernels, for compute-sanitizer to watch.
_SANITIZED_SCRIPT = """
import gpucomb
game = gpucomb.Game(300, 500, "5%", seed=1, backend="cuda")
game.mark(0, 0)
game.reveal(150, 250)
game.chord(150, 250)
game.symbols()
game.mine_mask()
game = gpucomb.Game(70, 130, "18%", seed=1, start="no-guess", backend="cuda")
gpucomb.solve(game)
gpucomb.hint(game)
from gpucomb.bench.bandwidth import time_blocks
time_blocks(gpucomb.mines.game.state_of(game).backend, 10**4, 10**9)
"""
# A picture alone proves nothing, since the copy through the host draws the same one.
_ZERO_COPY_SCRIPT = """
from gpucomb.interop import SharedBuffer
from gpucomb.render.gl.headless import headless_canvas
with headless_canvas(0) as canvas, SharedBuffer(1, "f4") as buffer:
    print(canvas.renderer)
    assert buffer.zero_copy, "it copies through the host"
"""


class Step(NamedTuple):
    """One command of the check."""

    name: str
    seconds: int  # reserved for it; it also gets what earlier steps leave
    command: list[str]
    needs: tuple[str, ...] = ()  # modules or programs, without which it is skipped


def steps(out: Path, emulated: bool) -> Iterator[Step]:
    """Yield the steps, the most valuable first, since time may run out.

    A rehearsal on the stand-in takes the same steps at small sizes.
    """
    python = [sys.executable]
    if emulated:
        python += ["-m", "tests.simt", "--unchecked"]
    gpucomb = [*python, "-m", "gpucomb"]
    cuda = ["--backend", "cuda"]
    bench = [*gpucomb, "bench", *cuda, "--json"]

    def sized(real: str, small: str) -> list[str]:
        return (small if emulated else real).split()

    yield Step("What was found", 15, [*gpucomb, "info"])

    engine = "tests/mines tests/compute tests/solver/test_deduction.py -k not(cpu)"
    engine += " --ignore tests/compute/test_compilation.py"
    chosen = sized(engine, "tests/compute/test_cards.py -k auto")
    yield _pytest_step("Tests of the engine", chosen, needs=("scipy",))

    board = sized("--rows 1e5 --columns 1e5", "--rows 70 --columns 70")
    yield Step("Benchmark", 55, [*bench, str(out / "bench.json"), *board])

    size = sized("--size 1280x720", "--size 160x90")
    render = [*gpucomb, "render", str(out / "frame.png"), *cuda, *size]
    ripple = ["--seed", "3", "--reveal", "3,4", "--time", "0.5"]
    yield Step("Interop through EGL", 15, [*render, *ripple], _GRAPHICS)
    yield Step("Zero-copy interop", 10, [*python, "-c", _ZERO_COPY_SCRIPT], _GRAPHICS)
    drawing = "tests/test_interop.py tests/render/test_scene.py"
    chosen = sized(drawing, "tests/test_interop.py -k drawn")
    yield _pytest_step("Tests of interop", chosen, needs=(*_GRAPHICS, "PIL"))

    fill = sized("--fill 95%", "--fill 0.0001% --duration 0.1s")
    yield Step("A board that fills the card", 80, [*bench, str(out / "fill.json"), *fill])

    for tool in ("memcheck", "initcheck", "synccheck"):
        sanitizer = ["compute-sanitizer", "--tool", tool, "--error-exitcode", "1"]
        command = [*sanitizer, *python, "-c", _SANITIZED_SCRIPT]
        yield Step(f"compute-sanitizer, {tool}", 15, command, (_REAL_CARD, "compute-sanitizer"))

    compare = [*python, "-m", "benchmarks.compare", str(out), *cuda, "--sides"]
    yield Step("Baselines", 75, [*compare, *sized("1024 31623", "32")])
    launch_sizes = [*python, "-m", "benchmarks.launch_sizes", *sized("50000", "16")]
    yield Step("Launch sizes", 30, launch_sizes)


def _pytest_step(name: str, chosen: list[str], needs: tuple[str, ...]) -> Step:
    command = [sys.executable, "-m", "pytest", "-q", "--tb=short", "-p", "no:cacheprovider"]
    command += ["--continue-on-collection-errors", "-m", "not needs_display", *chosen]
    return Step(name, 60, command, ("pytest", *needs))


def is_missing(need: str, emulated: bool) -> bool:
    """Whether this machine lacks a program, a module or a real card."""
    if need == _REAL_CARD:
        return emulated
    if shutil.which(need):
        return False
    package = need.split(".")[0]  # find_spec raises for a module whose package is missing
    return not (find_spec(package) and find_spec(need))


def run(command: list[str], seconds: float) -> tuple[str, str]:
    """Run a command with no display and a time limit. Return its verdict and its output."""
    hidden = ("DISPLAY", "WAYLAND_DISPLAY")
    environment = {name: value for name, value in os.environ.items() if name not in hidden}
    with tempfile.TemporaryFile() as output:
        process = subprocess.Popen(
            command,
            cwd=ROOT,
            env=environment | {"PYTHONUNBUFFERED": "1"},
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
            start_new_session=True,
        )
        try:
            verdict = "passed" if process.wait(seconds) == 0 else "FAILED"
        except subprocess.TimeoutExpired:
            verdict = "FAILED: out of time"
        finally:
            with suppress(ProcessLookupError):  # a sanitizer's child too, which holds the card
                os.killpg(process.pid, signal.SIGKILL)
            process.wait()
        output.seek(0)
        return verdict, output.read().decode(errors="replace")


class _Report:
    """The summary and the log. Both are written after every step, in case the machine is lost."""

    def __init__(self, out: Path, emulated: bool) -> None:
        self._out = out
        out.mkdir(parents=True, exist_ok=True)
        for name in _FILES:
            (out / name).unlink(missing_ok=True)
        if emulated:
            title = "EMULATED on the CPU stand-in: no figure here is a GPU measurement"
        else:
            title = "on the card that the first step names"
        self._table = [f"# GPU check: {title}\n", "| Step | Result | Seconds |", "|---|---|---|"]
        self._quotes: list[str] = []

    def add(self, step: Step, verdict: str, seconds: float, output: str) -> None:
        """Record and print the outcome of a step."""
        row = f"| {step.name} | {verdict} | {seconds:.0f} |"
        print(row, flush=True)
        self._table.append(row)
        if output:
            tail = "\n".join(output.splitlines()[-_QUOTED_LINES:])
            self._quotes.append(f"\n## {step.name}\n\n```\n{tail}\n```")
        summary = "\n".join(self._table + self._quotes) + "\n"
        (self._out / "summary.md").write_text(summary, encoding="utf-8")
        with (self._out / "log.txt").open("a", encoding="utf-8") as log:
            log.write(f"=== {step.name}: {json.dumps(step.command)}\n{output}\n")


def check(out: Path, all_steps: list[Step], emulated: bool) -> bool:
    """Run the steps, and write their report to a folder. Tell whether none of them failed."""
    report = _Report(out, emulated)
    allowed = sum(step.seconds for step in all_steps)
    if emulated:
        allowed *= 2  # a rehearsal has to build the stand-in too
    deadline = time.monotonic() + allowed
    passed = True
    for index, step in enumerate(all_steps):
        began = time.monotonic()
        missing = [need for need in step.needs if is_missing(need, emulated)]
        if missing:
            verdict = f"skipped: needs {', '.join(missing)}"
            output = ""
        else:
            reserved = sum(later.seconds for later in all_steps[index + 1 :])
            verdict, output = run(step.command, max(deadline - began - reserved, step.seconds))
        if verdict.startswith("FAILED"):
            passed = False
        report.add(step, verdict, time.monotonic() - began, output)
    for temp_path in out.glob(".gpucomb-*.part"):  # left by a step that was killed
        temp_path.unlink()
    return passed


def main() -> int:
    """Run the check, or its rehearsal, and return the exit status."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", type=Path, help="the report's folder")
    parser.add_argument("--rehearse", action="store_true", help="on the CPU stand-in")
    options = parser.parse_args()
    out = options.out.resolve()
    if options.rehearse:
        os.environ["GPUCOMB_TEST_STAND_IN"] = "1"
    else:
        from scripts.cuda_extra import ask_driver

        _, cards = ask_driver()
        if not cards:
            sys.exit("There is no NVIDIA card here. To rehearse: make gpu-check ARGS=--rehearse")
    missing = [need for need in ("numpy", "psutil") if not find_spec(need)]
    if missing:
        sys.exit(f"{sys.executable} lacks {' and '.join(missing)}, without which no step can run")
    passed = check(out, list(steps(out, options.rehearse)), options.rehearse)
    print(f"The report is in {out}")
    return 0 if passed else 1


if __name__ == "__main__":
    sys.exit(main())
