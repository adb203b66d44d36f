"""The verdict on a loss, against brute force."""

import copy

import numpy as np
import pytest

from gpucomb import Game, Symbol
from gpucomb.mines.game import state_of
from gpucomb.solver import safe_cells, verdict
from gpucomb.solver.verdict import Finding, judge_loss
from tests.solver.positions import brute_force, fitting_layouts


def about_to_lose(grid, seed):
    """A small game on its last life, and a cell whose reveal or chord loses it."""
    rng = np.random.default_rng(seed)
    mask = rng.permutation(16).reshape(4, 4) < rng.integers(4, 7)
    lives = 1 + seed % 2
    game = Game.from_mines(mask, grid, lives=lives, backend="cpu")
    opened = rng.permutation(np.argwhere(~mask))[: rng.integers(1, 4)]
    game.reveal(*opened.T)
    mines = [tuple(cell) for cell in rng.permutation(np.argwhere(mask)).tolist()]
    if lives == 2:
        game.reveal(*mines.pop())
    clue = tuple(opened[0].tolist())
    hidden = [cell for cell in game.neighbours(*clue) if game.symbol(*cell) == Symbol.HIDDEN]
    safe = [cell for cell in hidden if not mask[cell]]
    flags = len(hidden) - len(safe)
    if seed % 3 or not 0 < flags <= len(safe):
        return game, mines[0], Game.reveal
    for cell in safe[:flags]:
        game.mark(*cell)
    return game, clue, Game.chord


def test_verdicts_agree_with_brute_force(grid):
    seen = set()
    for seed in range(60):
        game, cell, move = about_to_lose(grid, seed)
        if game.status != "playing":
            continue
        expected = brute_force(game)
        opened = (
            [cell]
            if move is Game.reveal
            else [near for near in game.neighbours(*cell) if game.symbol(*near) == Symbol.HIDDEN]
        )
        risk = fitting_layouts(game)[:, *np.transpose(opened)].any(axis=1).mean()
        was_exploded = game.symbols() == Symbol.EXPLODED
        move(game, *cell)
        assert game.status == "lost"
        worst = expected[(game.symbols() == Symbol.EXPLODED) & ~was_exploded].max()
        least = np.nanmin(expected)

        found = judge_loss(game, cell)
        assert found.finding is (Finding.FORCED_GUESS if least else Finding.SAFE_CELL)
        assert found.risk == pytest.approx(risk)
        assert ("chord" in found.text) == (move is Game.chord)
        assert (found.better is None) == (worst == least)
        if found.better:
            better = found.better.row, found.better.column
            assert expected[better] == pytest.approx(least)
            assert found.better.mine_probability == pytest.approx(least)
            assert str(better) in found.text
        seen |= {(found.finding, move), (found.finding, found.better is None)}
    assert len(seen) == 7  # both findings for both moves, and forced guesses of both kinds


def test_judging_leaves_the_game_and_its_history_alone(backend):
    game = Game(seed=3, start="no-guess", backend=backend)
    game.reveal(3, 4)
    before = copy.copy(game)
    mine = tuple(np.argwhere(game.mine_mask())[0].tolist())
    game.reveal(*mine)
    state = state_of(game)
    revision, history = state.revision, state.history
    assert judge_loss(game, mine).better.clues
    assert state.revision == revision
    assert state.history is history
    assert game.undo()
    assert str(game) == str(before)


def test_a_first_reveal_is_a_guess_at_the_density():
    game = Game(4, 5, 19, start="any", seed=1, backend="cpu")
    game.reveal(0, 0)
    assert judge_loss(game, (0, 0)).text == (
        "A guess was forced. You opened (0, 0), whose risk was 95%. No cell was safer."
    )


@pytest.mark.parametrize(
    ("module", "limit"), [(verdict, "_MAX_CELLS_COPIED"), (safe_cells, "_MAX_CELLS_COUNTED")]
)
def test_a_board_that_is_too_large_gets_no_verdict(monkeypatch, module, limit):
    game = Game.from_mines([[1, 0], [0, 0]], "square", backend="cpu")
    game.reveal(1, 1)
    game.reveal(0, 0)
    assert judge_loss(game, (0, 0)).finding is Finding.FORCED_GUESS
    monkeypatch.setattr(module, limit, 3)
    found = judge_loss(game, (0, 0))
    assert (found.finding, found.better) == (Finding.UNKNOWN, None)
    assert "too large" in found.text
