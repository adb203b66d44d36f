"""Probabilities, hints and the endgame search, against brute force and ms_toollib."""

import re
from functools import cache

import ms_toollib
import numpy as np
import pytest

from gpucomb import Game, Status, Symbol, hint, probabilities, solve
from gpucomb.mines.game import state_of
from gpucomb.solver import endgame, hints
from gpucomb.solver.local import knowledge_of
from gpucomb.solver.play import Solver
from tests.reference import Reference, neighbours
from tests.solver.positions import brute_force, fitting_layouts, small_position


def test_probabilities_agree_with_brute_force(backend, grid):
    for seed in range(60 if backend == "cpu" else 5):
        game = small_position(grid, seed, backend)
        before = str(game)
        actual = probabilities(game)
        expected = brute_force(game)
        np.testing.assert_allclose(actual, expected, rtol=0, atol=1e-9)
        np.testing.assert_array_equal(actual == 0, expected == 0)
        np.testing.assert_array_equal(actual == 1, expected == 1)
        assert str(game) == before


def test_probabilities_agree_with_ms_toollib_on_expert():
    compared = 0
    for seed in range(25):
        game = Game(16, 30, 99, grid="square", seed=seed, backend="cpu")
        game.reveal(8, 15)
        if seed % 2:
            solve(game)
        else:
            safe_cells = np.random.default_rng(seed).permutation(np.argwhere(~game.mine_mask()))
            game.reveal(*safe_cells[:8].T)
        if game.status == Status.PLAYING:
            shown = game.symbols()
            hidden = shown > Symbol.EIGHT
            their_board = np.where(hidden, 10, shown).tolist()  # 10 is their hidden cell
            theirs, _ = ms_toollib.cal_probability_onboard(their_board, 99)
            ours = probabilities(game)
            np.testing.assert_allclose(ours[hidden], np.array(theirs)[hidden], rtol=0, atol=1e-9)
            compared += 1
    assert compared > 20


def test_probabilities_add_up_to_the_mines_on_a_large_board(grid):
    game = Game(600, 600, "19%", grid=grid, seed=3, backend="cpu")
    assert (probabilities(game) == game.mines / 600**2).all()
    game.reveal(300, 300)
    game.reveal(*np.argwhere(~game.mine_mask())[::5000].T)
    assert np.nansum(probabilities(game)) == pytest.approx(game.mines, rel=1e-12)


def tangled_game():
    """Open every other cell of every other row, which makes one component as wide as it is long."""
    mask = np.random.default_rng(0).random((60, 60)) < 0.45
    mask[::2, ::2] = False
    game = Game.from_mines(mask, "square", backend="cpu")
    game.reveal(np.arange(0, 60, 2)[:, None], np.arange(0, 60, 2))
    return game


def test_what_is_out_of_reach_is_refused_and_a_hint_says_that_it_estimates():
    for game in (tangled_game(), Game(3000, 3000, backend="cpu")):
        with pytest.raises(RuntimeError, match="out of reach"):
            probabilities(game)
    game = tangled_game()
    advice = hint(game)
    assert ("estimated" in advice.reason) == (advice.mine_probability > 0)
    assert advice.mine_probability > 0 or game.reveal(advice.row, advice.column)


def as_bits(mask):
    """Pack a mask into an integer, with one bit for each cell in reading order."""
    return int((1 << np.flatnonzero(mask)).sum())


def assert_clues_prove_safe(grid, shown, clues, cell):
    """Check that no 4 x 5 layout, with any number of mines, fits the clues and has a mine there."""
    exploded = as_bits(shown == Symbol.EXPLODED)
    opened = as_bits(shown <= Symbol.EIGHT)
    layouts = np.arange(1 << 20, dtype=np.uint32)
    layouts = layouts[((layouts & exploded) == exploded) & ((layouts & opened) == 0)]
    for number, row, column in clues:
        around = sum(1 << (5 * r + c) for r, c in neighbours(grid, (4, 5), row, column))
        layouts = layouts[np.bitwise_count(layouts & around) == number]
    assert layouts.size
    assert not (layouts & (1 << (5 * cell[0] + cell[1]))).any()


def test_a_hint_is_the_safest_cell_and_its_clues_prove_it(grid):
    proofs = 0
    guesses = 0
    for seed in range(80):
        game = small_position(grid, seed)
        advice = hint(game)
        if advice is None:
            assert game.status == Status.WON
            continue
        cell = advice.row, advice.column
        shown = game.symbols()
        of_mine = brute_force(game)
        assert advice.mine_probability == pytest.approx(of_mine[cell], abs=1e-9)
        assert of_mine[cell] == pytest.approx(np.nanmin(of_mine), abs=1e-9)
        assert ("marked" in advice.reason) == (shown[cell] != Symbol.HIDDEN)
        if "chance" in advice.reason:
            guesses += 1
        named = re.findall(r"the (\d) at \((\d), (\d)\)", advice.reason)
        if named:
            assert_clues_prove_safe(grid, shown, np.array(named, int).tolist(), cell)
            proofs += 1
    assert proofs >= 5
    assert guesses >= 5


@pytest.mark.parametrize(
    ("start", "probability"), [("opening", 0), ("no-guess", 0), ("any", 30 / 168)]
)
def test_the_first_hint_goes_by_the_promise(start, probability):
    game = Game(start=start, backend="cpu")
    assert hint(game).mine_probability == probability
    assert game.status == Status.READY


def test_following_local_hints_finishes_a_board(grid, monkeypatch):
    monkeypatch.setattr(hints, "_MAX_CELLS_EXAMINED_WHOLE", 0)
    game = Game(40, 70, "6%", grid=grid, seed=1, lives=None, backend="cpu")
    advice = hint(game)
    while advice is not None:
        assert game.reveal(advice.row, advice.column) or advice.mine_probability > 0
        advice = hint(game)
    assert game.status == Status.WON


def test_a_hint_finds_the_frontier_in_a_far_corner_of_a_huge_board(backend, unchecked):
    game = Game(9000, 9000, seed=4, backend=backend)
    game.reveal(8990, 5)
    advice = hint(game)
    assert advice.mine_probability == 0
    assert advice.row > 8900
    assert advice.column < 100
    assert game.reveal(advice.row, advice.column)


def test_a_hint_looks_past_stalled_pockets_to_where_logic_can_go_on():
    game = Game(1500, 1500, "19%", seed=1, backend="cpu")
    Solver(game, guess=False).advance(rounds=22, steps=30)
    assert 100_000 < game.revealed < 1_500_000
    assert hint(game).mine_probability == 0


@cache
def wins_with_best_play(layouts):
    """Count how many of these 4 x 5 layouts the best play wins, by trying every cell."""
    if len(layouts) < 2:
        return len(layouts)
    return max(wins_after_revealing(layouts, cell) for cell in np.ndindex(4, 5))


def wins_after_revealing(layouts, cell):
    """Count the wins if this cell comes first. A cell that tells nothing is not a move."""
    survivors = [layout for layout in layouts if cell not in layout.mines]
    wins = 0
    for number in range(9):
        part = tuple(layout for layout in survivors if layout.number(cell) == number)
        if part == layouts:
            return 0
        wins += wins_with_best_play(part)
    return wins


def test_the_endgame_guess_wins_as_many_layouts_as_any_could():
    searched = 0
    for seed in range(150):
        game = small_position("square", 3 * seed + 1)
        solve(game)
        if game.mines_left == 0:
            continue
        layouts = tuple(Reference(mask, "square") for mask in fitting_layouts(game))
        if not 1 < len(layouts) <= 14:
            continue
        position = knowledge_of(state_of(game), range(4), range(5))
        guess = endgame.best_guess(position, position.exact(game.mines))
        assert guess is not None
        assert wins_after_revealing(layouts, guess) == wins_with_best_play(layouts)
        searched += 1
    assert searched > 10


@pytest.mark.parametrize("function", [hint, probabilities, solve])
def test_only_a_game_is_taken(function):
    with pytest.raises(TypeError, match="game must be a Game"):
        function("expert")
