"""The moves that a game keeps."""

import copy
import pickle

import numpy as np
import pytest

from gpucomb import Game, Symbol, load, solve

MOVES = ("reveal", 0, 2, 0), ("mark", 0, 1, 1.5), ("chord", 0, 2, 2)


def played(backend):
    game = Game.from_mines(np.array([[0, 1, 0, 0, 0, 1, 0]], bool), "square", backend=backend)
    for kind, row, column, game.elapsed in MOVES:
        getattr(game, kind)(row, column)
    return game


def test_undo_and_redo_follow_the_moves(backend):
    game = played(backend)
    assert game.moves == MOVES
    game.undo()
    twin = copy.copy(game)
    twin.reveal(0, 6)
    assert game.moves == MOVES[:2]
    assert twin.moves == (*MOVES[:2], ("reveal", 0, 6, 2))
    game.redo()
    assert game.moves == MOVES
    game.restart()
    assert game.moves == ()


def test_a_click_that_changes_nothing_is_no_move(backend):
    game = played(backend)
    game.reveal(0, 2)
    game.reveal(0, 1)
    game.chord(0, 2)
    game.mark(0, 1, Symbol.FLAG)
    assert game.moves == MOVES


@pytest.mark.parametrize("play", [solve, lambda game: game.reveal([0, 0], [0, 6])])
def test_other_play_makes_the_moves_unknown_until_it_is_undone(backend, play, tmp_path):
    game = played(backend)
    game.undo()
    play(game)
    assert game.moves is None
    game.save(tmp_path / "a.comb")
    assert load(tmp_path / "a.comb").moves is None
    game.undo()
    assert game.moves == MOVES[:2]


def test_a_save_and_a_pickle_hold_the_moves(backend, tmp_path):
    game = played(backend)
    game.save(tmp_path / "a.comb")
    for other in load(tmp_path / "a.comb"), pickle.loads(pickle.dumps(game)):
        other.reveal(0, 0)
        assert other.moves == (*MOVES, ("reveal", 0, 0, 2))
