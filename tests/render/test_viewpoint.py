import numpy as np
import pytest

from gpucomb import Game
from gpucomb.render.mines.view import MinesView
from gpucomb.render.mines.viewpoint import can_be_read
from gpucomb.render.quality import FULL
from gpucomb.render.themes import THEMES
from tests.render.scenes import pixel_of


@pytest.mark.parametrize("theme", THEMES)
def test_a_cell_that_is_cut_off_or_covered_cannot_be_read(grid, theme):
    view = MinesView(Game(400, 400, 1, grid=grid, backend="cpu"), THEMES[theme], FULL, (560, 340))
    camera = view.camera
    cell = 200, 200
    assert not can_be_read(view, [cell])

    camera.centre_on(*cell, 15)
    assert can_be_read(view, [cell, (201, 201)])
    assert not can_be_read(view, [cell, (200, 230)])

    beside_minimap = view.minimap.left - 2, view.minimap.top + 20
    for pixel in [(280, 338), (2, 170), (558, 170), (280, view.header_height + 2), beside_minimap]:
        camera.centre_on(*cell, 15)
        camera.drag(pixel_of(view, cell), pixel)
        assert view.pick(*pixel).cell == cell
        assert not can_be_read(view, [cell])


@pytest.mark.parametrize("theme", THEMES)
def test_all_of_a_small_board_that_fits_can_be_read(grid, theme):
    view = MinesView(Game(grid=grid, backend="cpu"), THEMES[theme], FULL, (560, 340))
    assert can_be_read(view, np.ndindex(8, 21))
