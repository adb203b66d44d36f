"""Ranges and broadcasts, which stand for far more cells than they take memory."""

import tracemalloc

import numpy as np
import pytest

from gpucomb import Game, Position

VAST = np.broadcast_to(0, 10**7)
MISTAKES = {
    "range": (lambda game: game.reveal(range(10**12), 0), MemoryError, "needs"),
    "product": (lambda game: game.reveal(VAST[:, None], VAST), MemoryError, "needs"),
    "position": (
        lambda _: Position(np.broadcast_to(9, (10**7, 10**7)), grid="hex"),
        MemoryError,
        "needs",
    ),
}


@pytest.mark.parametrize("name", MISTAKES)
def test_a_large_mistake_is_refused_before_it_is_built(backend, name):
    mistake, error, words = MISTAKES[name]
    game = Game(backend=backend)
    tracemalloc.start()
    try:
        with pytest.raises(error, match=words):
            mistake(game)
        assert tracemalloc.get_traced_memory()[1] < 4_000_000
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize(
    ("rows", "columns", "listed"),
    [
        (range(7, 0, -3), 2, ([7, 4, 1], 2)),
        ([range(2), range(2, 4)], 5, ([0, 1, 2, 3], 5)),
        (range(0), 0, ([], [])),
    ],
)
def test_a_range_or_a_broadcast_opens_what_its_list_does(backend, rows, columns, listed):
    game, other = (Game(seed=3, lives=None, backend=backend) for _ in range(2))
    assert game.reveal(rows, columns) == other.reveal(*listed)
    assert str(game) == str(other)


@pytest.mark.parametrize("seconds", [10**400, -(10**400)], ids=["vast", "below"])
def test_a_time_that_no_float_holds_is_a_value_error(seconds):
    with pytest.raises(ValueError, match=r"^elapsed must be"):
        Game(backend="cpu").elapsed = seconds
