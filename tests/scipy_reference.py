"""Floods and openings by SciPy's labelling, for boards that are too large for reference.py."""

import numpy as np
from scipy import ndimage


def as_image(cells, grid):
    """Lay cells out as pixels, sheared on hex so that all have neighbours at the same offsets.

    Return the image, the structuring element of those offsets, and each cell's pixel.
    """
    if grid == "square":
        return cells, np.ones((3, 3), bool), np.indices(cells.shape)
    rows, columns = np.indices(cells.shape)
    where = rows + columns // 2, columns
    image = np.zeros((where[0].max() + 1, cells.shape[1]), bool)
    image[where] = cells
    return image, np.array([(1, 1, 0), (1, 1, 1), (0, 1, 1)], bool), where


def with_neighbours(cells, grid):
    """Add to a mask every cell that touches it."""
    image, touching, where = as_image(cells, grid)
    return ndimage.binary_dilation(image, touching)[tuple(where)]


def labels_of(cells, grid):
    """Number the connected components of a mask from 1. Other cells get 0."""
    image, touching, where = as_image(cells, grid)
    return ndimage.label(image, touching)[0][tuple(where)]


def opened_from(first, mines, grid, openable=True):
    """The cells that open when a zero is revealed."""
    labels = labels_of(openable & ~with_neighbours(mines, grid), grid)
    assert labels[first] != 0
    return with_neighbours(labels == labels[first], grid) & openable
