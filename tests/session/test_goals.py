"""A large board's goals, and its cleared sectors."""

import numpy as np

from gpucomb import Game, Symbol
from gpucomb.session.goals import Goals, Standing
from tests.session.players import ScriptedSession


def test_a_run_grows_with_each_clean_sector_and_ends_with_a_mine():
    goals = Goals(run=1, best_run=2)
    standings = (
        (5, 0, 0, 100),
        (6, 0, 0, 300),
        (6, 0, 0, 301),
        (7, 0, 0, 500),
        (7, 0, 1, 500),
        (7, 1, 1, 700),
    )
    assert [goals.follow(Standing(*each)) for each in standings] == [
        None,
        "A sector turned gold. That is 2 in a row.",
        None,
        "A sector turned gold. That is 3 in a row, your best yet.",
        "A mine has scarred this sector. That ends a run of 3.",
        "A scarred sector is cleared.",
    ]
    assert (goals.run, goals.best_run) == (0, 3)
    assert "3 sectors cleared, and 600 cells opened" in str(goals)


def test_the_mines_of_a_cleared_sector_cannot_be_clicked(backend):
    game = Game(128, 128, "20%", lives=None, start="any", seed=1, backend=backend)
    session = ScriptedSession(game)
    session.click((100, 100))
    mines = game.mine_mask()
    game.reveal(*np.nonzero(~mines[:16, :16]))
    inside, outside = np.argwhere(mines[:16, :16])[0], np.argwhere(mines[64:])[0] + (64, 0)
    assert not session.click(inside)
    assert session.click(outside)
    assert (game.symbol(*inside), game.symbol(*outside)) == (Symbol.HIDDEN, Symbol.EXPLODED)
