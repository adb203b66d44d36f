import json

import pytest
from scipy import stats

from gpucomb import Evaluation, Game, solve
from gpucomb.cli import main


def test_games_are_the_seeds_in_a_row_and_the_result_names_its_terms(tmp_path, capsys):
    options = "--level intermediate --grid square --start safe --seed 5 --backend cpu --games 20"
    assert main(["solve", "--guess", "--json", str(tmp_path / "r.json"), *options.split()]) == 0
    games = [
        Game(16, 16, 40, grid="square", start="safe", seed=5 + n, backend="cpu") for n in range(20)
    ]
    guesses = sum(solve(game, guess=True).guesses for game in games)
    wins = sum(game.status == "won" for game in games)
    report = json.loads((tmp_path / "r.json").read_text())
    expected = {"wins": wins, "guesses": guesses, "grid": "square", "start": "safe"}
    assert {key: report[key] for key in expected} == expected
    out = capsys.readouterr().out
    for words in ("grid square, start safe", f"Won {wins},", "confidence interval", "games/s"):
        assert words in out


def test_no_guess_games_are_all_won_by_logic(capsys):
    assert main(["solve", "--start", "no-guess", "--games", "10", "--backend", "cpu"]) == 0
    assert "Won 10," in capsys.readouterr().out


@pytest.mark.parametrize(("wins", "games"), [(0, 7), (7, 7), (1900, 5000)])
def test_the_interval_is_wilson_s(wins, games):
    expected = stats.binomtest(wins, games).proportion_ci(method="wilson")
    assert Evaluation(wins, games).interval == pytest.approx(tuple(expected))
