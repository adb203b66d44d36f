import pytest

from gpucomb import three_bv
from gpucomb.storage import records
from gpucomb.storage.records import add_result, all_results, best_times
from tests.faults import files_limited_to
from tests.session.players import ScriptedSession
from tests.spies import count_calls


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


def test_an_ending_reads_as_much_however_many_records_there_are(home, monkeypatch):
    result = ScriptedSession().win(9)
    add_result(result)
    lines_read = []
    for copies in (20, 2000):
        line = (home / "records.jsonl").read_text().splitlines()[-1]
        (home / "records.jsonl").write_text(f"{line}\n" * copies)
        best_times()
        calls = count_calls(monkeypatch, records, "_parse_line")
        add_result(result)
        best_times()
        lines_read.append(len(calls))
    assert lines_read[0] == lines_read[1]


@pytest.mark.parametrize("index", [None, "", "[1, 2]", "\x00"])
def test_best_times_follow_the_records_whatever_happens_to_their_copy(home, index):
    slow, fast = ScriptedSession().win(9), ScriptedSession().win(4)
    add_result(slow)
    before = (home / "records.jsonl").read_text()
    add_result(fast)
    (home / "records.jsonl").write_text(before)  # the player has deleted a line
    if index is not None:
        (home / "best-times.jsonl").write_text(index)
    assert list(best_times().values()) == [[slow]]


def test_a_full_disk_leaves_no_part_of_a_record(home):
    result = ScriptedSession().win(9)
    add_result(result)
    before = (home / "records.jsonl").read_bytes()
    with pytest.raises(OSError, match="too large"), files_limited_to(len(before) + 20):
        add_result(result)
    assert (home / "records.jsonl").read_bytes() == before
    assert list(all_results()) == [result]
