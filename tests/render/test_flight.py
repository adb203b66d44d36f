import math

import numpy as np
import pytest

from gpucomb import Game
from gpucomb.render.camera import SURFACE_HEIGHT
from gpucomb.render.flight import Flight
from gpucomb.render.mines.view import MinesView
from gpucomb.render.quality import FULL
from gpucomb.render.themes import THEMES


def view_of(rows, columns, size=(1366, 726), grid="hex", theme="neon"):
    return MinesView(Game(rows, columns, 1, grid=grid, backend="cpu"), THEMES[theme], FULL, size)


@pytest.mark.parametrize("size", [(1366, 726), (560, 260), (500, 800)])
@pytest.mark.parametrize("theme", THEMES)
def test_a_flight_ends_with_the_cell_playable_and_off_the_middle(grid, size, theme):
    for rows, columns in [(9, 9), (8, 21), (1024, 1024)]:
        view = view_of(rows, columns, size, grid, theme)
        camera = view.camera
        corners = [(row, column) for row in (0, rows - 1) for column in (0, columns - 1)]
        for cell in [*corners, (4, 4), (5, 6)]:
            Flight(camera, cell, scale=1).move_camera(1)
            x, z = camera.shape.centre(*cell)
            pixel = camera.pixel_of(camera.to_world(x, SURFACE_HEIGHT, z))
            assert view.is_readable
            assert view.pick(*pixel).cell == cell
            middle = view.pick(size[0] / 2, size[1] / 2)
            assert middle is None or middle.cell != cell


@pytest.mark.parametrize("cell", [(10, 10), (30, 30), (1000, 900)])
def test_a_flight_is_continuous_and_zooms_out_to_go_far(cell):
    camera = view_of(1024, 1024).camera
    Flight(camera, (10, 10), scale=1).move_camera(1)
    flight = Flight(camera, cell, scale=1)
    path = [(camera.focus, camera.scale)]
    for fraction in np.linspace(0, 1, 300):
        flight.move_camera(fraction)
        focus, scale = path[-1]
        assert math.dist(camera.focus, focus) * scale < 10  # the frame is 67 deep
        assert 0.9 < camera.scale / scale < 1.1
        path.append((camera.focus, camera.scale))
    assert (min(scale for _, scale in path) < 0.05) == (cell == (1000, 900))
