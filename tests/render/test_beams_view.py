"""Zooming in on Beams, and its heading."""

from contextlib import closing

import numpy as np
import pytest

from gpucomb import Beams
from gpucomb.beams.hints import beam_hint
from gpucomb.compute.select import open_backend
from gpucomb.render.beams.scene import BeamsScene
from gpucomb.render.beams.view import BeamsView
from gpucomb.render.quality import FULL, LIGHT
from gpucomb.render.themes import NEON, THEMES

SIZE = 1366, 700


def striped(rows, columns):
    """A puzzle with an emitter of 3 in every fourth column."""
    return Beams.from_clues(np.tile([3, -1, -1, -1], (rows, columns // 4)))


def pixel_of(view, row, column, height=0):
    return view.camera.pixel_of(view.camera.to_world(7 * (column + 1), height, 7 * (row + 1)))


def is_in_picture(view, cell):
    x, y = pixel_of(view, cell[0] + 0.5, cell[1] + 0.5)
    return 0 < x < SIZE[0] and 0 < y < SIZE[1]


@pytest.mark.parametrize("theme", THEMES)
def test_a_pixel_names_the_floor_or_the_emitter_that_is_drawn_there_at_any_zoom(theme):
    view = BeamsView(striped(20, 40), THEMES[theme], FULL, SIZE)
    for _ in range(6):
        for row, column, height in [(3.5, 4.01, 0.9), (3.99, 4.99, 0.9), (3.01, 6.99, 0)]:
            pixel = pixel_of(view, row, column, height)
            assert view.position_at(*pixel) == pytest.approx((row, column))
        view.camera.zoom(2, *pixel_of(view, 3.5, 5.5))


def test_the_glyphs_of_a_zoomed_frame_do_not_grow_with_the_puzzle():
    counts = []
    for shape in [(40, 60), (60, 100)]:
        view = BeamsView(striped(*shape), NEON, FULL, SIZE)
        view.camera.scale = 1
        view.camera.look_at(np.array((200.0, 150.0)))
        counts.append(sum(layer.glyphs.size for layer in view.layers(0)))
    assert counts[0] == counts[1] < 40 * 60 / 4


def test_leaving_out_the_cells_beyond_the_picture_does_not_change_it(canvas):
    puzzle = striped(12, 24)
    for row in range(12):
        puzzle.stretch(row, 8, "right", row % 4)
    view = BeamsView(puzzle, NEON, LIGHT, (240, 135))
    view.hint = beam_hint(puzzle)
    view.camera.zoom(4, 120, 67)
    view.ripple_at((6, 11), -0.2)

    def picture():
        with closing(BeamsScene(canvas, view, open_backend("cpu"))) as scene:
            return scene.picture(0).astype(int)

    assert view.layers(0)[0].glyphs.size < 12 * 24 / 2
    in_view = picture()
    view._cells_in_view = lambda: (range(-1, 13), range(-1, 25))
    assert (abs(picture() - in_view) > 2).mean() < 1e-3


def test_a_cell_is_brought_into_view_and_the_camera_moves_only_if_it_must():
    view = BeamsView(striped(60, 100), NEON, FULL, SIZE)
    for cell in [(0, 0), (59, 99), (59, 0), (30, 50)]:
        view.bring_into_view(cell)
        assert is_in_picture(view, cell)
        assert view.camera.pixels_per_block > 2
    before = view.camera.state
    view.bring_into_view(view.middle_cell, centred=True)
    assert view.camera.state == before
    view.bring_into_view((10, 20), (10, 22), centred=True)
    assert view.middle_cell == (10, 21)
    view.bring_into_view((0, 0), (0, 99))
    assert is_in_picture(view, (0, 99))

    small = BeamsView(striped(8, 16), NEON, FULL, SIZE)
    small.bring_into_view((0, 0), centred=True)
    assert small.camera.fits


def test_the_clock_and_the_word_of_a_win_leave_the_solution_in_sight(canvas):
    puzzle = striped(3, 4)
    view = BeamsView(puzzle, THEMES["flat"], LIGHT, (640, 360))
    view.ripples.disabled = True
    for row in range(3):
        puzzle.stretch(row, 0, "right", 3)
    top = int(pixel_of(view, 0, 0)[1])
    with closing(BeamsScene(canvas, view, open_backend("cpu"))) as scene:
        frames = []
        for view.seconds in (7, 61):
            frames.append(scene.picture(5))
    assert (frames[0][:top] != frames[1][:top]).any()
    assert (frames[0][top:] == frames[1][top:]).all()
    assert (frames[0][top:].max(axis=-1) > 200).mean() > 0.01  # the beams


@pytest.mark.parametrize("theme", THEMES)
def test_a_long_number_stands_out_from_its_emitter(canvas, theme):
    view = BeamsView(Beams.from_clues([[23] + [-1] * 23]), THEMES[theme], LIGHT, (640, 360))
    with closing(BeamsScene(canvas, view, open_backend("cpu"))) as scene:
        brightness = scene.picture(0).mean(axis=-1)
    left, top = map(int, pixel_of(view, 0.15, 0.15, height=0.9))
    right, bottom = map(int, pixel_of(view, 0.85, 0.85, height=0.9))
    assert np.ptp(brightness[top:bottom, left:right]) > 80


@pytest.mark.parametrize("height", [258, 267])
def test_no_side_of_a_block_shows_through_the_level_tops_of_the_frame(canvas, height):
    puzzle = Beams.from_clues(np.array([[4, -1, -1, -1, -1]] * 3))
    view = BeamsView(puzzle, THEMES["flat"], LIGHT, (400, height))
    with closing(BeamsScene(canvas, view, open_backend("cpu"))) as scene:
        image = scene.picture(0)
    rows, columns = np.nonzero((image != image[0, 0]).any(axis=2))
    frame = image[rows.min() + 3 : rows.max() - 3, columns.min() + 3 : columns.max() - 3]
    outer_edge = np.concatenate([frame[0], frame[-1], frame[:, 0], frame[:, -1]]).astype(int)
    assert np.ptp(outer_edge, axis=0).max() <= 4
