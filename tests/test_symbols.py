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
    assert (Symbol.EIGHT >= shown).tolist() == [True, False, False]  # noqa: SIM300
    assert (shown - Symbol.HIDDEN).tolist() == [-9, 0, 1]  # which does not wrap around


def test_only_cupy_needs_an_int_on_the_left_and_in_place():
    on_host = np.array([1, 9])
    assert (Symbol.HIDDEN - on_host).tolist() == [8, 0]

    on_card = cupy.asarray(on_host)
    assert (int(Symbol.HIDDEN) - on_card).tolist() == [8, 0]
    with pytest.raises(TypeError, match="Unsupported type"):
        Symbol.HIDDEN - on_card
    with pytest.raises(TypeError, match="Unsupported type"):
        on_card -= Symbol.HIDDEN
