"""The search for the nearest cell that is provably safe."""

import numpy as np
import pytest

from gpucomb import Game, Symbol
from gpucomb.solver import safe_cells
from gpucomb.solver.safe_cells import find_safe_cell
from tests.solver.positions import brute_force, small_position


@pytest.fixture
def rules_only(monkeypatch):
    """Counting is out of reach, as on a large board, and so cannot cover for the two rules."""
    monkeypatch.setattr(safe_cells, "exact_probabilities", lambda board: None)
    monkeypatch.setattr(safe_cells, "hint_near", lambda *_, **__: None)


def test_a_cell_is_found_exactly_if_brute_force_finds_one(grid):
    outcomes = set()
    for seed in range(30):
        game = small_position(grid, seed)
        expected = brute_force(game)
        cell, is_certain = find_safe_cell(game, (0, 0))
        assert is_certain
        assert expected[cell] == 0 if cell else not (expected == 0).any()
        outcomes.add(cell is None)
    assert outcomes == {True, False}


def test_the_rules_alone_finish_a_dense_no_guess_board_whatever_its_marks(grid, rules_only):
    game = Game(14, 19, "27%", grid=grid, start="no-guess", lives=None, seed=2, backend="cpu")
    game.reveal(7, 7)
    rng = np.random.default_rng(1)
    game.reveal(*np.argwhere(game.mine_mask())[::9].T)
    exploded = game.exploded
    game.mark(*rng.integers(game.shape, size=(40, 2)).T, Symbol.FLAG)
    while game.status == "playing":
        cell = find_safe_cell(game, tuple(rng.integers(game.shape).tolist())).cell
        game.mark(*cell, Symbol.HIDDEN)
        assert game.reveal(*cell)
    assert game.exploded == exploded


def test_the_nearest_of_a_few_far_cells_is_found(backend, grid, rules_only, monkeypatch, unchecked):
    monkeypatch.setattr(safe_cells, "_RADII", (4,))
    monkeypatch.setattr(safe_cells, "_SQUARE_SIDE", 64)
    monkeypatch.setattr(safe_cells, "_MARGIN", 4)
    mines = np.zeros((130, 200), bool)
    mines[0, 0] = True
    game = Game.from_mines(mines, grid, backend=backend)
    left = [(2, 3), (70, 101), (129, 199)]
    game.mark(*np.transpose(left), Symbol.UNSURE)
    game.reveal(50, 50)
    # From (63, 63) the first lies in the same square, but the second is nearer.
    for near, nearest in [((20, 20), 0), ((63, 63), 1), ((100, 190), 2), ((129, 197), 2)]:
        assert find_safe_cell(game, near).cell == left[nearest]
