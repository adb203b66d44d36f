import io
import sys

import numpy as np
import pytest
from PIL import Image

from gpucomb import Beams, Game
from gpucomb.cli import main
from tests.hardware import gpucomb, run


@pytest.fixture
def play(monkeypatch, capsys):
    def play(options, typed):
        monkeypatch.setattr(sys, "stdin", io.StringIO(typed))
        assert main(["--text", "--backend", "cpu", *options.split()]) == 0
        return capsys.readouterr()

    return play


def test_a_game_is_won_lost_and_dealt_again(play):
    game = Game(seed=7, backend="cpu")
    game.reveal(3, 4)
    safe, mines = (np.argwhere(game.mine_mask() == value) for value in (False, True))
    won = play("--seed 7", "r 3 4\n" + "".join(f"r {r} {c}\n" for r, c in safe)).out
    assert str(game) in won
    assert won.count("SUCCESS") == 1
    assert "FAILURE" not in won
    lost = play("--seed 7", "r 3 4\nr {} {}\nr 0 0\nn\nq\nr 3 4\n".format(*mines[0]))
    assert lost.out.count("FAILURE") == 1
    assert "game is over" in lost.err
    assert lost.out.endswith("Mines left: 30. Seed: 8.\n")


def test_marks_and_chords(play):
    game = Game(seed=7, backend="cpu")
    game.reveal(3, 4)
    typed = "r 3 4\n"
    for row, column in np.argwhere(game.mine_mask()):
        game.mark(row, column)
        typed += f"F {row}, {column}\r\n"
    before = game.revealed
    for row, column in np.argwhere(game.symbols() == 1):
        game.chord(row, column)
        typed += f"c {row} {column}\n"
    assert game.revealed > before
    assert str(game) in play("--seed 7", typed).out


@pytest.mark.parametrize(
    "typo", ["x", "r", "r 1", "r 1 2 3", "r a b", "r -1 0", "r 8 0", "n 1", "r ² 1"]
)
def test_a_mistyped_command_costs_nothing(play, typo):
    clean = play("--seed 1", "r 3 4\n")
    clumsy = play("--seed 1", f"{typo}\nr 3 4\n{typo}\n")
    assert clumsy.out == clean.out
    assert len(clumsy.err.splitlines()) == 2


@pytest.mark.parametrize(
    ("options", "shown"),
    [
        ("--level expert --grid square", "Mines left: 99."),
        ("--level beginner --rows 18", "Mines left: 20."),
        ("--rows 1e3 --columns 1_000 --mines 2.5%", "Mines left: 25000."),
        ("--lives unlimited", "Lives: unlimited."),
        ("--lives 3 --seed 18446744073709551615", "Lives: 3. Seed: 18446744073709551615."),
    ],
)
def test_board_options(play, options, shown):
    assert shown in play(options, "").out


def test_a_large_board_is_shown_around_the_last_move(play):
    shown = play("--rows 1000 --columns 1000", "f 999 999\n").out.splitlines()
    assert [line[-1] for line in shown if line.startswith("999")] == ["F", "#"]


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("--rows 0", "--rows"),
        ("--rows 1.5", "'1.5'"),
        ("--rows 1e999", "--rows"),
        ("--mines 168", "mines must be"),
        ("--mines x%", "mines must be"),
        ("--seed 1e30", "seed must be"),
        ("--lives 0", "--lives"),
        ("--level hard", "'hard'"),
        ("--backend cuda:99", "no card 99"),
        ("--backend tpu", "backend must be"),
        ("--rows 1e9 --columns 1e9", "is free"),
        ("--row 3", "--row"),
        ("render", "OUT.png"),
        ("render a.jpg", "must end in .png"),
        ("render nowhere/a.png", "nowhere/a.png: No such file"),
        ("render a.png --reveal 8,0", "off the board"),
        ("render a.png --reveal 3", "ROW,COLUMN"),
        ("render a.png --center 0,21", "off the board"),
        ("render a.png --size 0x5", "WIDTHxHEIGHT"),
        ("render a.png --size 99999x99999 --backend cpu", "too large"),
        ("render a.png --time nan", "seconds"),
    ],
)
def test_a_mistake_gets_one_sentence_and_loses_nothing(words, cause, capsys, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "a.png").write_text("old")
    if words.startswith("-"):
        words += " --text"
    with pytest.raises(SystemExit) as stop:
        sys.exit(main(words.split()))
    out, err = capsys.readouterr()
    assert stop.value.code > 0
    assert out == ""
    assert err.count("\n") == 1
    assert cause in err
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]


@pytest.mark.parametrize(
    ("variables", "reason"),
    [
        ({}, "there is no display"),
        ({"DISPLAY": ":9871"}, "could not connect to display :9871"),
        ({"WAYLAND_DISPLAY": "no-such-display"}, "shows no window"),
        ({"QT_QPA_PLATFORM": "offscreen"}, "shows no window"),
    ],
)
def test_with_no_window_it_plays_from_the_pipe_and_says_why(variables, reason):
    done = gpucomb("--mines", "0", typed="\udcff\nr 0 0\n", **variables)
    assert done.returncode == 0
    assert done.stdout.split()[-1] == "SUCCESS"
    assert reason in done.stderr


def test_render_draws_with_no_display_and_time_shows_the_ripple(tmp_path):
    pictures = []
    for moment in ([], ["--time", "0.3"], ["--time", "1"]):
        words = "--seed", "1", "--reveal", "3,4", "--size", "320x200", "--backend", "cpu"
        assert main(["render", str(tmp_path / "a.png"), *words, *moment]) == 0
        with Image.open(tmp_path / "a.png") as image:
            pictures.append(np.asarray(image))
    rest, rippling, over = pictures
    assert rest.shape == (200, 320, 3)
    assert (rest == over).all()
    assert (rest != rippling).any()


def test_terminal_play_loads_no_qt_or_opengl():
    loaded = "print({'PySide6', 'vispy', 'OpenGL'} & set(sys.modules))"
    code = f"import sys, gpucomb.cli; gpucomb.cli.main(['--text', '--backend', 'cpu']); {loaded}"
    assert run(sys.executable, "-c", code).stdout.endswith("set()\n")


def test_a_beams_file_refuses_the_options_of_a_board(tmp_path, capsys):
    Beams(3, 3).save(tmp_path / "a.comb")
    assert main([str(tmp_path / "a.comb"), "--level", "expert"]) == 1
    assert "--level expert contradicts" in capsys.readouterr().err
