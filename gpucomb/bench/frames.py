"""Timing frames at each level of detail: the kernels with their map and unmap, and the drawing."""

from collections.abc import Iterator
from contextlib import closing

from OpenGL import GL

from gpucomb.bench.error_log import require
from gpucomb.bench.timing import Timing, measure, ripple_start_times
from gpucomb.mines.game import Game, state_of
from gpucomb.render.gl.canvas import Canvas
from gpucomb.render.mines.scene import MinesScene
from gpucomb.render.mines.view import Detail, MinesView
from gpucomb.render.quality import FULL
from gpucomb.render.themes import NEON

SIZE = 1280, 720
_COLUMNS_IN_VIEW = (21, 200, None)  # a zoom for each level of detail; None is the whole board
_NOW = 0.0
# The names in the report's rows. They are fixed, so that old reports can be compared with new.
_LEVEL_NAMES = {Detail.BLOCKS: "blocks", Detail.SPRITES: "tiles", Detail.OVERVIEW: "overview"}


def time_frames(canvas: Canvas, game: Game) -> Iterator[Timing]:
    """Time the kernels and then the drawing, at each level of detail that this board reaches."""
    timed_levels = set()
    for columns in _COLUMNS_IN_VIEW:
        view = MinesView(game, NEON, FULL, SIZE)
        if columns:
            view.camera.centre_on(game.rows // 2, game.columns // 2, min(columns, game.columns))
        if view.detail not in timed_levels:
            timed_levels.add(view.detail)
            with closing(MinesScene(canvas, view)) as scene:
                yield from _time_level(canvas, game, view, scene)


def _time_level(canvas: Canvas, game: Game, view: MinesView, scene: MinesScene) -> Iterator[Timing]:
    """Time one view, with a row of ripples across the middle of its picture."""
    width, height = SIZE
    for index, start_time in enumerate(ripple_start_times()):
        view.ripples.add(view.camera.point_at(width * (index + 2) / 13, height / 2), start_time)
    state = state_of(game)
    first_picture = scene.picture(_NOW)
    require(first_picture.std() > 1, "the picture is blank")

    def check() -> None:
        require((scene.picture(_NOW) == first_picture).all(), "a frame differs from the first")

    def make_empty_move() -> None:
        """It changes only the revision, so that the scene has to read the board afresh."""
        state.transact(lambda _: None)

    def run_kernels() -> None:
        scene.update(_NOW)
        _wait_for_opengl(canvas)

    def draw() -> None:
        scene.draw_offscreen(_NOW)
        _wait_for_opengl(canvas)

    level = _LEVEL_NAMES[view.detail]
    seconds = measure(state.backend, run_kernels, check, prepare=make_empty_move)
    yield Timing(f"frame-kernels-{level}", f"Frame kernels, {level}", seconds)
    yield Timing(f"drawing-{level}", f"Drawing, {level}", measure(state.backend, draw, check))


def _wait_for_opengl(canvas: Canvas) -> None:
    canvas.flush()
    GL.glFinish()
