"""Time the NumPy backend against its targets, as ratios within one run. A miss makes it fail.

python -m benchmarks.targets

A card's targets are in card_targets.py.
"""

import sys
from collections.abc import Iterator
from contextlib import closing
from functools import partial
from itertools import count, product

from benchmarks import serial
from benchmarks.baselines import Case, scipy_label
from benchmarks.scoring import Row, Work, ratio, report, time_alternately
from benchmarks.shapes import CORRIDORS, NEAR_PERCOLATION, SPARSE, make_board
from gpucomb import Game
from gpucomb.bench.board import BoardBenchmark
from gpucomb.grid import GRIDS, Cell
from gpucomb.render.gl.canvas import Canvas
from gpucomb.render.gl.headless import headless_canvas
from gpucomb.render.mines.scene import MinesScene
from gpucomb.render.mines.view import MinesView
from gpucomb.render.quality import quality_for
from gpucomb.render.themes import NEON

_SIDE = 4096
_MIDDLE = _SIDE // 2, _SIDE // 2
_TEN_TIMES_SIDE = 12_953  # of a board with ten times the cells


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
    yield ratio(f"New 4096² {grid} at 18% and a click: serial / ours", seconds, at_least=15)

    counts = serial.counted(sparse.game.mine_mask().view("u1"), steps)
    serial_flood = partial(serial.flooded, counts, steps, *_MIDDLE)
    seconds = time_alternately(serial_flood, partial(flood_again, sparse))
    yield ratio(f"Flood of 4096² {grid} at 5%: serial / ours", seconds, at_least=1)


def against_scipy(grid: str) -> Iterator[Row]:
    """Compare a flood of each shape with SciPy's labelling of the same zeros."""
    cases = [(SPARSE, _SIDE, 1)]
    for side in (1024, _SIDE):
        cases.append((NEAR_PERCOLATION, side, 3))
        cases += [(shape, side, 8) for shape in CORRIDORS]
    for shape, side, limit in cases:
        game, first = make_board(shape, grid, side, "cpu")
        peer = scipy_label(Case.of(game, first))
        seconds = time_alternately(partial(_restart_and_reveal, game, first), peer.run, runs=5)
        yield ratio(f"Flood of {side}² {grid}, {shape}: ours / SciPy", seconds, at_most=limit)


def _restart_and_reveal(game: Game, first: Cell) -> None:
    game.restart()
    game.reveal(*first)


def growth(grid: str) -> Iterator[Row]:
    """Compare work on a whole board at two sizes. Its time should grow as the cells do."""
    large = start_game(_TEN_TIMES_SIDE, "5%", grid)
    small = start_game(_SIDE, "5%", grid)
    seconds = time_alternately(large.lay, small.lay, runs=3)
    yield ratio(f"Laying {grid}: 10 x the cells", seconds, at_most=13)
    seconds = time_alternately(partial(flood_again, large), partial(flood_again, small), runs=3)
    yield ratio(f"Flood of {grid}: 10 x the cells", seconds, at_most=13)


def small_work(grid: str, canvas: Canvas) -> Iterator[Row]:
    """Compare clicks and frames at two sizes of board. Their time should not grow."""
    giant = start_game(31_623, "18%", grid).game
    medium = start_game(3163, "18%", grid).game
    small = start_game(1000, "18%", grid).game
    seconds = time_alternately(_next_click(giant), _next_click(small), runs=400)
    yield ratio(f"A small click on {grid}: 10⁹ / 10⁶ cells", seconds, at_most=2)
    seconds = _time_frames(canvas, giant, small, columns=21)
    yield ratio(f"A close-up frame of {grid}: 10⁹ / 10⁶ cells", seconds, at_most=2)
    seconds = _time_frames(canvas, giant, medium, columns=None)
    yield ratio(f"A still, whole-board frame of {grid}: 10⁹ / 10⁷ cells", seconds, at_most=2)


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


def rows() -> Iterator[Row]:
    """Make every comparison, on both grids."""
    with headless_canvas() as canvas:
        for group in (against_serial, against_scipy, growth, partial(small_work, canvas=canvas)):
            for grid in GRIDS:
                yield from group(grid)


if __name__ == "__main__":
    sys.exit(report(rows()))
