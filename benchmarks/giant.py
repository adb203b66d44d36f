"""Make, flood and draw one giant board, and report the times and the peak memory (Linux).

python -m benchmarks.giant [SIDE]
"""

import re
import sys
import time
from contextlib import closing
from pathlib import Path

from gpucomb import Game
from gpucomb.bench.checks import check_flood
from gpucomb.render.gl.headless import headless_canvas
from gpucomb.render.mines.scene import MinesScene
from gpucomb.render.mines.view import MinesView
from gpucomb.render.quality import FULL
from gpucomb.render.themes import NEON


def main(side: int = 70_000) -> None:
    began = time.perf_counter()

    def done(step: str) -> None:
        nonlocal began
        peak = (
            int(re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[0]) * 1024e-6
        )
        print(f"{step:<24}{time.perf_counter() - began:8.2f} s, peak {peak:.0f} MB", flush=True)
        began = time.perf_counter()

    game, corner = Game(side, side, "5%", seed=1, backend="cpu"), (side - 1, side - 1)
    done("New game")
    game.reveal(*corner)
    done("Laying and flood")
    check_flood(game, corner)
    done("Checking it")
    view = MinesView(game, NEON, FULL, (1280, 720))
    with headless_canvas() as canvas, closing(MinesScene(canvas, view)) as scene:
        scene.picture(0)
    done("Drawing it whole")
    print(f"{game!r}\nAllowed: 5 bits a cell and 300 MB, which is {side**2 * 5 / 8e6 + 300:.0f} MB")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
