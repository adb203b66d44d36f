"""The clock, the next game, and what is worth saving."""

import tracemalloc

import numpy as np
import pytest

from gpucomb import Batch, Game, Status, Symbol
from gpucomb.compute.cpu.backend import CpuBackend
from gpucomb.compute.tiling import board_bytes
from gpucomb.mines.params import Params
from gpucomb.options.board import BoardOptions
from gpucomb.session.mines import ClickAction
from gpucomb.storage.records import category_of
from gpucomb.system import progress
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


@pytest.mark.parametrize("action", [ClickAction.MARK, ClickAction.CHORD])
def test_after_the_end_only_a_reveal_starts_a_new_game(action):
    session = ScriptedSession()
    session.win(1)
    session.time += 5
    assert not session.click((5, 5), action)
    assert session.game.status == Status.WON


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
    result = session.win(2)
    assert not result.ranked
    assert str(result).endswith("3BV/s.")


def test_another_level_keeps_the_grid_the_start_and_the_lives():
    session = ScriptedSession(grid="square", start="safe", lives=None)
    assert session.start_similar("level", "expert")
    game = session.game
    assert category_of(game) == ("expert", "square", "safe")
    assert game.lives is None


@pytest.mark.parametrize(
    ("given", "start", "lives"),
    [
        ({}, "no-guess", None),
        ({"start": "opening"}, "opening", None),
        ({"lives": 1}, "no-guess", 1),
    ],
)
def test_the_marathon_is_no_guess_with_unlimited_lives_unless_others_are_given(given, start, lives):
    from_options = BoardOptions("marathon", **given).make_game(CpuBackend())
    for game in (Game(level="marathon", backend="cpu", **given), from_options):
        assert (game.shape, game.start, game.lives) == ((1024, 1024), start, lives)
        assert game.mines == Game(1024, 1024, "18%", backend="cpu").mines
        assert type(game.start) is str


def test_a_batch_refuses_the_marathon_by_its_size():
    with pytest.raises(ValueError, match="64"):
        Batch(2, level="marathon", backend="cpu")


def test_the_marathon_takes_no_start_or_lives_and_passes_none_on():
    session = ScriptedSession(grid="square", start="any", lives=3)
    session.start_after_marathon = "safe"
    session.start_similar("level", "marathon")
    assert session.title == "Marathon, 1,024 x 1,024 square"
    assert session.file_name == "marathon-1024x1024-square"
    assert (session.game.start, session.game.lives) == ("no-guess", None)
    session.start_similar("grid", "hex")
    assert (session.game.start, session.game.lives) == ("no-guess", None)
    session.start_similar("level", "beginner")
    assert (session.game.start, session.game.lives) == ("safe", 1)


WAYS_TO_START_ANOTHER = {
    "new game": lambda session: session.new_game(),
    "level": lambda session: session.start_similar("level", "beginner"),
    "grid": lambda session: session.start_similar("grid", "square"),
    "custom": lambda session: session.start(BoardOptions(rows=5, columns=5)),
}


@pytest.mark.parametrize("start_another", WAYS_TO_START_ANOTHER.values(), ids=WAYS_TO_START_ANOTHER)
def test_a_large_game_in_progress_is_kept_or_else_it_asks(start_another):
    session = ScriptedSession(rows=101, columns=100)
    game = session.game
    session.click((3, 4))
    revealed = game.revealed
    session.agrees = False
    start_another(session)
    assert session.game is game
    assert len(session.questions) == 1

    kept = []
    session.put_away = lambda: kept.append(session.game) or True
    start_another(session)
    assert kept == [game]
    assert game.revealed == revealed
    assert session.game.status == Status.READY
    assert len(session.questions) == 1


def test_the_game_after_a_kept_one_is_of_its_kind_and_has_the_next_seed():
    game = Game(101, 100, 7, grid="square", seed=3, start="safe", lives=None, backend="cpu")
    session = ScriptedSession(game, seed_was_chosen=True)
    session.click((0, 0), ClickAction.MARK)
    session.new_game()
    assert session.state.params == Params(7, 4, "safe", None)
    assert session.title == "Custom, 101 x 100 square"


def test_a_no_guess_board_that_may_fail_does_not_cost_even_a_small_game():
    session = ScriptedSession()
    session.click((3, 4))
    game = session.game
    with pytest.raises(ValueError, match="too dense"):
        session.start(BoardOptions(rows=200, columns=200, mines="35%", start="no-guess"))
    assert session.game is game
    assert session.questions == []
    session.agrees = False
    assert not session.start(BoardOptions("expert", mines="35%", start="no-guess"))
    assert session.start(BoardOptions("expert", start="no-guess"))


def test_a_resumed_game_waits_paused():
    earlier = ScriptedSession()
    earlier.click((3, 4))
    session = ScriptedSession()
    session.resume(earlier.game, earlier.metadata)
    session.time = 50
    assert session.paused
    assert session.read_clock() == 0
    assert session.needs_autosave
    assert session.metadata == earlier.metadata


def large_session():
    session = ScriptedSession(rows=8000, columns=8000)
    session.click((0, 0), ClickAction.MARK)
    return session


def leave_room_for_one_large_board(session, monkeypatch):
    size = board_bytes(session.state.shape)

    def require_memory(_, needed, purpose):
        if session.is_large and needed >= size:
            raise MemoryError(purpose)

    monkeypatch.setattr(CpuBackend, "require_memory", require_memory)


def test_a_large_board_is_freed_first_if_the_next_needs_its_room(monkeypatch):
    tracemalloc.start()
    try:
        session = large_session()
        leave_room_for_one_large_board(session, monkeypatch)
        assert session.start_similar("grid", "square")
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert session.title == "Custom, 8,000 x 8,000 square"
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


def test_stopping_the_next_board_leaves_the_old_game_or_else_one_to_play(monkeypatch):
    def stop_the_large_one(task, done, total):
        if total > 10_000:
            raise KeyboardInterrupt

    def start_and_stop():
        with progress.watched_by(stop_the_large_one), pytest.raises(KeyboardInterrupt):
            session.start_similar("grid", "square")

    session = large_session()
    start_and_stop()
    assert session.state.counts.flags == 1
    assert session.questions == []

    leave_room_for_one_large_board(session, monkeypatch)
    start_and_stop()
    assert len(session.questions) == 1
    assert session.win(1).level == "comb"
