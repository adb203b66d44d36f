"""The games behind the best times."""

from gpucomb import load
from gpucomb.storage.best_games import add_game, best_games_folder, path_of
from gpucomb.storage.records import best_times
from tests.session.players import ScriptedSession


def test_just_the_games_of_the_best_times_are_kept():
    for seconds in (*range(30, 18, -1), 99):
        session = ScriptedSession(level="beginner")
        result = session.win(seconds)
        add_game(result, session.game)
    best = best_times()[result.category]
    assert len(best) < 12
    assert set(best_games_folder().iterdir()) == set(map(path_of, best))
    assert load(path_of(best[0])).moves[-1].seconds == 19
