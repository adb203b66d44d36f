from gpucomb.storage.records import Result, add_result, all_results
from gpucomb.storage.statistics import Statistics, by_level_and_grid


def result(seconds, grid="hex", start="opening"):
    """A win in this time or, for None, a quick loss."""
    won = seconds is not None
    return Result("2026-01-01", "comb", grid, start, won, True, 1000 * (seconds or 1), 9, 9)


def test_the_records_add_up_by_level_and_grid():
    for seconds in (9, 7, 8, None, None, 30):
        add_result(result(seconds))
    add_result(result(None, grid="square"))
    add_result(result(5, start="safe"))
    groups = by_level_and_grid(all_results())
    assert {kind: Statistics.of(results) for kind, results in groups.items()} == {
        ("comb", "hex"): (7, 5, 2, 3, 5000, 8000),
        ("comb", "square"): (1, 0, 0, 0, None, None),
    }
    assert dict(Statistics.of(groups["comb", "hex"]).figures)["Win rate"] == "71.4%"


def test_no_games_have_no_rate():
    assert all_results() == []
    assert "%" not in dict(Statistics.of([]).figures)["Win rate"]
