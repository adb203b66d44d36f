from gpucomb.storage.records import Result, add_result, all_results, by_category
from gpucomb.storage.statistics import Statistics


def result(seconds, grid="hex", start="opening"):
    """A win in this time or, for None, a quick loss."""
    won = seconds is not None
    return Result("2026-01-01", "comb", grid, start, won, True, 1000 * (seconds or 1), 9, 9)


def test_the_records_add_up_by_category():
    for seconds in (9, 7, 8, None, None, 30):
        add_result(result(seconds))
    add_result(result(None, grid="square"))
    add_result(result(5, start="safe"))
    groups = by_category(all_results())
    assert {kind: Statistics.of(results) for kind, results in groups.items()} == {
        ("comb", "hex", "opening"): (6, 4, 1, 3, 7000, 8000, 1),
        ("comb", "hex", "safe"): (1, 1, 1, 1, 5000, 5000, 1.8),
        ("comb", "square", "opening"): (1, 0, 0, 0, None, None, None),
    }
    assert dict(Statistics.of(groups["comb", "hex", "opening"]).figures)["Win rate"] == "66.7%"


def test_no_games_have_no_rate():
    assert all_results() == []
    assert "%" not in dict(Statistics.of([]).figures)["Win rate"]
