"""Make, flood and draw one giant board, and report the times and the peak memory (Linux).

python -m benchmarks.giant [SIDE]
"""

import re
import sys
import time
from contextlib import closing
from pathlib import Path

from gpucomb import Game
from gpucomb.bench.error_log import require_no_findings
from gpucomb.mines.game import state_of
from gpucomb.render.gl.headless import headless_canvas
from gpucomb.render.mines.scene import MinesScene
from gpucomb.render.mines.view import MinesView
from gpucomb.render.quality import FULL
from gpucomb.render.themes import NEON


def peak_megabytes() -> float:
    """Return the most resident memory that this process has had."""
    status = Path("/proc/self/status").read_text()
    kibibytes = int(re.findall(r"VmHWM:\s*(\d+)", status)[0])
    return kibibytes * 1024e-6


def main(side: int = 70_000) -> None:
    """Print the time of each step, and the peak memory after it."""
    began = time.perf_counter()

    def done(step: str) -> None:
        nonlocal began
        seconds = time.perf_counter() - began
        print(f"{step:<24}{seconds:8.2f} s, peak {peak_megabytes():.0f} MB", flush=True)
        began = time.perf_counter()

    corner = side - 1, side - 1
    game = Game(side, side, "5%", seed=1, backend="cpu")
    done("New game")
    game.reveal(*corner)
    done("Laying and flood")
    state = state_of(game)
    with state.borrowed_board() as board:
        findings = state.backend.verify.check_flood(board, corner)
        require_no_findings(findings, board.flag, "flag", "the flood breaks the rules")
    done("Checking it")
    view = MinesView(game, NEON, FULL, (1280, 720))
    with headless_canvas() as canvas, closing(MinesScene(canvas, view)) as scene:
        scene.picture(0)
    done("Drawing it whole")
    allowed_megabytes = side**2 * 5 / 8e6 + 300
    print(repr(game))
    print(f"Allowed: 5 bits a cell and 300 MB, which is {allowed_megabytes:.0f} MB")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
