"""The clock, the next game, and what is worth saving."""

import tracemalloc

import numpy as np
import pytest

from gpucomb import Game, Status, Symbol, progress
from gpucomb.compute.tiling import board_bytes
from gpucomb.session.mines import ClickAction
from gpucomb.session.options import BoardOptions
from gpucomb.storage.best_times import category_of
from tests.session.players import ScriptedSession


def test_the_clock_runs_from_the_first_reveal_to_the_end_but_not_while_paused():
    session = ScriptedSession()
    session.click((0, 0), ClickAction.MARK)
    session.time = 10
    session.click((3, 4))
    session.time = 12
    session.set_paused(True)
    session.time = 100
    assert session.read_clock() == 2
    assert not session.click((7, 20))
    assert not session.undo()
    session.set_paused(False)
    session.time = 101
    session.click(np.argwhere(session.game.mine_mask())[-1])
    session.time = 200
    assert session.read_clock() == 3
    assert session.undo()
    session.time = 204
    assert session.read_clock() == 7


def test_undoing_to_a_ready_board_stops_and_clears_the_clock():
    session = ScriptedSession()
    session.click((3, 4))
    session.time = 8
    assert session.undo()
    assert session.read_clock() == 0
    assert not session.clock_is_running


def test_without_unsure_marks_a_flag_toggles():
    session = ScriptedSession()
    session.uses_unsure = False
    for shown in (Symbol.FLAG, Symbol.HIDDEN):
        session.click((0, 0), ClickAction.MARK)
        assert session.state.symbol_at((0, 0)) == shown


def test_after_the_end_a_click_waits_a_second_and_then_is_the_next_game_s_first_move():
    session = ScriptedSession(seed_was_chosen=True)
    session.lose()
    session.time = 0.99
    session.click((5, 5))
    assert session.game.status == Status.LOST
    session.time = 1
    session.click((5, 5))
    expected = Game(seed=4, backend="cpu")
    expected.reveal(5, 5)
    assert str(session.game) == str(expected)
    assert session.questions == []


def test_a_large_or_given_board_asks_first():
    given = Game.from_mines(np.eye(9, dtype=bool), backend="cpu")
    for game in (Game(101, 100, seed=3, backend="cpu"), given):
        session = ScriptedSession(game, seed_was_chosen=True)
        session.lose()
        session.time = 5
        session.agrees = False
        session.click((5, 5))
        assert game.status == Status.LOST
        assert len(session.questions) == 1
        session.agrees = True
        session.click((5, 5))
        assert game.exploded == 0


@pytest.mark.parametrize("chosen", [True, False])
def test_seeds_follow_on_only_from_a_chosen_one(chosen):
    session = ScriptedSession(Game(seed=2**64 - 1, backend="cpu"), chosen)
    session.new_game()
    assert (session.game.seed == 0) == chosen


def test_the_same_no_guess_board_starts_from_its_opening():
    session = ScriptedSession(start="no-guess")
    session.click((7, 0))
    opening = str(session.game)
    session.restart()
    assert str(session.game) == opening


def test_only_work_that_no_file_holds_is_autosaved_and_only_counted_clicks_are_rated():
    session = ScriptedSession()
    session.click((3, 4))
    session.load(session.game)
    assert not session.needs_autosave
    for _ in range(3):
        session.click((7, 20), ClickAction.MARK)
    assert session.needs_autosave
    assert str(session.win(2)).endswith("3BV/s; it sets no record.")


def test_another_level_keeps_the_grid_the_start_and_the_lives():
    session = ScriptedSession(grid="square", start="safe", lives=None)
    assert session.start_similar("level", "expert")
    game = session.game
    assert category_of(game) == ("expert", "square", "safe")
    assert game.lives is None


def large_session():
    session = ScriptedSession(rows=8000, columns=8000)
    session.click((0, 0), ClickAction.MARK)
    return session


def test_a_large_board_is_freed_before_the_next_is_made():
    tracemalloc.start()
    try:
        session = large_session()
        assert session.start_similar("grid", "square")
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert session.title == "8,000 x 8,000 square"
    assert peak < 1.2 * board_bytes(session.state.shape)


def test_a_large_game_survives_a_change_that_is_declined_or_cannot_fit():
    session = large_session()
    game = session.game
    with pytest.raises(MemoryError, match="1,000,000,000 x"):
        session.start(BoardOptions(rows=10**9, columns=10**9))
    assert session.questions == []
    session.agrees = False
    assert not session.start_similar("level", "expert")
    assert session.game is game


def test_stopping_the_next_board_leaves_a_game_to_play():
    def stop_the_large_one(task, done, total):
        if total > 10_000:
            raise KeyboardInterrupt

    session = large_session()
    with progress.watched_by(stop_the_large_one), pytest.raises(KeyboardInterrupt):
        session.start_similar("grid", "square")
    assert session.win(1).level == "comb"
