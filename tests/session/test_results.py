"""A finished game's figures, and why it is unranked."""

import json

from gpucomb.session.figures import NOT_KNOWN, describe_record, describe_time, game_figures
from gpucomb.session.ranking import Unranked, describe_reasons
from tests.session.players import ScriptedSession


def values(*arguments):
    return [figure.value for figure in game_figures(*arguments)]


def test_speed_and_efficiency_count_only_the_work_that_was_done():
    assert values(4000, 1200, 10, 8) == ["4.000 s", "10 of 1,200", "2.50", "125%"]
    assert values(0, 1, 1, 0) == ["0.000 s", "1 of 1", NOT_KNOWN, NOT_KNOWN]
    assert values(4000, None, None, 8)[1:] == [NOT_KNOWN] * 3


def test_times_and_records_in_words():
    assert describe_time(1_205_000) == "20 min 05 s"
    assert describe_time(7_500_000) == "2 h 05 min"
    assert describe_record(4000, 5250) == "A new best time, by 1.250 s!"
    assert describe_record(4000, 4000) == "Your best is 4.000 s."


def test_each_reason_is_told_once_and_ends_with_its_game(tmp_path):
    session = ScriptedSession(seed_was_chosen=True, lives=2)
    session.click((3, 4))
    session.restart()
    session.click((3, 4))
    session.undo()
    session.redo()
    session.save(tmp_path / "layout.txt")
    assert describe_reasons(session.unranked_reasons) == (
        "Unranked: extra lives, a chosen seed, a repeated board, an undo "
        "and an export of the layout."
    )
    session = ScriptedSession()
    session.disqualify(Unranked.HINT)
    assert describe_reasons(session.unranked_reasons) == "Unranked: a hint."
    session.new_game()
    assert (session.ranked, session.unranked_reasons) == (True, [])


def test_the_reasons_survive_an_autosave_and_a_damaged_one_stays_unranked():
    session = ScriptedSession()
    session.disqualify(Unranked.HINT)
    metadata = json.loads(json.dumps(session.metadata))
    resumed = ScriptedSession()
    resumed.restore_metadata(metadata)
    assert resumed.unranked_reasons == [Unranked.HINT]
    for damaged in (None, "HINT", [{}, "hint"]):
        resumed.restore_metadata(metadata | {"unranked": damaged})
        assert not resumed.ranked
        assert "resumed" in describe_reasons(resumed.unranked_reasons)
