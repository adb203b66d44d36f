"""A Symbol beside an array, on the host or a card."""

import cupy
import numpy as np
import pytest

from gpucomb import Symbol


@pytest.mark.parametrize("module", [np, cupy])
def test_an_array_takes_a_symbol_as_a_number(module):
    shown = module.asarray(np.array([0, 9, 10], np.uint8))
    assert (shown == Symbol.HIDDEN).tolist() == [False, True, False]
    assert (shown <= Symbol.EIGHT).tolist() == [True, False, False]


def test_numpy_does_not_wrap_around():
    assert (np.zeros(1, np.uint8) - Symbol.HIDDEN).tolist() == [-9]
