"""Copying and pickling a game."""

import copy
import pickle

import numpy as np
import pytest

from gpucomb import Game


@pytest.mark.parametrize(
    "clone", [copy.copy, copy.deepcopy, lambda game: pickle.loads(pickle.dumps(game))]
)
@pytest.mark.parametrize("started", [False, True])
def test_a_copy_plays_on_alone(backend, clone, started):
    game = Game(70, 70, "15%", seed=3, lives=None, backend=backend)
    game.mark(0, 0)
    game.elapsed = 2.5
    if started:
        game.reveal(30, 30)
    copied = clone(game)
    before = game.symbols()
    assert copied.backend == backend
    assert copied.seed == 3
    assert copied.lives is None
    assert copied.elapsed == 2.5
    copied.reveal(np.arange(70), 66)
    np.testing.assert_array_equal(game.symbols(), before)
    game.reveal(np.arange(70), 66)
    np.testing.assert_array_equal(game.symbols(), copied.symbols())
    assert repr(game) == repr(copied)
