"""Timing frames at each level of detail: the kernels with their map and unmap, and the drawing."""

from collections.abc import Callable, Iterator
from contextlib import closing

from OpenGL import GL

from gpucomb.bench.checks import require
from gpucomb.bench.timing import Timing, measure
from gpucomb.compute.draw_types import MAX_RIPPLES
from gpucomb.mines.game import Game, state_of
from gpucomb.render.gl.canvas import Canvas
from gpucomb.render.mines.scene import MinesScene
from gpucomb.render.mines.view import MinesView
from gpucomb.render.quality import FULL
from gpucomb.render.themes import NEON

SIZE = 1280, 720
_COLUMNS_IN_VIEW = (21, 200, None)
_NOW = 0.0


def time_frames(canvas: Canvas, game: Game) -> Iterator[Timing]:
    levels = set()
    for columns in _COLUMNS_IN_VIEW:
        view = MinesView(game, NEON, FULL, SIZE)
        if columns:
            view.camera.frame(game.rows // 2, game.columns // 2, min(columns, game.columns))
        if view.detail not in levels:
            levels.add(view.detail)
            with closing(MinesScene(canvas, view)) as scene:
                yield from _time_level(canvas, view, scene)


def _time_level(canvas: Canvas, view: MinesView, scene: MinesScene) -> Iterator[Timing]:
    for number in range(MAX_RIPPLES):
        view.ripples.add(
            view.camera.point_at(SIZE[0] * (number + 2) / 13, SIZE[1] / 2), -0.05 - 0.09 * number
        )
    backend, first = state_of(view.game).backend, scene.picture(_NOW)
    require(first.std() > 1, "the picture is blank")

    def check() -> None:
        require((scene.picture(_NOW) == first).all(), "a frame differs from the first")

    def move() -> None:
        """An empty one changes nothing, but the scene has to read the board afresh."""
        state_of(view.game).transact(lambda _: None)

    def finished(work: Callable[[float], None]) -> Callable[[], None]:
        def run() -> None:
            work(_NOW)
            canvas.flush()
            GL.glFinish()

        return run

    level = view.detail.value
    yield Timing(f"Frame kernels, {level}", measure(backend, finished(scene.update), check, move))
    yield Timing(f"Drawing, {level}", measure(backend, finished(scene.draw_offscreen), check))
