"""The rules of Minesweeper, on chosen layouts and against the plain reference."""

import numpy as np
import pytest

from gpucomb import Game, Status, Symbol
from tests.reference import Reference


def layout(text):
    """Make a mask from rows of * and ., with spaces between the rows."""
    return np.array([[cell == "*" for cell in row] for row in text.split()])


def assert_same(game, reference):
    """Check that a game shows and counts what the reference does."""
    for name in ("status", "revealed", "exploded", "mines_left"):
        assert getattr(game, name) == getattr(reference, name), name
    np.testing.assert_array_equal(game.symbols(), reference.symbols())


@pytest.mark.parametrize("density", [0, 0.05, 0.09, 0.115])
def test_floods_across_many_tiles(backend, grid, density):
    mask = np.random.default_rng(1).random((150, 200)) < density
    mask[70:80, 120:135] = False
    game = Game.from_mines(mask, grid, backend=backend)
    reference = Reference(mask, grid)
    assert game.reveal(75, 127) == reference.reveal([(75, 127)])
    assert_same(game, reference)


@pytest.mark.parametrize("transposed", [False, True])
def test_a_flood_follows_a_serpentine(backend, grid, transposed):
    mask = np.zeros((70, 140), bool)
    mask[5::12, :-6] = True
    mask[11::12, 6:] = True
    if transposed:
        mask = mask.T
    game = Game.from_mines(mask, grid, backend=backend)
    reference = Reference(mask, grid)
    assert game.reveal(0, 0) == reference.reveal([(0, 0)]) == (~mask).sum()
    assert_same(game, reference)


def test_a_flood_does_not_travel_through_cells_already_open(backend):
    game = Game.from_mines(layout("......*"), "square", backend=backend)
    game.mark([0, 0], [1, 3], Symbol.FLAG)
    assert game.reveal(0, 2) == 1
    game.mark([0, 0], [1, 3], Symbol.HIDDEN)
    assert game.reveal(0, 0) == 2
    assert game.symbols().tolist() == [[0, 0, 0, 9, 9, 9, 9]]
    assert game.chord(0, 2) == 3


def test_a_loss_outranks_a_win_in_the_same_move(backend):
    game = Game.from_mines(layout(".*"), backend=backend)
    assert game.reveal([0, 0], [0, 1]) == 1
    assert game.status == Status.LOST


def test_the_symbols_of_each_ending(backend):
    mask = layout("***.*..")
    lost = Game.from_mines(mask, "square", lives=1, backend=backend)
    won = Game.from_mines(mask, "square", lives=2, backend=backend)
    for game in (lost, won):
        game.mark([0, 0], [0, 5], Symbol.FLAG)
        game.mark([0, 0], [1, 6], Symbol.UNSURE)
        game.reveal(0, 2)
    assert lost.symbols().tolist() == [[10, 12, 13, 9, 12, 14, 11]]
    won.mark([0, 0], [5, 6], Symbol.HIDDEN)
    won.reveal([0, 0], [3, 6])
    assert won.symbols().tolist() == [[10, 10, 13, 2, 10, 1, 0]]
    assert won.status == "won"
    assert won.mines_left == 0


def test_a_marked_first_cell_places_no_mines(backend):
    game = Game(seed=1, backend=backend)
    game.mark(0, 0)
    assert game.reveal(0, 0) == 0
    assert game.chord(0, 0) == 0
    assert game.status == Status.READY
    game.reveal(4, 10)
    assert game.symbols()[0, 0] == Symbol.FLAG
    assert game.mines_left == 29


@pytest.mark.parametrize(
    "slices",
    [np.s_[:, :], np.s_[3:, 60:70], np.s_[::-1, ::-3], np.s_[5:2, :], np.s_[-2:999, 1::64]],
    ids=str,
)
def test_slices_follow_numpy(backend, grid, slices):
    game = Game(70, 140, "9%", grid=grid, seed=2, backend=backend)
    game.reveal(30, 64)
    for read in (game.symbols, game.mine_mask):
        np.testing.assert_array_equal(read(*slices), read()[slices], strict=True)


def test_print_shows_a_small_board_and_sums_up_a_large_one(backend):
    game = Game.from_mines(layout("..* ..."), "square", backend=backend)
    game.reveal(0, 0)
    assert str(game).splitlines() == ["   0 1 2", "  ------", "0  0 1 #", "1  0 1 #"]
    assert str(Game(100, 100, 7, backend=backend)).startswith("<Game 100 x 100 hex, ready")
