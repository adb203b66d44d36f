import copy
import signal
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from itertools import count
from unittest import mock

import numpy as np
import pytest

from gpucomb import Game, Symbol, solve
from gpucomb.compute.flood_plan import FloodPolicy
from gpucomb.mines import history
from gpucomb.mines.game import state_of
from gpucomb.system import progress
from tests.faults import at_line, eager_thread_switching, interrupted_at_each_line, press_ctrl_c


def state(game):
    return repr(game), game.symbols().tobytes()


def fresh_game(backend):
    game = Game(200, 300, "6%", seed=1, backend=backend)
    game.mark(5, 5)
    return game


def test_a_move_stopped_at_any_report_is_taken_back_whole(backend, unchecked):
    game, twin = fresh_game(backend), fresh_game(backend)
    state_of(game).flood_policy = FloodPolicy(first_rounds=2, tiles_per_round=32)  # it reports
    twin.reveal(100, 100)
    before = state(game)
    for stop_at in count():
        reports = count()

        def watcher(*_, reports=reports, stop_at=stop_at):
            if next(reports) == stop_at:
                raise KeyboardInterrupt

        try:
            with progress.watched_by(watcher):
                game.reveal(100, 100)
            break
        except KeyboardInterrupt:
            assert state(game) == before
            with pytest.raises(RuntimeError, match="no layout"):
                game.mine_mask()
    assert stop_at >= 2
    assert state(game) == state(twin)


def fail_after(monkeypatch, game, method):
    """Make the next call of one of the board's methods do its work, and then run out of memory."""
    board = state_of(game)._board
    work = getattr(board, method)

    def fail(*arguments):
        setattr(board, method, work)
        work(*arguments)
        raise MemoryError

    monkeypatch.setattr(board, method, fail)


def half_open(backend):
    game = Game.from_mines(np.eye(70, dtype=bool), backend=backend)
    game.reveal(0, 69)
    game.mark(69, 5, Symbol.UNSURE)
    return game


MOVES = {
    "reveal": lambda game: game.reveal(69, 0),
    "mark": lambda game: game.mark(np.arange(70), np.arange(70), Symbol.FLAG),
    "undo": Game.undo,
    "solve": solve,
}


@pytest.mark.parametrize("step", ["touched_tiles", "snapshot", "commit_and_release"])
@pytest.mark.parametrize("move", MOVES)
def test_running_out_of_memory_in_any_move_loses_nothing(backend, monkeypatch, move, step):
    game, untroubled = half_open(backend), half_open(backend)
    before = state(game)
    fail_after(monkeypatch, game, step)
    with pytest.raises(MemoryError):
        MOVES[move](game)
    assert state(game) == before
    for each in (game, untroubled):
        MOVES[move](each)
    assert state(game) == state(untroubled) != before
    assert game.undo() == untroubled.undo()
    assert state(game) == state(untroubled)


@pytest.mark.parametrize("move", ["mark", "solve"])
def test_a_move_too_large_to_take_back_is_finished(backend, monkeypatch, move):
    game, untroubled = half_open(backend), half_open(backend)
    monkeypatch.setattr(history, "MAX_BYTES", 0)
    fail_after(monkeypatch, game, "commit")
    for each in (game, untroubled):
        MOVES[move](each)
    assert state(game) == state(untroubled)


def test_with_no_room_for_a_snapshot_a_move_that_changes_nothing_keeps_the_history(
    backend, monkeypatch
):
    game = half_open(backend)
    solve(game)
    with monkeypatch.context() as patch:
        patch.setattr(history, "MAX_BYTES", 0)
        game.mark(69, 5, Symbol.HIDDEN)
        solve(game)
    assert game.undo()


@pytest.mark.parametrize("move", ["reveal", "undo"])
def test_ctrl_c_on_any_line_of_a_release_takes_the_move_back(backend, unchecked, move):
    untroubled = half_open(backend)
    before = state(untroubled)
    MOVES[move](untroubled)
    files = "compute/cuda/worklist.py" if backend == "cuda" else "compute/cpu/finish.py"
    for number in count():
        game = half_open(backend)
        with suppress(KeyboardInterrupt), at_line(number, press_ctrl_c, files) as reached:
            MOVES[move](game)
        if not reached:
            break
        assert state(game) == before
        MOVES[move](game)
        assert state(game) == state(untroubled)
    assert number > 2


def with_two_steps_and_one_undone():
    game = Game(9, 70, "15%", seed=1, backend="cpu")
    game.mark(0, 0)
    game.mark(8, 69)
    game.reveal(4, 64)
    game.undo()
    game.elapsed = 50
    return game


def whole_story(game):
    """The game as it stands, at every step of its history, and after one more move."""
    story = [state(game), game.elapsed]
    for step in (game.redo, game.undo):
        while step():
            story.append(state(game))
    game.reveal(1, 1)
    return story, state(game)


@pytest.mark.parametrize("has_room", [True, False], ids=["room", "no room"])
@pytest.mark.parametrize(
    "move",
    [
        lambda game: game.reveal(7, 5),
        lambda game: game.mark([0, 8], [0, 66], Symbol.UNSURE),
        Game.undo,
        Game.restart,
    ],
    ids=["reveal", "mark", "undo", "restart"],
)
def test_ctrl_c_on_any_line_of_a_move_leaves_it_made_or_not_made(move, has_room):
    start = with_two_steps_and_one_undone()

    def move_with_this_room(game):
        room = history.MAX_BYTES if has_room else 0
        with mock.patch.object(history, "MAX_BYTES", room), suppress(MemoryError):
            move(game)

    made = copy.copy(start)
    move_with_this_room(made)
    outcomes = [whole_story(copy.copy(start)), whole_story(made)]
    games = interrupted_at_each_line(lambda: copy.copy(start), move_with_this_room, "mines")
    assert all(whole_story(game) in outcomes for game in games)


def test_redo_lays_its_mines_again_after_another_first_reveal_was_stopped_midway():
    def stop_laying(task, *_):
        if task == "Laying the last mines":
            raise KeyboardInterrupt

    game = Game(seed=1, backend="cpu")
    game.reveal(3, 4)
    expected = game.mine_mask()
    game.undo()
    with progress.watched_by(stop_laying), pytest.raises(KeyboardInterrupt):
        game.reveal(7, 20)
    assert game.redo()
    np.testing.assert_array_equal(game.mine_mask(), expected)


def test_threads_that_share_a_game_take_turns(backend, unchecked):
    game = Game(40, 100, "25%", seed=1, lives=None, backend=backend)
    cells = np.random.default_rng(0).integers((40, 100), size=(4, 60, 2))

    def play(own_cells):
        opened = 0
        for row, column in own_cells:
            opened += game.reveal(row, column)
            game.mark(39 - row, column)
        return opened

    with eager_thread_switching(), ThreadPoolExecutor(4) as pool:
        opened = sum(pool.map(play, cells))
    shown = game.symbols()
    assert opened == game.revealed == (shown <= 8).sum()
    assert game.mines - game.mines_left == np.isin(shown, (Symbol.FLAG, Symbol.EXPLODED)).sum()
    while game.undo():
        pass
    assert (game.symbols() == Symbol.HIDDEN).all()


def test_a_move_from_inside_a_move_is_refused():
    game = fresh_game("cpu")
    before = state(game)

    def watcher(*_):
        with progress.watched_by(None):
            game.mark(0, 0)

    with progress.watched_by(watcher), pytest.raises(RuntimeError, match="inside another move"):
        game.reveal(100, 100)
    assert state(game) == before


def test_ctrl_c_waits_for_a_step_that_must_not_be_cut():
    steps = []

    def work():
        with progress.uninterrupted():
            signal.raise_signal(signal.SIGINT)
            steps.append("finished")

    with pytest.raises(KeyboardInterrupt):
        work()
    assert steps == ["finished"]
