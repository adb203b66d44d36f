"""The solver on a Batch. The card's is held to the host's, game by game."""

import copy
import pickle

import cupy
import numpy as np
import pytest

from gpucomb import Batch, Game, Symbol, evaluate, probabilities, solve, three_bv
from gpucomb.compute.cuda import batch_exact
from gpucomb.compute.cuda.backend import CudaBackend
from gpucomb.compute.cuda.batch_exact import TIERS, Tier
from gpucomb.system import progress
from tests import simt
from tests.hardware import stand_in_only
from tests.simt.machine import Traffic

host = cupy.asnumpy
# Each is compiled apart, so there are few: narrow rows, and wide rows with two to a lane.
EXPERT = {"level": "expert", "grid": "square"}
TALL = {"rows": 37, "columns": 35, "mines": 200, "grid": "hex"}
TINY_TABLES = Tier(16, 64, 64, 32)


def scattered(count, board, backend, seed=1):
    """Games after up to 12 random reveals, so some are ready and some are lost."""
    batch = Batch(count, **board, seed=seed, backend=backend)
    random = np.random.default_rng(seed)
    for move in range(12):
        cells = random.integers(batch.rows * batch.columns, size=count)
        batch.reveal(np.where(move < 2 * np.arange(count) % 13, cells, -1))
    return batch


def assert_probabilities_are_each_game_s(batch):
    for index, found in enumerate(host(probabilities(batch))):
        expected = probabilities(batch.game(index))
        np.testing.assert_allclose(found, expected, rtol=0, atol=1e-12)
        assert np.array_equal(found == 0, expected == 0)
        assert np.array_equal(found == 1, expected == 1)


@pytest.mark.parametrize("board", [EXPERT, TALL], ids=["expert", "tall"])
def test_probabilities_and_logic_are_each_game_s(backend, board):
    batch = scattered(6, board, backend)
    assert_probabilities_are_each_game_s(batch)
    games = [batch.game(index) for index in range(len(batch))]
    assert not host(solve(batch).guesses).any()
    for game, shown in zip(games, host(batch.symbols()), strict=True):
        solve(game)
        assert np.array_equal(game.symbols() <= 8, shown <= 8)
    assert_probabilities_are_each_game_s(batch)


@pytest.mark.parametrize("start", ["opening", "any"])
def test_solving_ends_each_game_as_its_best_moves_do(backend, start, unchecked):
    whole, stepped = (Batch(3, **EXPERT, seed=4, start=start, backend=backend) for _ in range(2))
    report = solve(whole, guess=True)
    assert (host(whole.won) != host(whole.lost)).all()
    assert (host(report.guesses) >= host(whole.lost)).all()
    assert evaluate(lambda _: stepped.best_moves(), stepped).wins == host(whole.won).sum()
    assert np.array_equal(host(whole.symbols()), host(stepped.symbols()))
    assert host(whole.best_moves()).tolist() == [-1] * 3
    assert not host(solve(whole, guess=True).guesses).any()


def test_a_game_with_no_safe_start_waits_for_a_guess(backend):
    batch = Batch(2, **EXPERT, start="any", backend=backend)
    solve(batch)
    assert (host(batch.symbols()) == Symbol.HIDDEN).all()


def test_positions_that_look_alike_get_the_same_move(backend):
    """The mines of cells that touch no number are shuffled."""
    game = Game(**EXPERT, seed=2, backend="cpu")
    solve(game)
    is_open = game.symbols() <= 8
    far = [
        cell
        for cell in np.ndindex(16, 30)
        if not any(is_open[each] for each in game.neighbours(*cell))
    ]
    far = tuple(np.transpose(far))
    masks = np.repeat(game.mine_mask()[None], 4, axis=0)
    for seed, mask in enumerate(masks):
        mask[far] = np.random.default_rng(seed).permutation(mask[far])
    assert not np.array_equal(masks[0], masks[1])
    batch = Batch.from_mines(masks, "square", backend)
    batch.reveal_all(np.repeat(is_open[None], 4, axis=0))
    (move,) = set(host(batch.best_moves()).tolist())
    assert 0 < probabilities(game).flat[move] < 1

    # Play must take the same guess, whatever lies under it.
    solve(batch, guess=True)
    shown = host(batch.symbols()).reshape(4, -1)[:, move]
    assert ((shown <= 8) | (shown == Symbol.EXPLODED)).all()


@pytest.mark.parametrize("tiers", [(TINY_TABLES,), (TINY_TABLES, TIERS[0])], ids=["host", "card"])
def test_a_game_that_outgrows_its_tables_is_done_again(tiers, monkeypatch, unchecked):
    expected = scattered(6, EXPERT, "cuda")
    solve(expected)
    monkeypatch.setattr(batch_exact, "TIERS", tiers[:1])
    batch = scattered(6, EXPERT, "cuda")
    assert batch._state._games.exact_solver().probabilities()[1]
    monkeypatch.setattr(batch_exact, "TIERS", tiers)
    assert_probabilities_are_each_game_s(batch)
    solve(batch)
    assert np.array_equal(host(batch.symbols()), host(expected.symbols()))
    assert np.array_equal(host(batch.best_moves()) < 0, host(batch.won | batch.lost))
    solve(batch, guess=True)
    assert (host(batch.won) != host(batch.lost)).all()


@stand_in_only  # a card would finish them in one launch
def test_ctrl_c_leaves_games_that_can_be_played_on(backend, unchecked, monkeypatch):
    def stop(task, done, total):
        if task == "Solving" and 0 < done < total:
            raise KeyboardInterrupt

    whole, stopped = (Batch(4, **EXPERT, seed=1, backend=backend) for _ in range(2))
    solve(whole, guess=True)
    monkeypatch.setattr(CudaBackend, "free_bytes", lambda _: 0)  # so one warp takes every game
    stopped = copy.copy(stopped)
    with pytest.raises(KeyboardInterrupt), progress.watched_by(stop):
        solve(stopped, guess=True)
    solve(stopped, guess=True)
    assert np.array_equal(host(whole.symbols()), host(stopped.symbols()))


@stand_in_only
def test_boards_stay_on_the_card_and_tables_suit_the_batch(unchecked):
    batch = scattered(10, EXPERT, "cuda")
    probabilities(batch)  # which compiles
    pool = cupy.get_default_memory_pool()
    pool.free_all_blocks()
    before = pool.total_bytes()
    simt.machine.traffic = Traffic()
    probabilities(batch), three_bv(batch), batch.best_moves(), solve(batch, guess=True)
    assert simt.machine.traffic.to_host < 16 * 30
    assert pool.total_bytes() - before < 10_000_000


BOARDS = [(1, 1, 0), (1, 9, 2), (7, 1, 2), (5, 8, 30), (9, 17, 12), (4, 33, 9), (64, 64, 500)]


@pytest.mark.parametrize("start", ["opening", "any"])
@pytest.mark.parametrize("board", BOARDS, ids=str)
def test_masks_and_3bv_are_each_game_s(backend, grid, board, start):
    batch = Batch(5, *board, grid=grid, seed=3, start=start, backend=backend)
    games = [Game(*board, grid=grid, seed=3 + i, start=start, backend="cpu") for i in range(5)]
    random = np.random.default_rng(0)
    for _ in range(3):
        masks = random.random((5, *board[:2])) < np.arange(5)[:, None, None] / (board[0] * board[1])
        opened = [game.reveal(*mask.nonzero()) for game, mask in zip(games, masks, strict=True)]
        assert host(batch.reveal_all(masks)).tolist() == opened
        assert np.array_equal(host(batch.symbols()), [game.symbols() for game in games])
        expected = [0 if game.status == "ready" else three_bv(game) for game in games]
        assert host(three_bv(batch)).tolist() == expected


@pytest.mark.parametrize("columns", [5, 40])
def test_given_layouts_survive_resets_and_pickles(backend, grid, columns):
    masks = np.random.default_rng(0).permuted(np.tile(np.arange(6 * columns) < 7, (3, 1)), axis=1)
    masks = masks.reshape(3, 6, columns)
    batch = Batch.from_mines(masks.astype(float), grid, backend)
    assert (batch.mines, batch.start, batch.seeds, batch.game(1).seed) == (7, "any", None, None)
    for _ in range(2):
        games = [Game.from_mines(mask, grid, backend="cpu") for mask in masks]
        assert host(three_bv(batch)).tolist() == list(map(three_bv, games))
        assert host(batch.reveal([8] * 3)).tolist() == [
            game.reveal(*divmod(8, columns)) for game in games
        ]
        batch = pickle.loads(pickle.dumps(batch))
        assert np.array_equal(host(batch.symbols()), [game.symbols() for game in games])
        batch.reset()
        assert np.array_equal(host(batch.mine_mask()), masks)
        assert (host(batch.symbols()) == Symbol.HIDDEN).all()


def test_bad_masks_are_refused(backend):
    for masks, error, words in [
        ([[0, 1]], ValueError, "3-D"),
        ([[[0, 2]]], ValueError, "0 and 1"),
        ([[[1, 1]]], ValueError, "safe cell"),
        ([[[0, 1]], [[0, 0]]], ValueError, r"masks\[1\] has 0"),
        ([[["*", "."]]], TypeError, "masks must"),
    ]:
        with pytest.raises(error, match=words):
            Batch.from_mines(masks, backend=backend)
    batch = Batch(2, 3, 3, 1, backend=backend)
    with pytest.raises(ValueError, match=r"\(2, 3, 3\), not \(3, 3\)"):
        batch.reveal_all(np.ones((3, 3), bool))
    with pytest.raises(TypeError, match="booleans"):
        batch.reveal_all(np.ones((2, 3, 3), int))


def test_a_policy_that_stops_making_progress_loses(backend):
    masks = np.zeros((4, 1, 5), bool)
    masks[np.arange(4), 0, [4, 4, 0, 2]] = True  # cell 0 wins, wins, loses and leaves more to do
    result = evaluate(lambda symbols: [0] * len(symbols), Batch.from_mines(masks, backend=backend))
    assert (result.wins, result.games, result.win_rate) == (2, 4, 0.5)
    assert result.interval == pytest.approx((0.15, 0.85), abs=0.001)
