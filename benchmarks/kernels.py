"""What can be known of the kernels without a card. None of it is a time.

    python -m tests.simt -m benchmarks.kernels

Registers and instructions come from NVIDIA's compiler, for sm_90. Launches and bytes are counted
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


def compiled() -> tuple[dict[str, int], dict[str, list[str]]]:
    """Each kernel's registers, and its SASS opcodes."""
    cubin, log = compile_cubin(kernel_source(), "sm_90", OPTIONS)
    used = re.findall(r"entry function '(\w+)'.*?Used (\d+) registers", log, re.DOTALL)
    (tool,) = (f for f in metadata.files("nvidia-cuda-nvdisasm") or () if f.name == "nvdisasm")
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder, "kernels.cubin")).write_bytes(cubin)
        listing = subprocess.check_output([str(tool.locate()), "-c", path], text=True)
    _, *parts = re.split(r"^\.text\.(\w+):$", listing, flags=re.MULTILINE)
    opcodes = (re.findall(r"\*/\s+(?:@!?U?P\d+\s+)?([A-Z][\w.]+)", code) for code in parts[1::2])
    return {name: int(count) for name, count in used}, dict(zip(parts[::2], opcodes, strict=True))


def metered(work: Callable[[], object]) -> dict[str, Counter[str]]:
    """Each kernel's launches, and the bytes that it read and wrote."""
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    machine.meter, outer, machine.multiprocessors = counts, machine.multiprocessors, 132
    try:
        work()
    finally:
        machine.meter, machine.multiprocessors = None, outer
    return counts


def main() -> None:
    registers, opcodes = compiled()
    game = Game(_SIDE, _SIDE, "5%", seed=1, backend="cuda")
    counts = metered(lambda: game.reveal(_SIDE // 2, _SIDE // 2))
    blocks = metered(lambda: time_blocks(state_of(game).backend, 3500, 10**9))["blocks"]
    print("| Kernel | Registers | Instructions | Launches | Read (used) | Written (used) |")
    print("|---|---|---|---|---|---|")
    for name in ("scatter", "flood", "commit", "release", "blocks"):
        seen = blocks if name == "blocks" else counts[name]
        launches, units = seen["launches"], _SIDE**2
        if name == "blocks":
            launches, units = 1, launches * 3500
        traffic = [
            f"{seen[way] / units:.2f} ({seen[f'{way}_used'] / seen[way]:.0%})" if seen[way] else "0"
            for way in ("read", "written")
        ]
        print(
            "|", name, *(f"| {x}" for x in (registers[name], len(opcodes[name]), launches)), end=" "
        )
        print("|", " | ".join(traffic), "|")


if __name__ == "__main__":
    main()
