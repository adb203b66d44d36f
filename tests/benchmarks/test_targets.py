"""The benchmarks of the flood run, check what they time, and fail on a missed target."""

import pytest

from benchmarks import card_targets, flood_policy, small_calls
from benchmarks.baselines import scipy_label
from benchmarks.scoring import Row, ratio, report
from benchmarks.shapes import SHAPES, make_board
from gpucomb.bench import timing
from gpucomb.compute.cpu import flood
from gpucomb.compute.flood_plan import QUEUE_ONLY, FloodPolicy
from gpucomb.errors import Mismatch


@pytest.fixture(autouse=True)
def one_run(monkeypatch):
    monkeypatch.setattr(timing, "_MIN_RUNS", 1)
    monkeypatch.setattr(timing, "_MAX_RUNS", 1)


def test_a_missed_target_fails(capsys):
    met = [ratio("fast", (3, 1), at_least=3), Row("brief", (1,), 0.1, at_most=0.1)]
    assert report(met) == 0
    assert "MISSED" not in capsys.readouterr().out
    assert report([*met, ratio("slow", (2.9, 1), at_least=3)]) == 1
    assert "| slow | 2900 / 1000 | 2.9 | 3 or more | MISSED |" in capsys.readouterr().out
    assert report([ratio("long", (9, 1), at_most=8), *met]) == 1


def test_every_target_of_a_card_is_measured(unchecked, monkeypatch):
    monkeypatch.setattr(card_targets, "cupyx_label", scipy_label)  # the stand-in has no cupyx
    rows = list(card_targets.rows(130))
    assert len(rows) == 11 + len(SHAPES)
    assert all(row.value > 0 for row in rows)


def test_the_small_calls_are_measured(monkeypatch):
    monkeypatch.setattr(small_calls, "_PICTURES", 1)
    rows = list(small_calls.rows(20))
    assert len(rows) == 6
    assert all(row.value > 0 for row in rows)


def test_the_policies_are_swept(capsys):
    flood_policy.compare_floods(70, "cpu")
    flood_policy.sweep(64, 130, "cpu")
    lines = capsys.readouterr().out.splitlines()
    assert [line[:22].strip() for line in lines[3:9]] == list(SHAPES)
    assert lines[-1].split()[0] == "default"
    assert len(lines[-1].split()) == 7


def test_a_policy_that_opens_other_cells_is_caught(monkeypatch):
    monkeypatch.setattr(flood, "label_region", lambda *_: None)
    game, first = make_board("spiral", "hex", 200, "cpu")
    with pytest.raises(Mismatch):
        flood_policy.time_policies(game, first, [QUEUE_ONLY, FloodPolicy(1, 100)])
