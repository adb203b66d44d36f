import re
import signal
import time

import numpy as np
import psutil
import pytest

from gpucomb import Game, load
from tests.gui.desktop import Desktop
from tests.hardware import PYTHON_WITH_CARD, stand_in_only

pytestmark = pytest.mark.needs_display


@pytest.mark.parametrize("scale", [1, 2])
def test_real_clicks_play_a_game(display, scale):
    twin = Game(seed=3, backend="cpu")
    with Desktop(display, "--seed", 3, "--backend", "cpu", QT_SCALE_FACTOR=str(scale)) as desk:
        assert desk.ask("view.camera.size") == (1280 * scale, 720 * scale)

        def agree():
            desk.until(f"str(game) == {str(twin)!r}")

        for cell in [(0, 0), (7, 0), (0, 20)]:
            desk.click(*cell, 3)
            twin.mark(*cell)
        desk.click(6, 6, 3, "--repeat", 2, "--delay", 30)  # a double click is two marks
        desk.do(
            "keydown", "ctrl", "mousemove", *desk.ask("cell(7, 5)"), "click", 1, "keyup", "ctrl"
        )
        for cell in [(6, 6), (6, 6), (7, 5)]:
            twin.mark(*cell)
        agree()
        desk.settle()
        screen = desk.screenshot()
        for cell in [(0, 0), (7, 0), (0, 20)]:  # the flag is drawn under the pointer
            x, y = desk.ask(f"cell{cell}")
            assert screen[y, x, 0] > 200 > 2 * int(screen[y, x, 2])

        desk.click(3, 4)
        twin.reveal(3, 4)
        agree()
        for cell, button in [((4, 2), 3), ((5, 3), 3), ((4, 3), 2)]:
            desk.click(*cell, button)
            (twin.mark if button == 3 else twin.chord)(*cell)
        agree()
        desk.do("key", "F2")
        desk.until("(game.seed, game.status) == (4, 'ready')")

        desk.click(3, 4)
        desk.until("game.revealed")
        desk.click(*np.argwhere(desk.ask("game.mine_mask().tolist()"))[0])
        desk.until("view.counter == 'FAILURE'")
        time.sleep(1.1)
        desk.click(5, 5)
        desk.until("(game.seed, game.status) == (5, 'playing')")


def test_an_idle_window_uses_no_cpu_and_ctrl_c_closes_it(display):
    with Desktop(display, "--backend", "cpu") as desk:
        desk.click(3, 4)
        desk.until("game.revealed")
        desk.settle()
        desk.until("view.seconds >= 2")
        frames, seconds = desk.ask("len(frames), view.seconds")
        desk.until(f"view.seconds >= {seconds + 2}")
        more, later = desk.ask("len(frames), view.seconds")
        assert 1 <= more - frames <= later - seconds + 1  # the clock's
        desk.do("key", "p")
        desk.until("view.paused and not window.autosave._timer.isActive()")
        time.sleep(1.2)
        process = psutil.Process(desk.process.pid)
        wakes = process.num_ctx_switches().voluntary
        time.sleep(1)
        assert process.num_ctx_switches().voluntary - wakes <= 2
        process.send_signal(signal.SIGINT)
        assert desk.process.wait(30) == 0


@stand_in_only
def test_the_window_plays_on_cuda_through_the_shared_buffer(display):
    with Desktop(display, "--seed", 3, python=PYTHON_WITH_CARD) as desk:
        desk.click(3, 4)
        desk.until("game.revealed")
        desk.resize(500, 800)
        desk.until("view.camera.size[0] == 500")
        desk.click(0, 0, 3)
        desk.until("game.symbols()[0, 0] == 10")
        assert desk.ask("game.backend") == "cuda"
        assert desk.ask("window.viewport._scene._blocks.instances.zero_copy")


def test_flying_over_a_large_board(display):
    with Desktop(display, "--rows", 3000, "--columns", 3000, "--backend", "cpu") as desk:
        desk.do("mousemove", 700, 300, "click", "--repeat", 22, "--delay", 5, 4)
        desk.until("view.detail.value == 'blocks'")
        desk.settle()
        x, z = desk.ask("view.camera.focus.tolist()")
        desk.do("mousedown", 1, "mousemove", 500, 300, "mouseup", 1, "key", "s")
        desk.until(f"view.camera.focus[0] > {x + 9} and view.camera.focus[1] > {z + 4}")
        assert desk.ask("str(game.status)") == "ready"

        desk.do("key", "ctrl+g")
        desk.focus("Go to cell")
        desk.do("type", "2999, 2999")
        desk.do("key", "Return")
        desk.until("view.pick(640, 360).cell == (2999, 2999)")
        desk.click(2998, 2997, 3)
        desk.until("game.symbols(slice(2998, 2999), slice(2997, 2998)) == 10")
        desk.focus("gpucomb: ")
        desk.do("key", "Home")
        desk.until("view.camera.fits")

        desk.do("key", "F3")  # a large game is not given up unasked
        desk.until("window.tasks.busy")
        desk.focus("^gpucomb$")
        desk.do("key", "Escape")
        desk.until("not window.tasks.busy and game.mines_left < game.mines")

        desk.ask("remembered.add(window.session.state)")
        desk.focus("gpucomb: ")
        desk.choose_from_menus("alt+g", "l", "b")
        desk.until("game.rows == 9 and 'was kept' in status")
        assert desk.ask("window.settings['level']") == "beginner"
        assert desk.ask("len(remembered)") == 0


def test_a_long_move_shows_progress_and_esc_takes_it_back(display):
    board = "--rows", 30_000, "--columns", 30_000, "--mines", "10%", "--seed", 1, "--backend", "cpu"
    with Desktop(display, *board) as desk:
        desk.click(15_000, 15_000)
        desk.until("'Opening cells' in window.statusBar().currentMessage()")
        desk.do("key", "Escape")
        desk.until("'Stopped' in window.statusBar().currentMessage()")
        assert desk.ask("str(game.status)") == "ready"
        assert desk.ask("game.revealed") == 0

        desk.click(15_000, 15_000)
        desk.until("window.tasks.busy")
        desk.do("key", "g")  # whose dialog must not hold the move up
        desk.until("'Opening cells' in window.statusBar().currentMessage()")
        desk.do("key", "F2")
        desk.until("game.seed == 2 and not window.tasks.busy")


def test_a_window_that_shrinks_is_drawn_again(display):
    with Desktop(display, "--backend", "cpu") as desk:
        desk.settle()
        desk.resize(800, 600)
        desk.until("view.camera.size[0] == 800")


def test_hints_probabilities_and_autoplay(display):
    with Desktop(display, "--seed", 5, "--start", "no-guess", "--backend", "cpu") as desk:
        desk.click(3, 4)
        desk.until("game.revealed")
        desk.do("key", "h")
        desk.until("'is safe: the' in status")
        desk.settle()
        hinted = re.search(r"\(\d+, \d+\)", desk.ask("status"))[0]
        x, y = desk.ask(f"cell{hinted}")
        red, green, _ = desk.screenshot()[y - 20 : y + 20, x - 15 : x + 15].transpose(2, 0, 1)
        assert ((green > 200) & (red < 150)).mean() > 0.05

        desk.do("key", "o", "mousemove", *desk.ask("cell(7, 20)"))
        desk.until("view.overlay and view.overlay.chances")
        desk.do("mousemove_relative", 1, 1)
        desk.until("'(7, 20) has a' in status")

        before = desk.ask("game.revealed - game.mines_left")
        desk.do("key", "o", "F6")
        desk.until(f"game.revealed - game.mines_left > {before}")
        desk.settle()
        assert desk.ask("str(game.status)") == "playing"
        assert desk.ask("view.show_frontier")
        desk.do("key", "bracketright", "bracketright", "F5")
        desk.until("game.status == 'won' and not view.show_frontier")


def test_keyboard_play_survives_a_kill_and_then_a_close(display, home):
    with Desktop(display, "--backend", "cpu") as desk:
        desk.do("key", "Left", "Up", "Right", "space")
        desk.until("game.revealed")
        revealed, cursor = desk.ask("game.revealed, view.cursor")
        assert desk.ask(f"int(game.symbols()[{cursor}])") == 0
        desk.do("key", "ctrl+z")
        desk.until("game.status == 'ready'")
        desk.do("key", "ctrl+y")
        desk.until(f"game.revealed == {revealed}")
        desk.until("window.autosave._saved_key == window.session.change_key")
        board = desk.ask("str(game)")
        desk.kill()
    with Desktop(display, "--backend", "cpu") as desk:
        assert desk.ask("str(game)") == board
        assert not desk.ask("window.session.ranked")
        assert desk.ask("view.paused")
        desk.do("key", "p")
        desk.until("view.seconds >= 1")
        desk.choose_from_menus("alt+v", "t", "f")
        desk.until("view.theme.blank_zeros")
    with Desktop(display, "--backend", "cpu") as desk:
        assert desk.ask("str(game)") == board
        assert desk.ask("game.elapsed") > 1
        assert desk.ask("view.theme.blank_zeros")


def test_closing_twice_saves_once_and_a_signal_asks_nothing(display, home):
    with Desktop(display, "--backend", "cpu") as desk:
        desk.ask("slow_down_saves()")
        desk.click(3, 4)
        desk.until("game.revealed")
        desk.do("key", "ctrl+w")
        desk.until("saves")
        desk.ask("window.close()")
        desk.until("'Saving' in window.statusBar().currentMessage()")
        assert desk.ask("len(saves)") == 1
        desk.do("key", "Escape")
        desk.until("'not saved' in window.statusBar().currentMessage()")

        desk.ask("may_finish.append(True), call_every_save_huge()")
        desk.do("key", "ctrl+w")
        desk.until("message_box and 'Save this game' in message_box.text()")
        desk.process.send_signal(signal.SIGTERM)
        assert desk.process.wait(30) == 0
    assert len(list(home.glob("autosaves/*.comb"))) == 1


def test_a_hang_up_saves_the_game(display, home):
    with Desktop(display, "--backend", "cpu") as desk:
        desk.ask("slow_down_saves(), may_finish.append(True)")
        desk.click(3, 4)
        desk.until("game.revealed")
        board = desk.ask("str(game)")
        desk.process.send_signal(signal.SIGHUP)
        assert desk.process.wait(30) == 0
    (save,) = home.glob("autosaves/*")
    assert str(load(save, backend="cpu")) == board


def test_a_large_game_is_saved_while_it_is_played(display, home):
    with Desktop(display, "--rows", 1500, "--columns", 1500, "--backend", "cpu") as desk:
        desk.do("key", "Left", "space")
        desk.until("game.revealed and window.autosave._saved_key == window.session.change_key")
        revealed = desk.ask("game.revealed")
        desk.kill()
    (save,) = home.glob("autosaves/*.comb")
    assert load(save, backend="cpu").revealed == revealed


def test_a_slow_save_during_play_shows_its_progress(display, home):
    with Desktop(display, "--backend", "cpu") as desk:
        desk.ask("slow_down_saves(0)")
        desk.click(3, 4)
        desk.until("'Saving' in window.statusBar().currentMessage()")
        desk.ask("may_finish.append(True)")
        desk.until("not window.tasks.busy")
        assert len(list(home.glob("autosaves/*.comb"))) == 1


def test_boards_come_in_and_go_out(display, tmp_path):
    (tmp_path / "<b>bad.txt").write_text("*..\n.<\n...")
    with Desktop(display, "--backend", "cpu", "--seed", 3) as desk:

        def answer(title, text):
            desk.focus(title)
            desk.do("key", "ctrl+a", "type", text)
            desk.do("key", "Return")

        desk.do("key", "ctrl+o")
        desk.until(f"choose_file({str(tmp_path / '<b>bad.txt')!r})")
        desk.until("message_box")
        assert "<b>bad.txt: line 2" in desk.ask("message_box.text()")
        assert desk.ask("message_box.textFormat().name") == "PlainText"
        assert desk.ask("message_box.close()")
        assert desk.ask("game.seed") == 3

        desk.ask("QApplication.clipboard().setText('9x9:7,8,mc0d6254bc6da9d1f40490')")
        desk.focus("gpucomb: ")
        desk.do("key", "ctrl+v")
        desk.until("(game.rows, game.status) == (9, 'playing')")
        for key, name in [("ctrl+s", "a.comb"), ("F12", "a.png")]:
            desk.focus("gpucomb: ")
            desk.do("key", key)
            desk.until(f"choose_file({str(tmp_path / name)!r})")
            desk.until(f"'{name}' in status")
        assert load(tmp_path / "a.comb", backend="cpu").revealed == desk.ask("game.revealed")

        desk.focus("gpucomb: ")
        desk.do("key", "F4")
        answer("^Custom", "1e12")
        desk.until("'TB of memory' in QApplication.activeModalWidget().summary.text()")
        answer("^Custom", "12")
        desk.until("(game.rows, game.columns) == (12, 9)")

        desk.ask("QApplication.clipboard().setText('001##\\n0012#\\n0001#')")
        desk.focus("gpucomb: ")
        desk.do("key", "ctrl+v")
        desk.focus("gpucomb: a position, 3 x 5")
        desk.until("'Press M' in status and '(0, 4) is safe' in status")
        desk.do("key", "m")
        answer("^Mines", "1")
        desk.until("'need at least 2' in status")
        desk.ask("window.session.change(2, 'square')")
        desk.until("window.analysis and window.viewport.isExposed()")
        desk.do("mousemove", *desk.ask("cell(1, 4)"), "mousemove_relative", 1, 1)
        desk.until("'(1, 4) has a 50%' in status")
        desk.ask("window.close()")
        desk.until("len(windows) == 1 and game.rows == 12")

        desk.ask(f"drop(window.viewport, {str(tmp_path / 'a.comb')!r})")
        desk.until("(game.rows, game.status) == (9, 'playing')")
        assert desk.ask("pinch(window.viewport, 0.5)")
        assert not desk.ask("view.camera.fits")
        desk.ask("window.showMinimized()")
        desk.until("view.paused and not window.session.clock_is_running")
