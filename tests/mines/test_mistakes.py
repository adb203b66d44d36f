"""A caller's mistakes: each raises an error that names it, and changes nothing."""

import numpy as np
import pytest

from gpucomb import BackendError, Game, Symbol


@pytest.mark.parametrize(
    ("argument", "value", "error"),
    [
        ("rows", 0, ValueError),
        ("rows", 8.0, TypeError),
        ("columns", True, TypeError),
        ("columns", "9", TypeError),
        ("mines", 168, ValueError),
        ("mines", -1, ValueError),
        ("mines", "100%", ValueError),
        ("mines", "nan%", ValueError),
        ("mines", "30", ValueError),
        ("mines", 0.18, TypeError),
        ("grid", "triangle", ValueError),
        ("grid", None, TypeError),
        ("seed", -1, ValueError),
        ("seed", 2**64, ValueError),
        ("seed", 1.0, TypeError),
        ("start", "first", ValueError),
        ("lives", 0, ValueError),
        ("lives", True, TypeError),
        ("backend", "gpu", ValueError),
        ("backend", "cuda:-1", ValueError),
        ("backend", 0, TypeError),
    ],
)
def test_a_bad_argument_is_named(argument, value, error):
    with pytest.raises(error, match=f"^{argument} must be"):
        Game(**{argument: value})


@pytest.mark.parametrize(
    ("mask", "error"),
    [
        ([0, 1], ValueError),
        ([[0, 2]], ValueError),
        ([[0, np.nan]], ValueError),
        ([[1, 1]], ValueError),
        ([[]], ValueError),
        ([[0], [0, 1]], ValueError),
        ([["*", "."]], TypeError),
        (None, TypeError),
    ],
)
def test_a_bad_mask_is_named(backend, mask, error):
    with pytest.raises(error, match=r"^mask must"):
        Game.from_mines(mask, backend=backend)


MISTAKES = [
    ("reveal", (8, 0), IndexError, r"\(8, 0\) is off the board"),
    ("reveal", (0, -1), IndexError, "off the board"),
    ("reveal", (2**70, 0), IndexError, "off the board"),
    ("reveal", ([7, 0], [20, 21]), IndexError, r"\(0, 21\)"),
    ("reveal", (1.0, 0), TypeError, "row"),
    ("reveal", (0, True), TypeError, "column"),
    ("reveal", (np.ones(2, bool), [0, 1]), TypeError, "row"),
    ("reveal", ([1, 2, 3], [0, 1]), ValueError, "matching shapes"),
    ("chord", (-1, 0), IndexError, "off the board"),
    ("chord", ([0], [0]), TypeError, "row"),
    ("mark", (0, 21), IndexError, "off the board"),
    ("mark", ([7, 8], [0, 0], Symbol.FLAG), IndexError, "off the board"),
    ("mark", ([0], [0]), TypeError, "need `to`"),
    ("mark", (0, 0, Symbol.MINE), ValueError, "^to must"),
    ("mark", (0, 0, "flag"), TypeError, "^to must"),
    ("symbols", (3,), TypeError, "rows"),
    ("symbols", (slice(0, 3, 0),), ValueError, "rows"),
    ("mine_mask", (slice(None), slice(0.5)), TypeError, "columns"),
]


@pytest.mark.parametrize("started", [False, True])
def test_a_mistake_changes_nothing(backend, started):
    game = Game(seed=4, backend=backend)
    if started:
        game.reveal(3, 4)
    summary = repr(game)
    board = str(game)
    for method, arguments, error, message in MISTAKES:
        with pytest.raises(error, match=message):
            getattr(game, method)(*arguments)
        assert repr(game) == summary
        assert str(game) == board


def test_there_is_no_layout_before_the_first_reveal(backend):
    with pytest.raises(RuntimeError, match="first reveal"):
        Game(backend=backend).mine_mask()


@pytest.mark.parametrize("side", [10**7, 10**30])
def test_a_board_that_cannot_fit_is_refused(backend, side):
    with pytest.raises(MemoryError, match=r"needs .*B, but only .*B is free"):
        Game(side, side, backend=backend)


def test_a_missing_card_is_named():
    with pytest.raises(BackendError, match="there is no card 99"):
        Game(backend="cuda:99")


def test_numpy_integers_are_integers(backend):
    game = Game(np.int8(100), np.uint8(200), np.int16(3), seed=np.uint64(2**63), backend=backend)
    assert game.mark(np.uint64(99), np.uint8(199)) is Symbol.FLAG
    assert type(game.rows) is int
    assert game.seed == 2**63


def test_the_mask_and_the_results_are_copies(backend):
    mask = np.eye(3, dtype=bool)
    game = Game.from_mines(mask, backend=backend)
    mask[:] = 0
    game.mine_mask()[:] = 0
    game.symbols()[:] = 0
    assert game.mine_mask().sum() == 3
    assert game.symbols().min() == Symbol.HIDDEN
    assert game.seed is None
