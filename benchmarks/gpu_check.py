"""Run the tests and benchmarks that need a real card, in under 8 minutes: `make gpu-check`.

It needs no display, Qt or network. It uses only the standard library, so that it can report what
else is missing.
"""

import argparse
import os
import sys
from collections.abc import Iterator
from importlib.util import find_spec
from pathlib import Path

from benchmarks.step_runner import PASSED, Step, run_steps
from scripts import gpu_kit
from scripts.cuda_extra import ask_driver

# All that a report's folder holds.
_FILES = (
    "summary.md",
    "log.txt",
    "frame.png",
    "bench.json",
    "fill.json",
    "cards.json",
    "peers.json",
    "peers.png",
)
_GRAPHICS = ("vispy", "OpenGL", "cuda.bindings")
_PYTEST = [sys.executable, "-m", "pytest", "-q", "--tb=short", "-p", "no:cacheprovider"]

# This test fails unless it has launched every kernel of the source, so none can be left out.
_EVERY_KERNEL = "tests/compute/test_twins.py::test_every_kernel_agrees_with_its_twin"
_SANITIZER_TOOLS = {
    "memcheck": [],
    # The test copies whole snapshots to the host, with their unwritten rows below the board.
    "initcheck": ["--check-api-memory-access", "no"],
    "synccheck": [],
    "racecheck": [],
}

# A picture alone proves nothing, since the copy through the host draws the same one.
_ZERO_COPY_SCRIPT = """
from gpucomb.interop import SharedBuffer
from gpucomb.render.gl.headless import headless_canvas
with headless_canvas(0) as canvas, SharedBuffer(1, "f4") as buffer:
    print(canvas.renderer)
    assert buffer.zero_copy, "it copies through the host"
"""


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

    yield Step("What was found", 20, [*gpucomb, "info"])  # it also compiles the kernels

    # The engine's step needs nothing from the kit. Tests that do come later, as steps of their own.
    random_play = "tests/mines/test_state_machine.py"
    engine = "tests/mines tests/compute -k not(cpu)"
    engine += f" --ignore tests/compute/test_compilation.py --ignore {random_play}"
    chosen = sized(engine, "tests/compute/test_cards.py -k auto")
    yield _pytest_step("Tests of the engine", 40, chosen, needs=("scipy",))

    board = sized("--rows 1e5 --columns 1e5", "--rows 70 --columns 70")
    yield Step("Benchmark", 35, [*bench, str(out / "bench.json"), *board])

    size = sized("--size 1280x720", "--size 160x90")
    render = [*gpucomb, "render", str(out / "frame.png"), *cuda, *size]
    ripple = ["--seed", "3", "--reveal", "3,4", "--time", "0.5"]
    yield Step("Interop through EGL", 15, [*render, *ripple], _GRAPHICS)
    yield Step("Zero-copy interop", 5, [*python, "-c", _ZERO_COPY_SCRIPT], _GRAPHICS)
    drawing = "tests/test_interop.py tests/test_interop_texture.py tests/render/test_scene.py"
    chosen = sized(drawing, "tests/test_interop.py -k drawn")
    yield _pytest_step("Tests of interop", 20, chosen, needs=(*_GRAPHICS, "PIL"))
    bridge = [*python, "-m", "benchmarks.bridge", *sized("", "--side 64 --no-target")]
    yield Step("An image from the card", 10, bridge, _GRAPHICS)

    fill = sized("--fill 95%", "--fill 0.0001% --duration 0.1s")
    yield Step("A board that fills the card", 35, [*bench, str(out / "fill.json"), *fill])

    every_card = [*gpucomb, "bench", "--backend", "cuda:all", "--json", str(out / "cards.json")]
    burn_in = sized("--fill 20% --duration 5s", "--rows 70 --columns 70 --duration 0.1s")
    yield Step("A burn-in of every card", 20, [*every_card, *burn_in])

    if not emulated:
        yield Step("Full power", 30, [*python, "-m", "benchmarks.power", "15"], ("pynvml",))

    yield from _sanitizer_steps(emulated)

    for library, name in (("torch", "PyTorch"), ("jax", "JAX")):
        if find_spec(library) and not emulated:  # a machine without it has no such arrays
            chosen = ["tests/test_other_libraries.py", "-k", library]
            yield _pytest_step(f"Reusing the arrays of {name}", 5, chosen, needs=())

    on_the_card = sized("-k not(cpu)", "--collect-only")
    chosen = [random_play, *on_the_card]
    yield _pytest_step("Random play", 15, chosen, needs=("hypothesis",))
    chosen = ["tests/solver/test_deduction.py", "tests/solver/test_batches.py", *on_the_card]
    yield _pytest_step("Tests of the solver", 15, chosen, needs=())

    # CuPy compiles a kernel for each dtype here, so this comes late, to get the time that is left.
    chosen = ["tests/test_interop_visuals.py", *sized("", "-k follow")]
    yield _pytest_step("Tests of VisPy's visuals", 10, chosen, needs=_GRAPHICS)

    policies = [*python, "-m", "benchmarks.flood_policy", *cuda]
    small = sized("", "--side 64 --board 65")
    yield Step("Both floods, and when to switch", 10, [*policies, *small])

    small_games = [*python, "-m", "benchmarks.batch", *cuda, *sized("", "--games 8 --steps 3")]
    yield Step("Small games", 10, small_games)
    if not emulated:
        yield Step("A small batch", 5, [*small_games, "--games", "4096"])

    if not emulated:
        yield Step("The card's targets", 50, [*python, "-m", "benchmarks.card_targets"], ("scipy",))

    compare = [*python, "-m", "benchmarks.compare", str(out), *cuda, "--sides"]
    yield Step("Baselines", 15, [*compare, *sized("1024 31623", "32")])
    launch_sizes = [*python, "-m", "benchmarks.launch_sizes", *sized("50000", "16")]
    yield Step("Launch sizes", 5, launch_sizes)


def _pytest_step(name: str, seconds: int, chosen: list[str], needs: tuple[str, ...]) -> Step:
    command = [*_PYTEST, "--continue-on-collection-errors", "-m", "not needs_display", *chosen]
    return Step(name, seconds, command, ("pytest", *needs))


def _sanitizer_steps(emulated: bool) -> Iterator[Step]:
    """Every kernel under each of compute-sanitizer's tools, or under the stand-in's own checks."""
    every_kernel = [*_PYTEST, "--no-memory-pool", _EVERY_KERNEL]
    if emulated:
        yield Step("The stand-in's checks, for compute-sanitizer's", 45, every_kernel, ("pytest",))
        return
    for tool, options in _SANITIZER_TOOLS.items():
        sanitizer = ["compute-sanitizer", "--tool", tool, *options, "--error-exitcode", "1"]
        # The tests' only child process asks whether there is a card, and launches nothing.
        sanitizer += ["--target-processes", "application-only"]
        # kernels/segments.cuh says why its volatile accesses may race.
        declared = ["--volatile-as-atomic"] if tool == "racecheck" else []
        command = [*sanitizer, *every_kernel, *declared]
        yield Step(f"compute-sanitizer, {tool}", 15, command, ("compute-sanitizer", "pytest"))


def check(out: Path, kit: Path, emulated: bool) -> str:
    """Run the steps, write their report to a folder, and return the result."""
    out.mkdir(parents=True, exist_ok=True)
    for name in _FILES:
        (out / name).unlink(missing_ok=True)
    all_steps = list(steps(out, emulated))
    seconds = sum(step.seconds for step in all_steps)
    if emulated:
        seconds *= 2  # a rehearsal has to build the stand-in too
        title = "EMULATED on the CPU stand-in: no figure here is a GPU measurement"
    else:
        title = "on the card that the first step names"
    with gpu_kit.unpacked(kit) as note:
        print(note, flush=True)
        result = run_steps(all_steps, out, f"# GPU check: {title}\n\n{note}", seconds)
    for temp_path in out.glob(".gpucomb-*.part"):  # left by a step that was killed
        temp_path.unlink()
    return result


def main() -> int:
    """Run the check, or its rehearsal, and return the exit status."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", type=Path, help="the report's folder")
    parser.add_argument("--rehearse", action="store_true", help="on the CPU stand-in")
    parser.add_argument("--kit", type=Path, default=gpu_kit.FOLDER, help="from make gpu-kit")
    options = parser.parse_args()
    out = options.out.resolve()
    if options.rehearse:
        os.environ["GPUCOMB_TEST_STAND_IN"] = "1"
    else:
        os.environ.pop("GPUCOMB_TEST_STAND_IN", None)  # or the tests would leave the card alone
        _, cards = ask_driver()
        if not cards:
            sys.exit("There is no NVIDIA card here. To rehearse: make gpu-check ARGS=--rehearse")
    missing = [need for need in ("numpy", "psutil") if not find_spec(need)]
    if missing:
        sys.exit(f"{sys.executable} lacks {' and '.join(missing)}, without which no step can run")
    result = check(out, options.kit, options.rehearse)
    print(f"Result: {result}. The report is in {out}")
    return 0 if result == PASSED else 1


if __name__ == "__main__":
    sys.exit(main())
