"""Everything that one visit to a card should bring back, in under 8 minutes: `make gpu-check`.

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
_FILES = (
    "summary.md",
    "log.txt",
    "frame.png",
    "bench.json",
    "fill.json",
    "peers.json",
    "peers.png",
)
_MOVES = """
import gpucomb
game = gpucomb.Game(300, 500, "5%", seed=1, backend="cuda")
game.mark(0, 0), game.reveal(150, 250), game.chord(150, 250), game.symbols(), game.mine_mask()
game = gpucomb.Game(70, 130, "18%", seed=1, start="no-guess", backend="cuda")
gpucomb.solve(game), gpucomb.hint(game)
from gpucomb.bench.bandwidth import time_blocks
time_blocks(gpucomb.mines.game.state_of(game).backend, 10**4, 10**9)
"""
# A picture alone proves nothing, since the copy through the host draws the same one.
_ZERO_COPY = """
from gpucomb.interop import SharedBuffer
from gpucomb.render.gl.headless import headless_canvas
with headless_canvas(0) as canvas, SharedBuffer(1, "f4") as buffer:
    print(canvas.renderer)
    assert buffer.zero_copy, "it copies through the host"
"""


class Step(NamedTuple):
    name: str
    seconds: int  # kept for it; it also gets what earlier steps leave
    command: list[str]
    needs: tuple[str, ...] = ()  # modules, or programs


def steps(out: Path, emulated: bool) -> Iterator[Step]:
    """In order of worth, since time may run out. A rehearsal takes them at small sizes."""
    python = [sys.executable, *(["-m", "tests.simt", "--unchecked"] if emulated else [])]
    gpucomb, cuda, graphics = (
        [*python, "-m", "gpucomb"],
        ["--backend", "cuda"],
        ("vispy", "OpenGL", "cuda.bindings"),
    )

    def sized(real: str, small: str) -> list[str]:
        return (small if emulated else real).split()

    def tests(name: str, real: str, small: str, *needs: str) -> Step:
        options = [
            "-q",
            "--tb=short",
            "-p",
            "no:cacheprovider",
            "--continue-on-collection-errors",
            "-m",
        ]
        chosen = [*options, "not needs_display", *sized(real, small)]
        return Step(name, 60, [sys.executable, "-m", "pytest", *chosen], ("pytest", *needs))

    yield Step("What was found", 15, [*gpucomb, "info"])
    engine = "tests/mines tests/compute tests/solver/test_deduction.py -k not(cpu)"
    engine += " --ignore tests/compute/test_compilation.py"
    yield tests("Tests of the engine", engine, "tests/compute/test_cards.py -k auto", "scipy")
    bench = [*gpucomb, "bench", *cuda, "--json"]
    board = sized("--rows 1e5 --columns 1e5", "--rows 70 --columns 70")
    yield Step("Benchmark", 55, [*bench, str(out / "bench.json"), *board])
    picture = sized("--size 1280x720", "--size 160x90")
    render = [*gpucomb, "render", str(out / "frame.png"), *cuda, *picture]
    ripple = ["--seed", "3", "--reveal", "3,4", "--time", "0.5"]
    yield Step("Interop through EGL", 15, [*render, *ripple], graphics)
    yield Step("Zero-copy interop", 10, [*python, "-c", _ZERO_COPY], graphics)
    drawing = "tests/test_interop.py tests/render/test_scene.py"
    yield tests("Tests of interop", drawing, "tests/test_interop.py -k drawn", *graphics, "PIL")
    fill = sized("--fill 95%", "--fill 0.0001% --duration 0.1s")
    yield Step("A board that fills the card", 80, [*bench, str(out / "fill.json"), *fill])
    for tool in ("memcheck", "initcheck", "synccheck"):
        sanitizer = ["compute-sanitizer", "--tool", tool, "--error-exitcode", "1"]
        command = [*sanitizer, *python, "-c", _MOVES]
        yield Step(f"compute-sanitizer, {tool}", 15, command, ("a real card", sanitizer[0]))
    peers = [*python, "-m", "benchmarks.compare", str(out), *cuda, "--sides"]
    yield Step("Peers", 75, [*peers, *sized("1024 31623", "32")])
    sweep = [*python, "-m", "benchmarks.launch_sizes", *sized("50000", "16")]
    yield Step("Launch sizes", 30, sweep)


def is_missing(need: str, emulated: bool) -> bool:
    if need == "a real card":
        return emulated
    return not (shutil.which(need) or (find_spec(need.split(".")[0]) and find_spec(need)))


def run(command: list[str], seconds: float) -> tuple[str, str]:
    """A verdict, and the output so far."""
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


def check(out: Path, all_steps: list[Step], emulated: bool) -> bool:
    out.mkdir(parents=True, exist_ok=True)
    for name in _FILES:
        (out / name).unlink(missing_ok=True)
    title = "EMULATED on the CPU stand-in: no figure here is a GPU measurement"
    table = [f"# GPU check: {title if emulated else 'on the card that the first step names'}\n"]
    table += ["| Step | Result | Seconds |", "|---|---|---|"]
    # A rehearsal has to build the stand-in too.
    allowed = sum(step.seconds for step in all_steps) * (2 if emulated else 1)
    quotes, deadline, passed = [], time.monotonic() + allowed, True
    for number, step in enumerate(all_steps, 1):
        began, output = time.monotonic(), ""
        if missing := [need for need in step.needs if is_missing(need, emulated)]:
            verdict = f"skipped: needs {', '.join(missing)}"
        else:
            kept = sum(later.seconds for later in all_steps[number:])
            verdict, output = run(step.command, max(deadline - began - kept, step.seconds))
        passed &= not verdict.startswith("FAILED")
        table.append(f"| {step.name} | {verdict} | {time.monotonic() - began:.0f} |")
        print(table[-1], flush=True)
        if output:
            quotes.append(
                f"\n## {step.name}\n\n```\n" + "\n".join(output.splitlines()[-40:]) + "\n```"
            )
        # Written after every step, in case the machine is taken away.
        (out / "summary.md").write_text("\n".join(table + quotes) + "\n", encoding="utf-8")
        with (out / "log.txt").open("a", encoding="utf-8") as log:
            log.write(f"=== {step.name}: {json.dumps(step.command)}\n{output}\n")
    for draft in out.glob(".gpucomb-*.part"):  # of a step that was killed
        draft.unlink()
    return passed


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", type=Path, help="the report's folder")
    parser.add_argument("--rehearse", action="store_true", help="on the CPU stand-in")
    options = parser.parse_args()
    out = options.out.resolve()
    if options.rehearse:
        os.environ["GPUCOMB_TEST_STAND_IN"] = "1"
    else:
        from scripts.cuda_extra import ask_driver

        if not ask_driver()[1]:
            sys.exit("There is no NVIDIA card here. To rehearse: make gpu-check ARGS=--rehearse")
    if missing := [need for need in ("numpy", "psutil") if not find_spec(need)]:
        sys.exit(f"{sys.executable} lacks {' and '.join(missing)}, without which no step can run")
    passed = check(out, list(steps(out, options.rehearse)), options.rehearse)
    print(f"The report is in {out}")
    return int(not passed)


if __name__ == "__main__":
    sys.exit(main())
