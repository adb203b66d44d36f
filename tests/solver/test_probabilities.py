import re
from functools import cache

import ms_toollib
import numpy as np
import pytest

from gpucomb import Game, Status, Symbol, hint, probabilities, solve
from gpucomb.solver import endgame, hints
from gpucomb.solver.local import position_of
from gpucomb.solver.play import Solver
from tests.reference import Reference, neighbours
from tests.solver.positions import brute_force, fitting_layouts, small_position


def test_probabilities_agree_with_brute_force(backend, grid):
    for seed in range(60 if backend == "cpu" else 5):
        game = small_position(grid, seed, backend)
        before, chances, expected = str(game), probabilities(game), brute_force(game)
        np.testing.assert_allclose(chances, expected, rtol=0, atol=1e-9)
        assert [(chances == p).tolist() for p in (0, 1)] == [
            (expected == p).tolist() for p in (0, 1)
        ]
        assert str(game) == before


def test_probabilities_agree_with_ms_toollib_on_expert():
    compared = 0
    for seed in range(25):
        game = Game(16, 30, 99, grid="square", seed=seed, backend="cpu")
        game.reveal(8, 15)
        if seed % 2:
            solve(game)
        else:
            game.reveal(
                *np.random.default_rng(seed).permutation(np.argwhere(~game.mine_mask()))[:8].T
            )
        if game.status == Status.PLAYING:
            shown = game.symbols()
            theirs, _ = ms_toollib.cal_probability_onboard(
                np.where(shown > 8, 10, shown).tolist(), 99
            )
            hidden = shown > 8
            np.testing.assert_allclose(
                probabilities(game)[hidden], np.array(theirs)[hidden], 0, 1e-9
            )
            compared += 1
    assert compared > 20


def test_chances_add_up_to_the_mines_on_a_large_board(grid):
    game = Game(600, 600, "19%", grid=grid, seed=3, backend="cpu")
    assert (probabilities(game) == game.mines / 600**2).all()
    game.reveal(300, 300)
    game.reveal(*np.argwhere(~game.mine_mask())[::5000].T)
    assert np.nansum(probabilities(game)) == pytest.approx(game.mines, rel=1e-12)


def tangled():
    """Every other cell of every other row is open: one group, as wide as it is long."""
    mask = np.random.default_rng(0).random((60, 60)) < 0.45
    mask[::2, ::2] = False
    game = Game.from_mines(mask, "square", backend="cpu")
    game.reveal(np.arange(0, 60, 2)[:, None], np.arange(0, 60, 2))
    return game


def test_what_is_out_of_reach_is_refused_and_a_hint_says_that_it_estimates():
    for game in (tangled(), Game(3000, 3000, backend="cpu")):
        with pytest.raises(RuntimeError, match="out of reach"):
            probabilities(game)
    advice = hint(game := tangled())
    assert ("estimated" in advice.reason) == (advice.mine_probability > 0)
    assert advice.mine_probability > 0 or game.reveal(advice.row, advice.column)


def test_a_hint_is_the_safest_cell_and_its_clues_prove_it(grid):
    proofs = guesses = 0
    for seed in range(80):
        game = small_position(grid, seed)
        if (advice := hint(game)) is None:
            assert game.status == Status.WON
            continue
        cell, shown, chances = (advice.row, advice.column), game.symbols(), brute_force(game)
        assert advice.mine_probability == pytest.approx(chances[cell], abs=1e-9)
        assert chances[cell] == pytest.approx(np.nanmin(chances), abs=1e-9)
        assert ("marked" in advice.reason) == (shown[cell] != Symbol.HIDDEN)
        guesses += "chance" in advice.reason
        named = [
            tuple(map(int, m)) for m in re.findall(r"the (\d) at \((\d), (\d)\)", advice.reason)
        ]
        if named:  # no layout at all, of any count, fits those clues and has a mine there
            layouts = np.arange(1 << 20, dtype=np.uint32)
            must, never = (
                int((1 << np.flatnonzero(kind)).sum()) for kind in (shown == 13, shown <= 8)
            )
            layouts = layouts[(layouts & must == must) & (layouts & never == 0)]
            for number, row, column in named:
                near = sum(1 << 5 * r + c for r, c in neighbours(grid, (4, 5), row, column))
                layouts = layouts[np.bitwise_count(layouts & near) == number]
            assert layouts.size
            assert not (layouts >> 5 * cell[0] + cell[1] & 1).any()
            proofs += 1
    assert min(proofs, guesses) >= 5


@pytest.mark.parametrize(("start", "chance"), [("opening", 0), ("no-guess", 0), ("any", 30 / 168)])
def test_the_first_hint_goes_by_the_promise(start, chance):
    game = Game(start=start, backend="cpu")
    assert (hint(game).mine_probability, game.status) == (chance, Status.READY)


def test_following_local_hints_finishes_a_board(grid, monkeypatch):
    monkeypatch.setattr(hints, "_MOST_CELLS_WHOLE", 0)
    game = Game(40, 70, "6%", grid=grid, seed=1, lives=None, backend="cpu")
    while advice := hint(game):
        assert game.reveal(advice.row, advice.column) or advice.mine_probability > 0
    assert game.status == Status.WON


def test_a_hint_finds_the_frontier_in_a_far_corner_of_a_huge_board(backend, unchecked):
    game = Game(9000, 9000, seed=4, backend=backend)
    game.reveal(8990, 5)
    advice = hint(game)
    assert (advice.mine_probability, advice.row > 8900, advice.column < 100) == (0, True, True)
    assert game.reveal(advice.row, advice.column)


def test_a_hint_looks_past_stalled_pockets_to_a_live_front():
    game = Game(1500, 1500, "19%", seed=1, backend="cpu")
    Solver(game, guess=False).advance(rounds=22, steps=30)
    assert (100_000 < game.revealed < 1_500_000, hint(game).mine_probability) == (True, 0)


def test_the_endgame_guess_wins_as_many_layouts_as_any_could():
    searched = 0
    for seed in range(150):
        game = small_position("square", 3 * seed + 1)
        solve(game)
        layouts = (
            [Reference(mask, "square") for mask in fitting_layouts(game)] if game.mines_left else []
        )
        if not 1 < len(layouts) <= 14:
            continue

        @cache
        def wins(left, cell=None, layouts=tuple(layouts)):
            if cell is None:
                return len(left) if len(left) < 2 else max(wins(left, c) for c in np.ndindex(4, 5))
            safe = [n for n in left if cell not in layouts[n].mines]
            parts = [tuple(n for n in safe if layouts[n].number(cell) == k) for k in range(9)]
            return 0 if left in parts else sum(map(wins, parts))

        position, everything = position_of(game, range(4), range(5)), tuple(range(len(layouts)))
        assert wins(everything, endgame.best_guess(position, position.exact(game.mines))) == wins(
            everything
        )
        searched += 1
    assert searched > 10


@pytest.mark.parametrize("function", [hint, probabilities, solve])
def test_only_a_game_is_taken(function):
    with pytest.raises(TypeError, match="game must be a Game"):
        function("expert")
