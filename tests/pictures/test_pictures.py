"""Pictures from Python, in notebooks, and videos."""

import copy
import io
import os
import signal
import subprocess
import sys
import weakref
from concurrent.futures import ThreadPoolExecutor

import cupy
import numpy as np
import pytest
from imageio_ffmpeg import get_ffmpeg_exe
from PIL import Image, ImageSequence

from gpucomb import Beams, Game, Position, picture, solve, solve_steps
from gpucomb.cli import main
from gpucomb.errors import GraphicsError
from gpucomb.mines.game import state_of
from gpucomb.pictures import drawing, video
from gpucomb.render.gl import shaders
from gpucomb.system import progress
from tests.hardware import run
from tests.spies import count_calls

SIZE = 192, 108
POSITION = "5x3x2\n001HH\n0012H\n0001H\n"


def played(backend="cpu"):
    game = Game(seed=3, backend=backend)
    game.reveal(3, 4)
    return game


def read(source):
    with Image.open(source) as image:
        return np.asarray(image)


@pytest.mark.filterwarnings("ignore:CUDA cannot write to OpenGL")  # on a card that cannot draw
def test_a_picture_is_the_frame_that_render_draws(backend, tmp_path):
    words = "--seed 3 --reveal 3,4 --size 192x108 --center 2,5 --cells 9 --theme flat --backend"
    assert main(["render", str(tmp_path / "a.png"), *words.split(), backend]) == 0
    drawn = picture(played(backend), size=SIZE, theme="flat", center=(2, 5), cells=9)
    assert (drawn.shape, drawn.dtype) == ((108, 192, 3), np.uint8)
    assert (drawn == read(tmp_path / "a.png")).all()
    assert drawn.std() > 10


def test_the_context_is_kept_but_not_the_game_and_any_thread_may_draw(monkeypatch):
    game = played()
    first = picture(game, size=SIZE)
    contexts = count_calls(monkeypatch, drawing, "offscreen_canvas")
    assert (picture(Game(backend="cpu"), size=(90, 60), theme="classic") > 150).mean() > 0.5
    with ThreadPoolExecutor(2) as pool:
        for other in pool.map(lambda each: picture(each, size=SIZE), [game] * 3):
            assert (other == first).all()
    assert contexts == []
    state = weakref.ref(state_of(game))
    del game
    assert state() is None


def test_positions_probabilities_and_puzzles_are_drawn():
    game = played()
    position = Position(game.symbols(), game.mines, grid=game.grid)
    with_chances = picture(game, size=SIZE, probabilities=True)
    assert (picture(position, size=SIZE, probabilities=True) == with_chances).all()
    assert (picture(position, size=SIZE) != with_chances).mean() > 0.1
    puzzle = Beams(6, 9, seed=1)
    close_up = picture(puzzle, size=SIZE, center=(0, 0), cells=3)
    assert (close_up != picture(puzzle, size=SIZE)).mean() > 0.1


@pytest.mark.parametrize(
    ("arguments", "error", "words"),
    [
        ({"game": "expert"}, TypeError, "a Game, Beams or Position"),
        ({"size": (0, 5)}, ValueError, "size must be"),
        ({"size": (10**400, 5)}, ValueError, "size must be"),
        ({"size": 500}, TypeError, "size must be"),
        ({"size": (99_999, 5)}, RuntimeError, "too large"),
        ({"theme": "dark"}, ValueError, "theme must be"),
        ({"center": (8, 0)}, IndexError, "off the board"),
        ({"cells": 0}, ValueError, "cells must be"),
        ({"game": Beams(3, 3), "probabilities": True}, ValueError, "Beams puzzle"),
    ],
)
def test_a_mistake_is_named_and_the_next_picture_is_sound(arguments, error, words):
    before = picture(played(), size=SIZE)
    with pytest.raises(error, match=words):
        picture(**{"game": played(), "size": SIZE} | arguments)
    assert (picture(played(), size=SIZE) == before).all()


def test_the_callers_egl_context_and_canvas_stay_current(canvas):
    from OpenGL import GL
    from vispy import gloo

    GL.glClearColor(0.25, 0.5, 0.75, 1)
    assert picture(played(), size=SIZE).std() > 10
    assert GL.glGetFloatv(GL.GL_COLOR_CLEAR_VALUE).tolist() == [0.25, 0.5, 0.75, 1]
    assert gloo.get_current_canvas() is canvas


@pytest.mark.needs_display
def test_so_does_a_context_of_a_window_system(display):
    code = """
import sys, gpucomb
assert not {"vispy", "OpenGL", "PySide6", "cupy"} & set(sys.modules)
from gpucomb.render.gl.qt import hidden_canvas
with hidden_canvas():
    from OpenGL import GL
    GL.glClearColor(0.25, 0.5, 0.75, 1)
    print(gpucomb.picture(gpucomb.Game(backend="cpu"), size=(64, 36)).std() > 10)
    print(*GL.glGetFloatv(GL.GL_COLOR_CLEAR_VALUE))
"""
    done = run(sys.executable, "-c", code, DISPLAY=display)
    assert (done.stdout, done.stderr) == ("True\n0.25 0.5 0.75 1.0\n", "")


def test_the_kept_context_is_closed_before_python_tears_its_modules_down():
    code = """
import atexit, gpucomb
from gpucomb.pictures import drawing
atexit.register(lambda: print(len(drawing._contexts)))
gpucomb.picture(gpucomb.Game(backend="cpu"), size=(64, 36))
print(len(drawing._contexts))
"""
    done = run(sys.executable, "-c", code)
    assert (done.stdout, done.stderr) == ("1\n0\n", "")


def test_ctrl_c_waits_for_the_frame_and_the_next_picture_is_sound(monkeypatch):
    from vispy.gloo.glir import GlirParser

    before = picture(played(), size=SIZE)
    parse = GlirParser.parse
    batches = []

    def interrupted_parse(parser, commands):
        batches.append("begun")
        signal.raise_signal(signal.SIGINT)
        parse(parser, commands)
        batches[-1] = "done"

    with monkeypatch.context() as patch:
        patch.setattr(GlirParser, "parse", interrupted_parse)
        with pytest.raises(KeyboardInterrupt):
            picture(played(), size=(90, 60), theme="flat")
    assert set(batches) == {"done"}
    assert (picture(played(), size=SIZE) == before).all()


def test_a_forked_child_is_refused_where_it_would_hang(monkeypatch):
    monkeypatch.setattr(drawing, "_contexts", {(os.getppid(), None): "the parent's context"})
    with pytest.raises(RuntimeError, match=r"forked.*spawn"):
        picture(played(), size=SIZE)


def test_a_notebook_gets_a_picture_or_else_the_board_as_text(monkeypatch):
    def no_opengl(_):
        raise GraphicsError("there is no OpenGL")

    shown = played(), Beams(3, 4, seed=1), Position.from_text(POSITION)
    for each in shown:
        assert read(io.BytesIO(each._repr_png_())).shape[:2] == (450, 800)
    monkeypatch.setattr(drawing, "_contexts", {})
    monkeypatch.setattr(drawing, "offscreen_canvas", no_opengl)
    for each in shown:
        assert each._repr_png_() is None
        text = each._repr_mimebundle_(include=None, exclude=None)["text/plain"]
        assert text.startswith(repr(each))
        assert text.endswith(str(each))


@pytest.mark.parametrize("guess", [False, True])
def test_the_steps_end_where_solve_does(backend, guess):
    game = Game(level="intermediate", seed=4, backend=backend)
    whole = copy.copy(game)
    solve(whole, guess)
    decided = [step.revealed - step.mines_left for step in solve_steps(game, guess)]
    assert len(set(decided)) > 8
    assert decided == sorted(decided)
    assert str(game) == str(whole)
    assert game.undo()
    assert game.status == "ready"


def test_the_front_glows_between_steps_and_a_player_may_move_there():
    game = Game(level="intermediate", start="no-guess", seed=4, backend="cpu")
    steps = solve_steps(game)
    next(steps)
    assert (picture(game, size=SIZE) != picture(copy.copy(game), size=SIZE)).any()
    game.mark(*np.argwhere(~game.mine_mask() & (game.symbols() == 9))[0])
    assert [step.status for step in steps][-1] == "won"
    assert (picture(game, size=SIZE) == picture(copy.copy(game), size=SIZE)).all()
    with pytest.raises(TypeError, match="game must be a Game"):
        solve_steps("expert")


@pytest.mark.parametrize("suffix", [".gif", ".mp4"])
def test_a_video_films_the_game_that_solve_plays(suffix, tmp_path, capsys, monkeypatch):
    monkeypatch.setitem(video._SIZES, suffix, (160, 96))
    words = ["solve", "--level", "beginner", "--seed", "2", "--guess", "--backend", "cpu"]
    printed = []
    for more in ([], ["--video", str(tmp_path / f"a{suffix}"), "--theme", "classic"]):
        assert main(words + more) == 0
        printed.append(capsys.readouterr().out.rpartition(",")[0])
    assert printed[0] == printed[1]
    decode = [
        get_ffmpeg_exe(),
        "-i",
        tmp_path / f"a{suffix}",
        "-pix_fmt",
        "rgb24",
        "-f",
        "rawvideo",
    ]
    decoded = subprocess.run([*decode, "-"], capture_output=True, check=True).stdout
    frames = np.frombuffer(decoded, np.uint8).reshape(-1, 96, 160, 3)
    assert len(frames) > 4
    assert frames[-1].mean() > frames[0].mean() + 5  # open cells are lighter
    assert [path.name for path in tmp_path.iterdir()] == [f"a{suffix}"]


@pytest.mark.parametrize("reads", ["", "cat > /dev/null"])
def test_a_video_that_ffmpeg_fails_on_is_an_error_and_no_file(reads, tmp_path, capsys, monkeypatch):
    ffmpeg = tmp_path / "ffmpeg"
    fails = 'for last; do :; done; echo half > "$last"; echo "No space left" >&2; exit 3'
    ffmpeg.write_text(f"#!/bin/sh\n{reads}\n{fails}\n")
    ffmpeg.chmod(0o755)
    monkeypatch.setattr("imageio_ffmpeg.get_ffmpeg_exe", lambda: str(ffmpeg))
    monkeypatch.setitem(video._SIZES, ".mp4", (160, 96))
    assert main(["solve", "--backend", "cpu", "--video", str(tmp_path / "a.mp4")]) == 1
    assert "status 3, so there is no video: No space left" in capsys.readouterr().err
    assert list(tmp_path.iterdir()) == [ffmpeg]


@pytest.mark.parametrize("frames_a_second", [7, 12, 27, 30])
def test_a_gif_keeps_its_pace(frames_a_second, tmp_path):
    with video._video_file(tmp_path / "a.gif", (8, 8), frames_a_second) as add_frame:
        for shade in range(3 * frames_a_second):
            add_frame(np.full((8, 8, 3), shade, np.uint8))
    with Image.open(tmp_path / "a.gif") as gif:
        assert sum(frame.info["duration"] for frame in ImageSequence.Iterator(gif)) == 3000


def test_filming_reports_the_share_cleared_and_stops_without_encoding(tmp_path, monkeypatch):
    monkeypatch.setitem(video._SIZES, ".gif", (64, 36))
    encodings = count_calls(monkeypatch, Image.Image, "save")
    tasks = set()

    def stop_half_way(task, done, total):
        tasks.add(task)
        if done > total / 2:
            raise KeyboardInterrupt

    game = Game(level="beginner", start="no-guess", seed=2, backend="cpu")
    with progress.watched_by(stop_half_way), pytest.raises(KeyboardInterrupt):
        video.solve_on_video(tmp_path / "a.gif", "flat", game, guess=False)
    assert tasks == {"Filming the solver"}
    assert encodings == []
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize(
    ("words", "complaint"),
    [
        ("solve --video a.avi", "must end in .gif or .mp4"),
        ("solve --video a.gif --games 2", "films one game"),
        ("solve --video nowhere/a.gif", "No such file"),
        ("solve --theme flat", "the look of a --video"),
        ("analyse p.mine --theme flat", "the look of a --png"),
        ("analyse p.mine --png a.jpg", "must end in .png"),
        ("render a.png p.mine --reveal 0,0", "needs a layout"),
    ],
)
def test_what_cannot_be_drawn_is_refused(words, complaint, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "p.mine").write_text(POSITION)
    assert main(words.split()) == 1
    assert complaint in capsys.readouterr().err
    assert [path.name for path in tmp_path.iterdir()] == ["p.mine"]


def test_a_missing_ffmpeg_is_named_with_its_extra(monkeypatch, capsys):
    monkeypatch.setitem(sys.modules, "imageio_ffmpeg", None)
    assert main(["solve", "--video", "a.mp4"]) == 1
    assert 'pip install ".[video]"' in capsys.readouterr().err


@pytest.mark.filterwarnings("default:--time")
def test_a_time_with_no_reveal_warns_and_still_draws(tmp_path, capsys):
    words = ["render", str(tmp_path / "a.png"), "--time", "0.3", "--size", "64x36"]
    assert main([*words, "--backend", "cpu"]) == 0
    assert "gpucomb: --time is the time since the last --reveal" in capsys.readouterr().err
    assert read(tmp_path / "a.png").shape == (36, 64, 3)


def test_analyse_draws_the_percentages_and_the_best_move(tmp_path):
    (tmp_path / "p.mine").write_text(POSITION)
    assert main(["analyse", str(tmp_path / "p.mine"), "--png", str(tmp_path / "a.png")]) == 0
    red, green, _ = read(tmp_path / "a.png").reshape(-1, 3).T.astype(int)
    assert (green > red + 100).sum() > 5000  # the safe cell
    assert (red > green + 100).sum() > 5000  # the sure mine


def test_a_second_picture_makes_no_shaders_and_shows_nothing_of_the_first(monkeypatch):
    game = played()
    picture(game, size=SIZE, theme="flat")
    first = picture(game, size=SIZE)
    other = Game(30, 30, seed=2, backend="cpu")
    other.reveal(5, 5)
    picture(other, size=(99, 77), cells=5, probabilities=True)
    programs = count_calls(monkeypatch, shaders, "program")
    assert (picture(game, size=SIZE) == first).all()
    assert programs == []


@pytest.mark.parametrize("size", [(200, 120), (900, 500)])
def test_values_tint_their_cells(size):
    game = Game(3, 4, 1, backend="cpu")
    values = np.full(game.shape, np.nan)
    plain = picture(game, size=size, theme="flat", values=values)
    assert (plain == picture(game, size=size, theme="flat")).all()
    brightness = []
    for values[1, 3] in (0, 0.04, 0.25, 0.5, 0.75, 1):
        tinted = picture(game, size=size, theme="flat", values=cupy.asarray(values))
        is_changed = (tinted != plain).any(axis=-1)
        assert not is_changed[:, : size[0] // 2].any()
        brightness.append(tinted[is_changed].mean(axis=0) @ (0.2, 0.7, 0.1))
    assert (np.diff(brightness) > 0).all()
    masked = np.ma.masked_array(np.nan_to_num(values, nan=7), np.isnan(values))
    assert (picture(game, size=size, theme="flat", values=masked) == tinted).all()
    for wrong in (values.T, values + 1):
        with pytest.raises(ValueError, match="values must"):
            picture(game, values=wrong)


def test_values_show_on_cells_of_any_size_or_are_refused():
    game = Game(128, 128, backend="cpu")
    dark, bright = (picture(game, size=(320, 180), values=np.full(game.shape, at)) for at in (0, 1))
    assert bright[90, 160].mean() > dark[90, 160].mean() + 100
    with pytest.raises(ValueError, match="400,000 cells in view"):
        picture(Game(700, 700, backend="cpu"), values=np.zeros((700, 700)))


def test_a_notebook_s_picture_is_small():
    solve(game := Game(level="expert", seed=1, start="no-guess", backend="cpu"))
    for shown in (game, played(), Beams(12, 20, seed=1)):
        assert 10_000 < len(shown._repr_png_()) < 100_000
