import copy
import pickle

import numpy as np
import pytest

from gpucomb import Game


@pytest.mark.parametrize(
    "clone", [copy.copy, copy.deepcopy, lambda g: pickle.loads(pickle.dumps(g))]
)
@pytest.mark.parametrize("started", [False, True])
def test_a_copy_plays_on_alone(backend, clone, started):
    game = Game(70, 70, "15%", seed=3, lives=None, backend=backend)
    game.mark(0, 0)
    game.elapsed = 2.5
    if started:
        game.reveal(30, 30)
    twin, before = clone(game), game.symbols()
    assert (twin.backend, twin.seed, twin.lives, twin.elapsed) == (backend, 3, None, 2.5)
    twin.reveal(np.arange(70), 66)
    np.testing.assert_array_equal(game.symbols(), before)
    game.reveal(np.arange(70), 66)
    np.testing.assert_array_equal(game.symbols(), twin.symbols())
    assert repr(game) == repr(twin)
