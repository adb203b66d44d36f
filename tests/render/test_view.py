"""The camera, picking and ripples, which need no OpenGL."""

import numpy as np
import pytest

from gpucomb import Game
from gpucomb.compute.glyphs import BITMAPS, spell
from gpucomb.grid import Shape
from gpucomb.render.camera import Camera
from gpucomb.render.mines.picking import pick_flat
from gpucomb.render.mines.view import Detail, MinesView
from gpucomb.render.quality import FULL, LIGHT
from gpucomb.render.ripples import RippleSet
from gpucomb.render.themes import NEON, THEMES
from gpucomb.symbols import Symbol
from tests.render.scenes import lost_game, pixel_of

VAST = Shape("hex", 316_228, 316_228)  # 10^11 cells


@pytest.mark.parametrize("theme", [name for name in THEMES if not THEMES[name].is_smooth])
@pytest.mark.parametrize("size", [(1280, 720), (333, 901), (5000, 700)], ids=str)
def test_every_corner_of_every_cell_picks_that_cell(grid, theme, size):
    view = MinesView(Game(3, 21, grid=grid, backend="cpu"), THEMES[theme], FULL, size)
    for cell in np.ndindex(3, 21):
        for across, down in [(0.01, 0.01), (4.99, 0.01), (0.01, 6.99), (4.99, 6.99)]:
            assert view.pick(*pixel_of(view, cell, across, down)).cell == cell


def test_a_raised_block_is_picked_where_it_overhangs_its_neighbour():
    game = Game.from_mines(np.eye(8, 21, dtype=bool), backend="cpu")
    game.mark(4, 20)
    game.reveal(0, 0)  # the wrong flag's blocks, at the cell's edge, rise
    view = MinesView(game, THEMES["minecomb"], FULL, (1280, 720))
    view.camera.centre_on(4, 10, 21)
    view.camera.look_at(np.array((60.0, 36.0)))
    pixel = pixel_of(view, (4, 20), 4.95, 3, height=1)
    assert view.camera.point_at(*pixel)[0] > 125.2
    assert view.pick(*pixel).cell == (4, 20)


def test_picking_reads_the_board_only_through_the_cell_source():
    view = MinesView(lost_game(), NEON, FULL, (1280, 720))
    view.game = None
    assert view.pick(*pixel_of(view, (3, 4))).cell == (3, 4)


def test_no_click_inside_the_board_is_lost_and_none_outside_counts(grid):
    view = MinesView(lost_game(grid=grid), NEON, FULL, (1280, 720))
    for across, down in np.random.default_rng(0).random((300, 2)) * (125, 55):
        hit = view.pick(*pixel_of(view, (0, 0), across, down))
        assert abs(hit.point - view.camera.shape.centre(*hit.cell)).max() <= 4.2
    for pixel in [(5, 5), (640, 50), (640, 715), (-1, 360), (1e9, -1e9)]:
        assert view.pick(*pixel) is None


def test_the_far_corner_is_placed_and_picked_as_exactly_as_the_origin():
    camera = Camera(VAST, NEON.camera_pose, (1280, 720))
    pixels = []
    for row, column in [(0, 0), (VAST.rows - 2, VAST.columns - 2)]:
        camera.centre_on(row, column, 3)
        x, z = VAST.corner(row + 1, column + 1)
        pixels.append(camera.pixel_of(camera.to_world(x - 0.49, 0.5, z + 0.1)))
        assert pick_flat(camera, *pixels[-1]).cell == (row + 1, column + 1)
    assert pixels[0] == pytest.approx(pixels[1], abs=1e-6)


def test_zoom_holds_the_point_under_the_pointer_from_the_whole_board_to_one_cell():
    camera = Camera(VAST, NEON.camera_pose, (1280, 720))
    target = camera.point_at(700, 500)
    for _ in range(80):
        camera.zoom(1.3, 700, 500)
        pixel = camera.pixel_of(camera.to_world(target[0], 0.5, target[1]))
        assert pixel == pytest.approx((700, 500), abs=0.01)
    assert len(camera.cells_in_view()[0]) <= 5
    for _ in range(80):
        camera.zoom(1 / 1.3, 100, 100)
    assert camera.state == Camera(VAST, NEON.camera_pose, (1280, 720)).state


@pytest.mark.parametrize("quality", [FULL, LIGHT], ids=["full", "light"])
def test_instances_are_bounded_by_the_window(quality):
    view = MinesView(Game(4000, 4000, backend="cpu"), NEON, quality, (1280, 720))
    levels = []
    for _ in range(40):
        rows, columns = view.camera.cells_in_view()
        most = {Detail.BLOCKS: quality.block_cells, Detail.SPRITES: quality.sprites}
        assert len(rows) * len(columns) <= most.get(view.detail, 4000**2)
        levels.append(view.detail)
        view.camera.zoom(1.3, 640, 360)
    assert list(dict.fromkeys(levels)) == [Detail.OVERVIEW, Detail.SPRITES, Detail.BLOCKS]


def test_ten_ripples_run_at_once_and_an_eleventh_is_dropped():
    ripples = RippleSet()
    for number in range(11):
        ripples.add(np.array((number, 0.0)), number / 100)
    assert ripples.rings(0.5, (0, 0), 1).rings[:, 0].tolist() == list(range(10))
    ripples.add(np.zeros(2), 1.005)
    assert ripples.rings(1.005, (0, 0), 1).count == 10
    assert not ripples.is_idle(2)
    assert ripples.is_idle(2.01)


def test_the_counter_counts_and_then_tells_the_ending():
    view = MinesView(Game.from_mines([[0, 1, 0]], backend="cpu"), NEON, FULL, (100, 100))
    view.game.mark(0, [0, 1, 2], Symbol.FLAG)
    assert view.counter == "-2"
    view.game.restart()
    view.game.reveal(0, [0, 2])
    assert view.counter == "SUCCESS"


def test_symbols_and_letters_differ_in_shape():
    assert len(set(BITMAPS[: len(Symbol)])) == len(Symbol)
    assert len({BITMAPS[glyph] for glyph in spell("0123456789-")}) == 11


def test_classic_cells_are_regular_and_picked_up_to_their_corners(grid):
    view = MinesView(Game(5, 6, grid=grid, backend="cpu"), THEMES["classic"], FULL, (900, 700))
    middle = np.array(pixel_of(view, (2, 3)))
    distances = sorted(
        np.hypot(*(pixel_of(view, cell) - middle)) for cell in view.game.neighbours(2, 3)
    )
    nearest = distances[: 6 if grid == "hex" else 4]
    assert nearest == pytest.approx([nearest[0]] * len(nearest))
    for cell in (0, 0), (2, 3), (4, 5):
        for x, z in 0.98 * np.array(view.outline.corners):
            pixel = pixel_of(view, cell, 2.5 + x / view.camera.stretch, 3.5 + z)
            assert view.pick(*pixel).cell == cell
    assert view.pick(*pixel_of(view, (2, 0), across=-3)) is None


def test_zoomed_in_the_counter_has_a_header_of_its_own():
    view = MinesView(Game(60, 60, 1234, backend="cpu"), NEON, FULL, (1280, 720))
    assert (view.counter, view.header_height) == ("1,234", 0)
    view.camera.centre_on(30, 30, 20)
    assert view.pick(640, view.header_height - 1) is None
    assert view.pick(640, view.header_height + 1) is not None
    grid = view.counter_grid()
    x, y, z = grid.origin
    for block in (0, 6):
        assert 0 < view.camera.pixel_of((x, y, z + block * grid.scale))[1] < view.header_height
