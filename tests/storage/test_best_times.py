from gpucomb import three_bv
from gpucomb.storage.best_times import add_result, best_times
from tests.session.players import ScriptedSession


def unranked_sessions():
    undone, repeated, loaded = ScriptedSession(), ScriptedSession(), ScriptedSession()
    undone.click((3, 4))
    undone.undo()
    repeated.restart()
    loaded.load(loaded.game)
    return [
        ScriptedSession(seed_was_chosen=True),
        ScriptedSession(lives=2),
        undone,
        repeated,
        loaded,
    ]


def test_best_times_are_fair_wins_by_category_and_survive_a_torn_line(home):
    slow = ScriptedSession().win(9)
    fast = ScriptedSession().win(4.5)
    square = ScriptedSession(grid="square").win(1)
    for result in [slow, *(session.win(0.1) for session in unranked_sessions()), square]:
        add_result(result)
    with (home / "records.jsonl").open("a") as file:
        file.write('\n[]\n{"version": 1, "da')
    add_result(fast)
    assert best_times() == {
        ("comb", "hex", "opening"): [fast, slow],
        ("comb", "square", "opening"): [square],
    }


def test_a_win_tells_its_time_speed_and_efficiency():
    session = ScriptedSession()
    result = session.win(4.5)
    rating = three_bv(session.game)
    speed = f"{rating / 4.5:.2f} 3BV/s"
    assert f"4.500 s, 3BV {rating}, {speed}, efficiency {rating / session.clicks:.0%}" in str(
        result
    )


def test_an_impossible_record_is_no_best_time():
    fair = ScriptedSession().win(9)
    add_result(fair)
    for field in ("milliseconds", "three_bv", "clicks"):
        for value in (-1, True, 10**400):
            add_result(fair._replace(**{field: value}))
    add_result(ScriptedSession().win(1e308))
    assert list(best_times().values()) == [[fair]]
