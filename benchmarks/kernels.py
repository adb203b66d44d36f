"""What can be known of the kernels without a card. None of it is a time.

    python -m tests.simt -m benchmarks.kernels

Registers and instructions come from NVIDIA's compiler, for sm_90. Bytes are counted
by the CPU stand-in: the 32-byte sectors that warps ask for, before any cache, in bytes a cell (or a
block), with the share of them that is used.
"""

import re
import subprocess
import tempfile
from collections import Counter, defaultdict
from collections.abc import Callable
from importlib import metadata
from pathlib import Path

from gpucomb import Game
from gpucomb.bench.bandwidth import time_blocks
from gpucomb.compute.cuda.source import OPTIONS, kernel_source
from gpucomb.mines.game import state_of
from tests.simt import machine
from tests.simt.nvrtc import compile_cubin

_SIDE = 1024
_BLOCKS = 3500  # that one launch of the block kernel writes
_MULTIPROCESSORS = 132  # as on an H100, since launch sizes depend on it
# In nvdisasm's listing, an opcode follows its address and perhaps a predicate.
_OPCODE = re.compile(r"\*/\s+(?:@!?U?P\d+\s+)?([A-Z][\w.]+)")


def compile_kernels() -> tuple[dict[str, int], dict[str, list[str]]]:
    """Return how many registers each kernel uses, and each kernel's SASS opcodes."""
    cubin, log = compile_cubin(kernel_source(), "sm_90", OPTIONS)
    used = re.findall(r"entry function '(\w+)'.*?Used (\d+) registers", log, re.DOTALL)
    registers = {name: int(count) for name, count in used}
    # The split gives a header, and then each kernel's name and its code in turn.
    parts = re.split(r"^\.text\.(\w+):$", _disassemble(cubin), flags=re.MULTILINE)
    listings = zip(parts[1::2], parts[2::2], strict=True)
    return registers, {name: _OPCODE.findall(code) for name, code in listings}


def _disassemble(cubin: bytes) -> str:
    files = metadata.files("nvidia-cuda-nvdisasm") or ()
    (nvdisasm,) = (file for file in files if file.name == "nvdisasm")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "kernels.cubin")
        path.write_bytes(cubin)
        return subprocess.check_output([str(nvdisasm.locate()), "-c", path], text=True)


def count_traffic(work: Callable[[], object]) -> dict[str, Counter[str]]:
    """Run some work on the stand-in. Return each kernel's launches, and the bytes that it moved."""
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    usual_multiprocessors = machine.multiprocessors
    machine.meter = counts
    machine.multiprocessors = _MULTIPROCESSORS
    try:
        work()
    finally:
        machine.meter = None
        machine.multiprocessors = usual_multiprocessors
    return counts


def _traffic_text(counts: Counter[str], direction: str, units: int) -> str:
    """The bytes "read" or "written" for each cell or block, and the share of them that is used."""
    moved = counts[direction]
    if not moved:
        return "0"
    used = counts[f"{direction}_used"]
    return f"{moved / units:.2f} ({used / moved:.0%})"


def main() -> None:
    """Print a Markdown table of the kernels of a first reveal, and of the block kernel."""
    registers, opcodes = compile_kernels()
    game = Game(_SIDE, _SIDE, "5%", seed=1, backend="cuda")
    reveal = count_traffic(lambda: game.reveal(_SIDE // 2, _SIDE // 2))
    blocks = count_traffic(lambda: time_blocks(state_of(game).backend, _BLOCKS, 10**9))["blocks"]

    def print_row(name: str, counts: Counter[str], units: int) -> None:
        read = _traffic_text(counts, "read", units)
        written = _traffic_text(counts, "written", units)
        instructions = len(opcodes[name])
        print(f"| {name} | {registers[name]} | {instructions} | {read} | {written} |")

    print("| Kernel | Registers | Instructions | Read (used) | Written (used) |")
    print("|---|---|---|---|---|")
    for name in (
        "scatter",
        "label_tiles",
        "unite_tiles",
        "fill_tiles",
        "commit",
        "release",
    ):
        print_row(name, reveal[name], units=_SIDE**2)
    # time_blocks repeats its one launch.
    print_row("blocks", blocks, units=blocks["launches"] * _BLOCKS)


if __name__ == "__main__":
    main()
