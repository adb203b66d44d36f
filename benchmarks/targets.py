"""Time the NumPy backend against its targets, as ratios within one run.

python -m benchmarks.targets
"""

import statistics
import time
from collections.abc import Callable, Iterator
from contextlib import closing
from functools import partial
from itertools import count, product
from typing import NamedTuple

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

_SIDE = 4096
_MIDDLE = _SIDE // 2, _SIDE // 2
_TEN_TIMES_SIDE = 12_953  # of a board with ten times the cells


class Row(NamedTuple):
    """One comparison. Its target is for the ratio of the first time to the second."""

    work: str
    seconds: tuple[float, float]
    target: str


def time_alternately(first: Work, second: Work, runs: int = 7) -> tuple[float, float]:
    """Return the median seconds of two pieces of work, after one run of each for warm-up.

    They take turns, so that the machine's slow spells fall on both alike.
    """
    first_times = []
    second_times = []
    for _ in range(runs + 1):
        first_times.append(_seconds_of(first))
        second_times.append(_seconds_of(second))
    return statistics.median(first_times[1:]), statistics.median(second_times[1:])


def _seconds_of(work: Work) -> float:
    began = time.perf_counter()
    work()
    return time.perf_counter() - began


def start_game(side: int, mines: str, grid: str) -> BoardBenchmark:
    """Make a square game with endless lives, and reveal its middle cell."""
    game = Game(side, side, mines, grid=grid, seed=1, lives=None, backend="cpu")
    benchmark = BoardBenchmark(game)
    benchmark.flood()
    return benchmark


def flood_again(benchmark: BoardBenchmark) -> None:
    """Restart a game, and repeat its first reveal."""
    benchmark.game.restart()
    benchmark.flood()


def against_serial(grid: str) -> Iterator[Row]:
    """Compare a new game, and a flood, with the compiled textbook algorithm."""
    steps = serial.steps_for(grid)
    sparse = start_game(_SIDE, "5%", grid)

    def serial_new_game() -> None:
        layout = serial.shuffled(_SIDE, _SIDE, _SIDE**2 * 18 // 100, *_MIDDLE, seed=1)
        serial.flooded(serial.counted(layout, steps), steps, *_MIDDLE)

    seconds = time_alternately(serial_new_game, partial(start_game, _SIDE, "18%", grid))
    yield Row("New 4096² at 18% and a click: serial / ours", seconds, "15 or more")

    counts = serial.counted(sparse.game.mine_mask().view("u1"), steps)
    serial_flood = partial(serial.flooded, counts, steps, *_MIDDLE)
    seconds = time_alternately(serial_flood, partial(flood_again, sparse))
    yield Row("Flood of 4096² at 5%: serial / ours", seconds, "1 or more; aim 2")


def growth(grid: str) -> Iterator[Row]:
    """Compare work on a whole board at two sizes. Its time should grow as the cells do."""
    large = start_game(_TEN_TIMES_SIDE, "5%", grid)
    small = start_game(_SIDE, "5%", grid)
    seconds = time_alternately(large.lay, small.lay, runs=3)
    yield Row("Laying: 10 x the cells", seconds, "13 or less")
    seconds = time_alternately(partial(flood_again, large), partial(flood_again, small), runs=3)
    yield Row("Flood: 10 x the cells", seconds, "13 or less")


def small_work(grid: str, canvas: Canvas) -> Iterator[Row]:
    """Compare clicks and frames at two sizes of board. Their time should not grow."""
    giant = start_game(31_623, "18%", grid).game
    medium = start_game(3163, "18%", grid).game
    small = start_game(1000, "18%", grid).game
    seconds = time_alternately(_next_click(giant), _next_click(small), runs=400)
    yield Row("A small click: 10⁹ / 10⁶ cells", seconds, "2 or less")
    seconds = _time_frames(canvas, giant, small, columns=21)
    yield Row("A close-up frame: 10⁹ / 10⁶ cells", seconds, "2 or less")
    seconds = _time_frames(canvas, giant, medium, columns=None)
    yield Row("A still, whole-board frame: 10⁹ / 10⁷ cells", seconds, "2 or less")


def _next_click(game: Game) -> Work:
    """Work that reveals another cell each time."""
    cells = product(range(100, 400, 20), range(0, 800, 20))
    return lambda: game.reveal(*next(cells))


def _time_frames(
    canvas: Canvas, first: Game, second: Game, columns: int | None
) -> tuple[float, float]:
    """The seconds of a frame of each game, with this many columns in view, or else all."""
    quality = quality_for(canvas.renderer)
    first_view = MinesView(first, NEON, quality, (1280, 720))
    second_view = MinesView(second, NEON, quality, (1280, 720))
    with (
        closing(MinesScene(canvas, first_view)) as first_scene,
        closing(MinesScene(canvas, second_view)) as second_scene,
    ):
        draw_first = _next_frame(first_view, first_scene, columns)
        draw_second = _next_frame(second_view, second_scene, columns)
        return time_alternately(draw_first, draw_second, runs=15)


def _next_frame(view: MinesView, scene: MinesScene, columns: int | None) -> Work:
    """Work that draws a frame. A close-up pans each time, so that the board is read again."""
    middle_columns = count(500)

    def draw() -> None:
        if columns:
            view.camera.centre_on(500, next(middle_columns), columns)
        scene.picture(0)

    return draw


def main() -> None:
    """Print a Markdown table of every comparison."""
    print("| Work | Grid | Times, ms | Ratio | Target |\n|---|---|---|---|---|")
    with headless_canvas() as canvas:
        for group in (against_serial, growth, partial(small_work, canvas=canvas)):
            for grid in GRIDS:
                for work, (first, second), target in group(grid):
                    times = f"{1000 * first:.1f} / {1000 * second:.1f}"
                    ratio = first / second
                    print(f"| {work} | {grid} | {times} | {ratio:.1f} | {target} |", flush=True)


if __name__ == "__main__":
    main()
