"""`gpucomb analyse`, and positions given to the other commands."""

import io
import json
import sys

import pytest

from gpucomb import Game
from gpucomb.cli import main

WITH_TOTAL = "5x3x2\n001HH\n0012H\n0001H\n"
NO_TOTAL = "001##\n0012#\n0001F\n"


@pytest.fixture
def analyse(tmp_path, capsys):
    def run(text, *words, command="analyse"):
        path = tmp_path / "position.txt"
        path.write_text(text)
        status = main([command, str(path), *words])
        printed = capsys.readouterr()
        return status, printed.out + printed.err

    return run


def test_it_prints_the_board_the_certain_cells_and_the_best_move(analyse):
    status, printed = analyse(WITH_TOTAL)
    assert status == 0
    assert [line.split() for line in printed.splitlines()[4:7]] == [
        ["0", "0", "0", "1", "100%", "0%"],
        ["1", "0", "0", "1", "2", "50%"],
        ["2", "0", "0", "0", "1", "50%"],
    ]
    assert "Safe cells: (0, 4)\nSure mines: (0, 3)\nBest move: Cell (0, 4) is safe: the " in printed
    assert analyse(WITH_TOTAL, command="analyze") == (status, printed)
    assert analyse(WITH_TOTAL, "--text", command="play") == (status, printed)


def test_with_no_total_it_proves_what_it_can_and_asks(analyse):
    status, printed = analyse(NO_TOTAL)
    assert status == 0
    assert "give it with --mines N" in printed
    assert "Safe cells: (0, 4)" in printed
    assert "50%" not in printed
    assert analyse(NO_TOTAL, "--mines", "2") == analyse(WITH_TOTAL)


def test_json_from_standard_input(monkeypatch, capsys):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(WITH_TOTAL.encode())))
    assert main(["analyse", "-", "--json", "-"]) == 0
    report = json.loads(capsys.readouterr().out)
    assert report["probabilities"][1] == [None, None, None, None, 0.5]
    assert (report["safe_cells"], report["sure_mines"]) == ([[0, 4]], [[0, 3]])
    assert [1, 3] in report["best_move"]["clues"]
    assert (report["mines"], report["why_inexact"]) == (2, None)


def test_a_saved_game_and_its_print_get_the_same_analysis(analyse, tmp_path, capsys, grid):
    game = Game(grid=grid, seed=3, backend="cpu")
    game.reveal(3, 4)
    game.save(tmp_path / "game.comb")
    assert main(["analyse", str(tmp_path / "game.comb")]) == 0
    assert (0, capsys.readouterr().out) == analyse(str(game), "--mines", "30")


@pytest.mark.parametrize(
    ("text", "words", "complaint"),
    [
        (WITH_TOTAL, "analyse --mines 3", "--mines 3 contradicts"),
        (NO_TOTAL, "analyse --mines 9", "its numbers leave room for at most 2"),
        ("0#\n1#\n", "analyse", "the 1 at (1, 0)"),
        (WITH_TOTAL, "play --text --seed 1", "--seed 1 does not apply"),
        (WITH_TOTAL, "solve", "gpucomb analyse"),
    ],
)
def test_a_mistake_gets_a_sentence(analyse, text, words, complaint):
    command, *options = words.split()
    status, printed = analyse(text, *options, command=command)
    assert status == 1
    assert complaint in printed
