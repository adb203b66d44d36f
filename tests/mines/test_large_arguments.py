"""Ranges, repeated rows and broadcasts, which stand for far more cells than they take memory."""

import tracemalloc

import numpy as np
import pytest

from gpucomb import Batch, Game, Position, Symbol

SIDE = np.arange(5000)
MISTAKES = {
    "range": (lambda game: game.reveal(range(10**7), 0), IndexError, "rows run from 0 to 7"),
    "vast range": (lambda game: game.reveal(0, range(10**30)), IndexError, "columns run"),
    "falling": (lambda game: game.mark(range(0, -(10**7), -1), 0, Symbol.FLAG), IndexError, "off"),
    "product": (lambda game: game.reveal(SIDE[:, None], SIDE % 9), IndexError, r"\(8, 0\)"),
    "broadcast": (lambda game: game.reveal(0, np.broadcast_to(21, 10**7)), IndexError, "21"),
    "digits": (lambda game: game.reveal([10**5000], 0), IndexError, "off the board"),
    "cell's digits": (lambda game: game.reveal(10**5000, 0), IndexError, "off the board"),
    "nested bool": (lambda game: game.reveal([[1], [True]], 0), TypeError, "row"),
    "rows": (lambda game: game.reveal([range(10**9)] * 10**4, 0), MemoryError, "needs"),
    "batch": (lambda _: Batch(2, backend="cpu").reveal(range(10**7)), ValueError, "one entry"),
    "reset": (lambda _: Batch(2, backend="cpu").reset(range(10**7)), ValueError, "one entry"),
    "flat mask": (lambda _: Game.from_mines(range(10**7)), ValueError, "2-D"),
    "mask": (lambda _: Game.from_mines([range(10**9)] * 10**4), MemoryError, "needs"),
    "flat position": (lambda _: Position(range(10**7), grid="hex"), ValueError, "2-D"),
    "position": (
        lambda _: Position(np.broadcast_to(9, (10**7, 10**7)), grid="hex"),
        MemoryError,
        "needs",
    ),
    "symbol": (
        lambda _: Position(np.broadcast_to(99, (5000, 5000)), grid="hex"),
        ValueError,
        r"\(0, 0\) is 99",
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
        (np.broadcast_to([6, 1], (10**12, 2)), 3, ([6, 1], 3)),
    ],
)
def test_a_range_or_a_broadcast_opens_what_its_list_does(backend, rows, columns, listed):
    game, other = (Game(seed=3, lives=None, backend=backend) for _ in range(2))
    assert game.reveal(rows, columns) == other.reveal(*listed)
    assert str(game) == str(other)


@pytest.mark.parametrize("seconds", [10**400, -(10**400), 10**5000], ids=["vast", "below", "long"])
def test_a_time_that_no_float_holds_is_a_value_error(seconds):
    with pytest.raises(ValueError, match=r"^elapsed must be"):
        Game(backend="cpu").elapsed = seconds
