"""Frames of Minesweeper, drawn through EGL."""

import os
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from vispy import gloo

from gpucomb import Game, Symbol, hint, interop, probabilities
from gpucomb.errors import GraphicsError
from gpucomb.mines.game import state_of
from gpucomb.render.mines.advice import solver_overlay
from gpucomb.render.mines.scene import MinesScene
from gpucomb.render.mines.view import Detail, MinesView
from gpucomb.render.quality import FULL, LIGHT, quality_for
from gpucomb.render.themes import CLASSIC, FLAT, MINECOMB, NEON, THEMES
from tests.hardware import gpucomb, stand_in_only
from tests.render.scenes import SIZE, large_game, lost_game, picture, pixel_of, rippling_view
from tests.simt import driver, machine
from tests.simt.machine import Traffic

SCREENSHOTS = Path(__file__).parent / "screenshots"


def with_clock_and_cursor(view):
    view.seconds = 754
    view.cursor = (2, 17)
    return view


def with_advice(game):
    game.reveal(3, 4)
    view = rippling_view(game)
    view.overlay = solver_overlay(game, hint(game), probabilities(game))
    view.hovered = 4, 17
    return view


def marathon(backend):
    """A large board whose middle is cleared, with one scarred sector."""
    mines = np.random.default_rng(0).random((128, 200)) < 0.2
    game = Game.from_mines(mines, lives=None, backend=backend)
    is_cleared = np.zeros_like(mines)
    is_cleared[30:100, 60:116] = True
    game.reveal(*np.nonzero(is_cleared & ~mines))
    game.reveal(*(np.argwhere(mines[64:80, 80:96])[0] + (64, 80)))
    return game


# By the name of its screenshot: a scene's level of detail, and what makes its view on a backend.
SCENES = {
    "neon": (Detail.BLOCKS, lambda backend: rippling_view(lost_game(backend))),
    "minecomb": (
        Detail.BLOCKS,
        lambda backend: rippling_view(lost_game(backend, "square"), MINECOMB),
    ),
    "flat": (
        Detail.BLOCKS,
        lambda backend: with_clock_and_cursor(rippling_view(lost_game(backend), FLAT)),
    ),
    "classic": (Detail.SPRITES, lambda backend: rippling_view(lost_game(backend), CLASSIC)),
    "advice": (Detail.BLOCKS, lambda backend: with_advice(Game(seed=5, backend=backend))),
    "sectors": (Detail.SPRITES, lambda backend: rippling_view(marathon(backend), columns=80)),
    "map": (Detail.OVERVIEW, lambda backend: rippling_view(marathon(backend), CLASSIC)),
    "light": (Detail.BLOCKS, lambda backend: rippling_view(lost_game(backend), quality=LIGHT)),
    "close-up": (Detail.BLOCKS, lambda backend: rippling_view(large_game(backend), columns=12)),
    "tiles": (Detail.SPRITES, lambda backend: rippling_view(large_game(backend), columns=70)),
    "overview": (Detail.OVERVIEW, lambda backend: rippling_view(large_game(backend))),
}


def downsampled(pixels):
    """Means of 4 x 4 pixels, which forgive a renderer for where it puts an edge."""
    return pixels.reshape(SIZE[1] // 4, 4, SIZE[0] // 4, 4, 3).mean(axis=(1, 3))


def assert_alike(first, second, mean=1.5, worst=48):
    difference = abs(downsampled(first) - downsampled(second))
    assert difference.mean() < mean
    assert difference.max() < worst


@pytest.mark.parametrize("name", SCENES)
def test_screenshot(canvas, name):
    detail, make_view = SCENES[name]
    view = make_view("cpu")
    path = SCREENSHOTS / f"{name}.png"
    assert view.detail is detail
    pixels = picture(canvas, view)
    if os.environ.get("GPUCOMB_RETAKE_SCREENSHOTS"):
        Image.fromarray(pixels.astype(np.uint8)).save(path, optimize=True)
    with Image.open(path) as expected:
        assert_alike(pixels, np.asarray(expected))


@pytest.mark.filterwarnings("ignore:CUDA cannot write to OpenGL")  # on a card that cannot draw
@pytest.mark.parametrize("name", SCENES)
def test_a_cuda_frame_matches_the_numpy_frame(canvas, name):
    _, make_view = SCENES[name]
    cpu = picture(canvas, make_view("cpu"))
    cuda = picture(canvas, make_view("cuda"))
    assert (abs(cpu - cuda) > 2).mean() < 1e-4


@stand_in_only
@pytest.mark.parametrize(
    ("name", "call"),
    [
        ("close-up", "cuGraphicsGLRegisterBuffer"),
        ("overview", "cuGraphicsGLRegisterBuffer"),
        ("overview", "cuGraphicsMapResources"),
        ("tiles", "cuGraphicsResourceGetMappedPointer"),
    ],
)
def test_a_frame_copied_through_the_host_is_the_same(canvas, monkeypatch, name, call):
    _, make_view = SCENES[name]
    view = make_view("cuda")
    shared = picture(canvas, view)
    monkeypatch.setitem(driver.state.failures, call, 304)
    monkeypatch.setattr(interop.warning, "_warned_causes", set())
    with pytest.warns(RuntimeWarning, match="copying through the host") as warned:
        assert (picture(canvas, view) == shared).all()
    assert len(warned) == 1


@stand_in_only
@pytest.mark.parametrize("columns", [None, 12, 70, 300])
def test_a_frame_sends_under_4_kb_a_launch(canvas, monkeypatch, columns):
    view = rippling_view(large_game("cuda"), columns=columns)
    traffic = Traffic()
    with closing(MinesScene(canvas, view)) as scene:
        monkeypatch.setattr(machine, "traffic", traffic)
        scene.picture(0)
    assert traffic.to_host == 0
    assert traffic.to_card < 400 * traffic.launches


def test_a_frame_that_fails_midway_leaves_no_stale_minimap(canvas, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    view = rippling_view(large_game(), columns=12)
    expected = picture(canvas, view)
    with closing(MinesScene(canvas, view)) as scene:
        with monkeypatch.context() as patch:
            patch.setattr(view.cells.backend.draw, "blocks", interrupt)
            with pytest.raises(KeyboardInterrupt):
                scene.picture(0)
        assert (scene.picture(0) == expected).all()


def test_the_counter_follows_the_marks_and_the_clock(canvas):
    view = with_clock_and_cursor(MinesView(Game(backend="cpu"), NEON, FULL, SIZE))
    with closing(MinesScene(canvas, view)) as scene:
        scene.picture(0)
        view.game.mark(0, 0, Symbol.FLAG)
        view.seconds += 1
        assert (scene.picture(0) == picture(canvas, view)).all()


def test_all_blocks_and_lettering_are_one_instanced_draw(canvas, monkeypatch):
    draw = gloo.gl.glDrawElementsInstanced
    instance_counts = []

    def counted_draw(*arguments):
        instance_counts.append(arguments[-1])
        return draw(*arguments)

    monkeypatch.setattr(gloo.gl, "glDrawElementsInstanced", counted_draw)
    picture(canvas, rippling_view(lost_game()))
    assert instance_counts == [35 * (8 * 21 + len("FAILURE"))]


@pytest.mark.parametrize("quality", [FULL, LIGHT], ids=["full", "light"])
def test_a_ripple_leaves_the_board_at_rest_and_then_nothing_is_recomputed(
    canvas, monkeypatch, quality
):
    view = MinesView(Game(backend="cpu"), NEON, quality, SIZE)
    with closing(MinesScene(canvas, view)) as scene:
        rest = scene.picture(0)
        view.ripples.add(view.camera.focus, 0)
        assert (scene.picture(0.5) != rest).any()
        assert (scene.picture(1) == rest).all()
        monkeypatch.setattr(state_of(view.game).backend.draw, "blocks", None)
        assert (scene.picture(2) == rest).all()


def test_point_sprites_look_like_a_full_frame(canvas):
    view = rippling_view(lost_game(), quality=LIGHT)
    with closing(MinesScene(canvas, view)) as scene:
        full_frame = scene.picture(0)
        point_sprites = scene.picture(0)  # nothing but ripples can have moved since
    assert (full_frame != point_sprites).any()
    assert_alike(full_frame, point_sprites, mean=2.5, worst=80)


@pytest.mark.parametrize("columns", [None, 12, 70, 300])
def test_a_move_shows_at_every_level_where_it_was_made(canvas, columns):
    view = rippling_view(Game(300, 500, seed=1, backend="cpu"), columns=columns)
    with closing(MinesScene(canvas, view)) as scene:
        before = scene.picture(9).astype(int)
        view.game.mark(150, 247, Symbol.FLAG)
        redder = (scene.picture(9) - before)[70:250, :, 0]  # between the counter and the minimap
    y, x = np.nonzero(redder > 0.8 * redder.max())
    picked = view.pick(x.mean() + 0.5, y.mean() + 70.5).cell
    tolerance = 3 if view.detail is Detail.OVERVIEW else 0  # there, a bin holds several cells
    assert picked == pytest.approx((150, 247), abs=tolerance)
    assert (x.mean(), y.mean() + 70) == pytest.approx(pixel_of(view, (150, 247)), abs=3)


@pytest.mark.parametrize("size", [(640, 360), (200, 600), (900, 120), (160, 90)], ids=str)
@pytest.mark.parametrize("shape", [(8, 21), (30, 3), (1, 1), (1, 100_000), (100_000, 1)], ids=str)
def test_the_board_fits_any_window(canvas, size, shape):
    view = MinesView(Game(*shape, backend="cpu"), NEON, LIGHT, size)
    pixels = picture(canvas, view)
    grey = (pixels[..., 2] > 50) & (pixels[..., 2] > pixels[..., 0])
    assert grey.sum() > 20
    assert not grey[[0, -1]].any()
    assert not grey[:, [0, -1]].any()


def test_the_minimap_dims_again_when_the_frontier_is_no_longer_shown(canvas):
    view = rippling_view(large_game(), columns=12)
    expected = picture(canvas, view)
    view.show_frontier = True
    with closing(MinesScene(canvas, view)) as scene:
        scene.picture(0)
        view.show_frontier = False
        assert (scene.picture(0) == expected).all()


def test_pause_hides_the_board(canvas):
    for name in ("neon", "overview", "tiles"):
        _, make_view = SCENES[name]
        view = make_view("cpu")
        view.paused = True
        assert picture(canvas, view)[100:].max() < 40


def colour_at(pixels, view, cell):
    x, y = pixel_of(view, cell, across=0.9, down=3.5)
    return pixels[int(y), int(x)]


@pytest.mark.parametrize("theme", THEMES)
def test_open_and_hidden_cells_differ_at_a_glance_and_so_do_the_endings(canvas, theme):
    game = Game.from_mines([[0, 0, 1, 0, 0]], "square", backend="cpu")
    game.reveal(0, 0)
    view = MinesView(game, THEMES[theme], LIGHT, SIZE)
    pixels = picture(canvas, view)
    assert abs(colour_at(pixels, view, (0, 0)) - colour_at(pixels, view, (0, 4))).mean() > 40
    game.reveal(0, 4)
    red, green, _ = view.counter_colour
    assert green > 4 * red
    game.undo()
    game.reveal(0, 2)
    red, green, _ = view.counter_colour
    assert red > 4 * green


def test_the_pointer_marks_a_cell_and_its_neighbours_also_while_only_ripples_move(canvas, grid):
    view = rippling_view(Game(grid=grid, backend="cpu"), quality=LIGHT)
    with closing(MinesScene(canvas, view)) as scene:
        scene.picture(0)
        before = scene.picture(0).astype(int)
        view.hovered = 4, 3
        changed = abs(scene.picture(0) - before).sum(axis=-1) > 6
        assert scene._postprocessor.scene_passes == 1
    marked = {cell for cell in np.ndindex(8, 21) if colour_at(changed, view, cell)}
    assert marked == {(4, 3), *view.game.neighbours(4, 3)}


def test_the_classic_cursor_leaves_its_number_in_sight(canvas, grid):
    view = MinesView(lost_game(grid=grid), CLASSIC, LIGHT, SIZE)
    before = picture(canvas, view)
    view.cursor = 3, 8
    changed = abs(picture(canvas, view) - before).sum(axis=-1) > 6
    left, top = map(int, pixel_of(view, view.cursor, across=1.3, down=1.2))
    right, bottom = map(int, pixel_of(view, view.cursor, across=3.7, down=5.8))
    assert changed.sum() > 50
    assert not changed[top:bottom, left:right].any()


def test_the_overview_shows_the_last_few_cells_and_the_mines_after_a_loss(canvas):
    mines = np.zeros((3000, 3000), bool)
    mines[700, 900] = mines[2000, 2000:2002] = True
    game = Game.from_mines(mines, backend="cpu")
    game.reveal(0, 0)
    view = MinesView(game, FLAT, LIGHT, SIZE)
    x, y = map(round, pixel_of(view, (700, 900)))
    assert picture(canvas, view)[y - 2 : y + 3, x - 2 : x + 3, 2].max() > 200

    game.restart()
    game.reveal(2000, 2000)
    x, y = map(round, pixel_of(view, (700, 900)))
    red = picture(canvas, view)[..., 0]
    assert red[y - 2 : y + 3, x - 2 : x + 3].max() > red[y + 20, x] + 30


def test_a_picture_too_large_is_refused(canvas):
    with pytest.raises(GraphicsError, match="99999 x 9 is too large"):
        MinesScene(canvas, MinesView(Game(backend="cpu"), NEON, FULL, (99_999, 9)))


def test_software_renderers_get_the_light_quality():
    assert quality_for("llvmpipe (LLVM 15.0.6, 256 bits)") is LIGHT
    assert quality_for("NVIDIA GeForce RTX 4090/PCIe/SSE2") is FULL


def test_opengl_2_1_draws_the_same(tmp_path):
    pictures = []
    for variables in ({}, {"MESA_GL_VERSION_OVERRIDE": "2.1", "MESA_GLSL_VERSION_OVERRIDE": "120"}):
        words = "--size", "640x360", "--seed", "1", "--reveal", "3,4", "--backend", "cpu"
        assert gpucomb("render", tmp_path / "a.png", *words, **variables).returncode == 0
        with Image.open(tmp_path / "a.png") as image:
            pictures.append(np.asarray(image))
    assert_alike(*pictures)
