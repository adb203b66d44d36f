"""The bridge's examples, each in a real window."""

import sys

import pytest

from tests.hardware import PYTHON_WITH_CARD, run

# Runs the example for three frames, and prints whether the last is lit, and whether it has moved.
WATCH_FLOCK = """
import runpy
from vispy import app, gloo

def watch():
    canvas = gloo.get_current_canvas()
    frames = []
    closer = app.Timer(0, lambda _: canvas.close(), iterations=1)

    def look(_):
        frames.append(gloo.read_pixels(alpha=False))
        if len(frames) == 3:
            is_lit = (frames[2].max(axis=2) > 0).mean() > 0.1
            has_moved = (frames[2] != frames[1]).any()
            print(is_lit, has_moved)
            closer.start()

    canvas.events.draw.connect(look, position="last")
    run()

run = app.run
app.run = watch
runpy.run_path("examples/flock.py", run_name="__main__")
"""


@pytest.mark.needs_display
def test_the_flock_draws_and_moves(display, tmp_path):
    (tmp_path / "watch.py").write_text(WATCH_FLOCK)
    done = run(*PYTHON_WITH_CARD, tmp_path / "watch.py", DISPLAY=display)
    assert done.returncode == 0, done.stderr
    assert done.stdout == "True True\n", done.stderr


# Runs the example until it has drawn two pictures of waves, and closes its window as a user would.
WATCH_WAVES = """
import runpy, sys
from vispy import app, gloo

def watch():
    canvas = gloo.get_current_canvas()
    example = sys._getframe(1).f_globals
    frames = set()
    closer = app.Timer(0, lambda _: canvas.native.close(), iterations=1)

    def look(_):
        if example["image"].size != (1, 1):
            frames.add(gloo.read_pixels(alpha=False).tobytes())
        if len(frames) == 2 and not closer.running:
            closer.start()

    canvas.events.draw.connect(look, position="last")
    run()
    uploader = vars(canvas).get("_interop_uploader")
    print(example["xp"].__name__, len(frames) >= 2, uploader and uploader.is_ready)

run = app.run
app.run = watch
runpy.run_path("examples/waves.py", run_name="__main__")
"""


@pytest.mark.needs_display
@pytest.mark.parametrize("library", ["cupy", "numpy"])
def test_the_waves_move_and_release_their_buffer_with_the_window(display, library):
    if library == "cupy":
        done = run(*PYTHON_WITH_CARD, "-c", WATCH_WAVES, DISPLAY=display)
    else:
        without_cupy = "import sys; sys.modules['cupy'] = None"
        done = run(sys.executable, "-c", without_cupy + WATCH_WAVES, DISPLAY=display)
    expected = "cupy True False\n" if library == "cupy" else "numpy True None\n"
    assert (done.returncode, done.stdout) == (0, expected), done.stderr


@pytest.mark.needs_display
def test_the_particles_move(display):
    script = "import sys; sys.argv[1:] = ['500']" + WATCH_WAVES.replace("waves", "particles")
    script = script.replace('example["image"].size != (1, 1)', 'len(example["markers"]._data) > 1')
    done = run(*PYTHON_WITH_CARD, "-c", script, DISPLAY=display)
    assert (done.returncode, done.stdout) == (0, "cupy True False\n"), done.stderr
