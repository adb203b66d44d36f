"""The NumPy backend against its targets, as ratios within one run.

python -m benchmarks.targets
"""

import statistics
import time
from collections.abc import Callable, Iterator
from contextlib import closing
from functools import partial
from itertools import count, product

from benchmarks import serial
from gpucomb import Game
from gpucomb.bench.board import BoardBenchmark
from gpucomb.grid import GRIDS
from gpucomb.render.gl.canvas import Canvas
from gpucomb.render.gl.headless import headless_canvas
from gpucomb.render.mines.scene import MinesScene
from gpucomb.render.mines.view import MinesView
from gpucomb.render.quality import quality_for
from gpucomb.render.themes import NEON

Work = Callable[[], object]
Row = tuple[str, tuple[float, float], str]

_SIDE, _MIDDLE = 4096, (2048, 2048)


def alternately(first: Work, second: Work, runs: int = 7) -> tuple[float, float]:
    """Their median seconds. Taking turns shares out the machine's slow spells."""
    seconds: tuple[list[float], list[float]] = [], []
    for _ in range(runs + 1):
        for work, times in zip((first, second), seconds, strict=True):
            began = time.perf_counter()
            work()
            times.append(time.perf_counter() - began)
    return statistics.median(seconds[0][1:]), statistics.median(seconds[1][1:])


def started(side: int, mines: str, grid: str) -> BoardBenchmark:
    trial = BoardBenchmark(Game(side, side, mines, grid=grid, seed=1, lives=None, backend="cpu"))
    trial.flood()
    return trial


def flood_again(trial: BoardBenchmark) -> None:
    trial.game.restart()
    trial.flood()


def against_serial(grid: str) -> Iterator[Row]:
    steps, sparse = serial.steps_for(grid), started(_SIDE, "5%", grid)

    def textbook() -> None:
        layout = serial.shuffled(_SIDE, _SIDE, _SIDE**2 * 18 // 100, *_MIDDLE, 1)
        serial.flooded(serial.counted(layout, steps), steps, *_MIDDLE)

    ours = partial(started, _SIDE, "18%", grid)
    yield "New 4096² at 18% and a click: serial / ours", alternately(textbook, ours), "15 or more"
    counts = serial.counted(sparse.game.mine_mask().view("u1"), steps)
    fills = partial(serial.flooded, counts, steps, *_MIDDLE), partial(flood_again, sparse)
    yield "Flood of 4096² at 5%: serial / ours", alternately(*fills), "1 or more; aim 2"


def growth(grid: str) -> Iterator[Row]:
    large, small = (started(side, "5%", grid) for side in (12_953, _SIDE))
    yield "Laying: 10 x the cells", alternately(large.lay, small.lay, 3), "13 or less"
    floods = partial(flood_again, large), partial(flood_again, small)
    yield "Flood: 10 x the cells", alternately(*floods, 3), "13 or less"


def small_work(grid: str, canvas: Canvas) -> Iterator[Row]:
    giant, medium, small = (started(side, "18%", grid).game for side in (31_623, 3163, 1000))

    def clicks(game: Game) -> Work:
        cells = product(range(100, 400, 20), range(0, 800, 20))
        return lambda: game.reveal(*next(cells))

    yield (
        "A small click: 10⁹ / 10⁶ cells",
        alternately(clicks(giant), clicks(small), 400),
        "2 or less",
    )

    for name, other, columns in (("close-up", small, 21), ("still, whole-board", medium, None)):
        views = [
            MinesView(g, NEON, quality_for(canvas.renderer), (1280, 720)) for g in (giant, other)
        ]
        with (
            closing(MinesScene(canvas, views[0])) as first,
            closing(MinesScene(canvas, views[1])) as second,
        ):
            frames = _frame(columns, views[0], first), _frame(columns, views[1], second)
            size = "10⁶" if columns else "10⁷"
            yield f"A {name} frame: 10⁹ / {size} cells", alternately(*frames, 15), "2 or less"


def _frame(columns: int | None, view: MinesView, scene: MinesScene) -> Work:
    steps = count()

    def draw() -> None:
        if columns:  # a pan, so that the board is read again
            view.camera.frame(500, 500 + next(steps), columns)
        scene.picture(0)

    return draw


def main() -> None:
    print("| Work | Grid | Times, ms | Ratio | Target |\n|---|---|---|---|---|")
    with headless_canvas() as canvas:
        for group in (against_serial, growth, partial(small_work, canvas=canvas)):
            for grid in GRIDS:
                for work, (first, second), target in group(grid):
                    times = f"{1000 * first:.1f} / {1000 * second:.1f}"
                    print(
                        f"| {work} | {grid} | {times} | {first / second:.1f} | {target} |",
                        flush=True,
                    )


if __name__ == "__main__":
    main()
