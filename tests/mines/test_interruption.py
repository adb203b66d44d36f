import signal
from itertools import count

import numpy as np
import pytest

from gpucomb import Game, progress
from gpucomb.mines.game import inside


def state(game):
    return repr(game), game.symbols().tobytes()


def fresh_game(backend):
    game = Game(200, 300, "6%", seed=1, backend=backend)
    game.mark(5, 5)
    return game


def test_a_move_stopped_at_any_report_is_taken_back_whole(backend, unchecked):
    game, twin = fresh_game(backend), fresh_game(backend)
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


@pytest.mark.parametrize("step", ["reveal", "flood", "commit", "recount"])
def test_running_out_of_memory_after_any_step_loses_nothing(backend, monkeypatch, step):
    game = Game.from_mines(np.eye(70, dtype=bool), backend=backend)
    game.reveal(0, 69)
    board, before = inside(game).board, state(game)
    work = getattr(board, step)

    def fail(*arguments):
        monkeypatch.undo()
        work(*arguments)
        raise MemoryError

    monkeypatch.setattr(board, step, fail)
    with pytest.raises(MemoryError):
        game.reveal(69, 0)
    assert state(game) == before
    game.reveal(69, 0)
    assert game.revealed == (game.symbols() <= 8).sum() > 4000


def test_ctrl_c_waits_for_a_step_that_must_not_be_cut():
    steps = []

    def work():
        with progress.uninterrupted():
            signal.raise_signal(signal.SIGINT)
            steps.append("finished")

    with pytest.raises(KeyboardInterrupt):
        work()
    assert steps == ["finished"]
