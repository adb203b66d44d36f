"""Undo and redo."""

import copy
import pickle

import numpy as np
import pytest

from gpucomb import Game, Status, Symbol, solve
from gpucomb.mines import history
from gpucomb.system import progress


def visible_state(game):
    """Collect all that a player can see of a game, for comparing."""
    return repr(game), game.exploded, game.symbols().tobytes()


def test_undoing_the_first_reveal_removes_the_layout(backend):
    game = Game(seed=1, backend=backend)
    other = Game(seed=1, backend=backend)
    game.reveal(3, 4)
    game.elapsed = 5
    game.undo()
    assert game.status == Status.READY
    assert game.elapsed == 5
    with pytest.raises(RuntimeError, match="no layout"):
        game.mine_mask()
    assert game.reveal(7, 20) == other.reveal(7, 20)
    assert not game.redo()
    assert visible_state(game) == visible_state(other)


def test_redo_survives_a_first_reveal_that_was_stopped():
    def stop(task, *_):
        if task == "Opening cells":
            raise KeyboardInterrupt

    game = Game(seed=1, backend="cpu")
    game.reveal(3, 4)
    expected = visible_state(game)
    expected_mines = game.mine_mask().tolist()
    game.undo()
    with progress.watched_by(stop), pytest.raises(KeyboardInterrupt):
        game.reveal([7], [20])  # a single cell's move would be over before any report
    assert game.redo()
    assert visible_state(game) == expected
    assert game.mine_mask().tolist() == expected_mines


def test_a_move_that_changes_nothing_keeps_redo():
    game = Game(seed=1, mines=45, backend="cpu")
    solve(game)
    game.mark(*np.argwhere(game.symbols() == Symbol.HIDDEN)[0])
    game.undo()
    solve(game)
    game.reveal(4, 10)
    game.chord(4, 10)
    game.mark(4, 10)
    assert game.redo()


def test_old_steps_go_first_and_a_larger_move_clears_history(backend, unchecked, monkeypatch):
    monkeypatch.setattr(history, "MAX_BYTES", 7000)  # three tiles, each a step
    game = Game(300, 300, 5, seed=1, backend=backend)
    for column in range(5):
        game.mark(0, column)
    assert [game.undo() for _ in range(4)] == [True, True, True, False]
    game.reveal(150, 150)
    assert not game.undo()
    assert not game.redo()


def test_a_solve_too_large_for_history_is_not_kept_in_part(monkeypatch):
    monkeypatch.setattr(history, "MAX_BYTES", 9000)
    game = Game(30, 30, "24%", seed=1, lives=None, backend="cpu")
    assert solve(game, guess=True).guesses > 4
    assert not game.undo()


@pytest.mark.parametrize("clone", [copy.deepcopy, lambda game: pickle.loads(pickle.dumps(game))])
def test_a_copy_has_a_history_of_its_own(backend, clone):
    game = Game(seed=1, backend=backend)
    game.reveal(3, 4)
    before = visible_state(game)
    game.mark(7, 20)
    for each in (clone(game), game):
        assert each.undo()
        assert visible_state(each) == before
