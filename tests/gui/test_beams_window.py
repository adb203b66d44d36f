import numpy as np
import pytest
from PIL import Image

from gpucomb import Beams
from tests.gui.desktop import Desktop
from tests.hardware import PYTHON_WITH_CARD

pytestmark = pytest.mark.needs_display


def test_beams_is_dragged_turned_resumed_zoomed_and_solved(display):
    def drag(desk, *cells, button=1):
        points = (f"view.camera.to_world({c * 7 + 10.5}, 0.5, {r * 7 + 10.5})" for r, c in cells)
        pixels = [desk.ask(f"at(*view.camera.pixel_of({point}))") for point in points]
        desk.do("mousemove", *pixels[0], "mousedown", button)
        for pixel in pixels[1:]:
            desk.do("mousemove", *pixel)
        desk.do("mouseup", button)

    with Desktop(display, "beams", "https://puzz.link/p?walllogic/4/2/3l3") as desk:
        drag(desk, (0, 0), (0, 1), (1, 3), (0, 2))
        desk.until("game.length(0, 0, 'right') == 2")
        desk.resize(500, 800)
        desk.until("game.clues.shape == (4, 2) and game.length(0, 0, 'down') == 2")
    with Desktop(display, "beams") as desk:
        desk.until("game.clues.shape == (4, 2) and game.length(0, 0, 'down') == 2")
        desk.settle()
        drag(desk, (3, 1), (1, 1))
        desk.do("key", "Up", "Left", "shift+Right")
        desk.until("game.length(0, 0, 'right') == 1")
        desk.do("key", "h")
        desk.until("'left beam of the emitter at (3, 1) must' in status")

        desk.do("click", 4)
        desk.until("not view.camera.fits")
        for button, cell in ((1, (3, 0)), (3, (2, 1))):  # an empty cell, and a beam
            focus = desk.ask("view.camera.focus.tolist()")
            drag(desk, cell, (cell[0] - 1, cell[1]), button=button)
            desk.until(f"view.camera.focus[1] > {focus[1] + 3}")
        assert desk.ask("game.length(3, 1, 'up')") == 2

        desk.until("window.session.read_clock() > 0.5")  # a fast machine gets here sooner
        drag(desk, (3, 1), (3, 0))
        desk.until("game.solved and view.camera.fits and 'Solved in' in status")
        assert desk.ask("window.session.read_clock() > 0.5 and not window.session.clock_is_running")
        desk.do("key", "ctrl+z")
        desk.until("not game.solved")
        desk.do("key", "F2")
        desk.until("game.url != 'https://puzz.link/p?walllogic/2/4/3l3'")


def test_a_beams_file_takes_the_theme_and_backend_and_has_help_and_screenshots(display, tmp_path):
    Beams(4, 7, seed=1).save(tmp_path / "a.comb")
    options = tmp_path / "a.comb", "--theme", "flat", "--backend", "cpu"
    with Desktop(display, *options, python=PYTHON_WITH_CARD) as desk:
        assert desk.ask("view.theme.blank_zeros")
        assert desk.ask("window.shared.backend.name") == "cpu"
        desk.choose_from_menus("alt+v", "t", "n")
        desk.until("not view.theme.blank_zeros")

        desk.do("key", "F12")
        desk.until(f"choose_file({str(tmp_path / 'a.png')!r})")
        desk.until("'a.png' in status")
        with Image.open(tmp_path / "a.png") as image:
            assert np.asarray(image).max() > 200

        desk.focus("gpucomb: ")
        desk.do("key", "F11")
        desk.until("window.isFullScreen()")
        desk.do("key", "F1")
        desk.until("page and 'emitter' in page.toPlainText()")


def test_stopping_the_first_puzzle_opens_no_window_and_closing_one_frees_its_board(display, home):
    home.mkdir()
    (home / "settings.json").write_text('{"width": 1280, "height": 320}')
    with Desktop(display, "--rows", 2000, "--columns", 2000, "--backend", "cpu") as desk:
        desk.ask("set_default_difficulty(60)")
        desk.do("key", "ctrl+b")
        desk.until("'(Esc stops)' in window.statusBar().currentMessage()")
        desk.do("key", "Escape")
        desk.until("'Stopped' in window.statusBar().currentMessage()")
        assert desk.ask("len(windows)") == 1

        desk.ask("set_default_difficulty(5)")
        desk.ask("remembered.add(window.session.state)")
        desk.do("key", "ctrl+b")
        desk.until("len(windows) == 2 and game.clues.shape == (5, 20)")
        desk.ask("windows[0].close()")
        desk.until("len(windows) == 1 and not remembered")
