"""3BV, against SciPy's labelling of connected components."""

import numpy as np
import pytest
from scipy import ndimage

from gpucomb import Game, three_bv
from gpucomb.mines import three_bv as three_bv_module
from tests.mines.test_scale import as_image


def with_neighbours(cells, grid):
    """Add to a mask every cell that touches it."""
    image, touching, where = as_image(cells, grid)
    return ndimage.binary_dilation(image, touching)[tuple(where)]


def three_bv_by_labelling(mines, grid):
    """Count the openings, and the safe cells that touch none."""
    zeros = ~with_neighbours(mines, grid)
    image, touching, _ = as_image(zeros, grid)
    _, openings = ndimage.label(image, touching)
    isolated = ~with_neighbours(zeros, grid) & ~mines
    return openings + isolated.sum()


@pytest.mark.parametrize("band_cells", [1, 150, 10**6])
@pytest.mark.parametrize("density", [0, 0.05, 0.1, 0.2])
def test_three_bv_agrees_with_labelling(grid, band_cells, density, monkeypatch):
    monkeypatch.setattr(three_bv_module, "BAND_CELLS", band_cells)
    for shape in [(37, 61), (1, 40), (40, 1), (2, 2)]:
        mines = np.random.default_rng(shape).random(shape) < density
        game = Game.from_mines(mines, grid, backend="cpu")
        assert three_bv(game) == three_bv_by_labelling(mines, grid)
