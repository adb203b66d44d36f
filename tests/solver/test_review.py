"""The grades of a game's moves, against brute force, and the command that prints them."""

import json

import numpy as np
import pytest
from PIL import Image, ImageSequence

from gpucomb import Game, Symbol, review, solve
from gpucomb.cli import main
from gpucomb.session.review import ReviewSession
from gpucomb.solver import safe_cells
from tests.solver.positions import brute_force, fitting_layouts


def random_game(grid, seed):
    """A small game of random clicks, and each reveal's or chord's risk and least risk."""
    rng = np.random.default_rng(seed)
    game = Game(4, 4, 4, grid=grid, start="safe", lives=2, seed=seed, backend="cpu")
    game.reveal(1, 1)
    risks = [(0, 0)]
    while game.status == "playing":
        cell = tuple(rng.integers(4, size=2).tolist())
        game.elapsed += 0.25
        if rng.random() < 0.3:
            game.mark(*cell)
            continue
        is_open = game.symbol(*cell) <= Symbol.EIGHT
        near = [each for each in game.neighbours(*cell) if game.symbol(*each) == Symbol.HIDDEN]
        layouts, least, before = fitting_layouts(game), np.nanmin(brute_force(game)), game.moves
        (game.chord if is_open else game.reveal)(*cell)
        if game.moves != before:
            opened = near if is_open else [cell]
            risks.append((layouts[:, *np.transpose(opened)].any(axis=1).mean(), least))
    return game, risks


def test_grades_agree_with_brute_force(grid):
    seen = set()
    for seed in range(40):
        game, risks = random_game(grid, seed)
        first, *grades = review(game)
        assert first[1:] == ("first", 0, 0)
        for grade, (risk, least) in zip(grades, risks[1:], strict=True):
            assert grade[2:] == pytest.approx((risk, least))
            assert grade.grade == (
                "safe" if risk == 0 else "forced guess" if least else "needless guess"
            )
            seen.add((grade.move.kind, grade.is_guess))
    assert len(seen) == 4


def test_a_first_reveal_after_a_restart_had_a_risk():
    game = Game(9, 9, 10, seed=1, backend="cpu")
    game.reveal(4, 4)
    game.restart()
    game.reveal(*np.argwhere(game.mine_mask())[0])
    assert review(game)[0][1:3] == ("first", pytest.approx(10 / 81))


def test_a_position_that_cannot_be_counted_gives_an_unknown_grade(monkeypatch):
    monkeypatch.setattr(safe_cells, "_MAX_CELLS_COUNTED", 1)
    assert review(random_game("hex", 1)[0])[1][1:] == ("unknown", None, None)


def test_what_cannot_be_reviewed_is_refused():
    with pytest.raises(ValueError, match="10,000 cells"):
        review(Game(101, 100, backend="cpu"))
    solve(game := Game(seed=1, backend="cpu"))
    with pytest.raises(ValueError, match="not all known"):
        review(game)
    with pytest.raises(TypeError, match="Game"):
        review("a.comb")


def test_a_session_steps_from_guess_to_guess_and_leaves_the_game_alone():
    game, risks = random_game("hex", 2)
    text, session, seen = str(game), ReviewSession(game), []
    while session.step(1, only_guesses=True) or session.index < len(game.moves):
        seen.append(session.grades[session.index].mine_probability)
    assert seen == pytest.approx([risk for risk, _ in risks if risk])
    assert str(session.game) == str(game) == text


def test_the_command_prints_the_guesses_and_gives_every_move_as_json(tmp_path, capsys):
    game, risks = random_game("square", 3)
    game.save(tmp_path / "a.comb")
    assert main(["review", str(tmp_path / "a.comb"), "--json", str(tmp_path / "a.json")]) == 0
    printed = capsys.readouterr().out
    assert printed.count(" guess, ") == sum(risk > 0 for risk, _ in risks)
    assert "3BV/s" in printed
    report = json.loads((tmp_path / "a.json").read_text())
    assert [move["seconds"] for move in report["moves"]] == [move.seconds for move in game.moves]
    assert report["chance_of_surviving"] == pytest.approx(np.prod([1 - risk for risk, _ in risks]))


def test_a_video_takes_as_long_as_the_game(canvas, tmp_path):
    game = Game.from_mines(np.array([[0, 1, 0]], bool), backend="cpu")
    lengths = []
    for seconds in (0.5, 2.5):
        game.restart()
        game.reveal(0, 0)
        game.elapsed = seconds
        game.reveal(0, 2)
        game.save(tmp_path / "a.comb")
        assert main(["review", str(tmp_path / "a.comb"), "--video", str(tmp_path / "a.gif")]) == 0
        with Image.open(tmp_path / "a.gif") as image:
            lengths.append(sum(each.info["duration"] for each in ImageSequence.Iterator(image)))
    assert lengths[1] - lengths[0] == pytest.approx(2000, abs=100)
