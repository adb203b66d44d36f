import json

import numpy as np
import pytest

from gpucomb import Game
from tests.gui.desktop import Desktop

pytestmark = pytest.mark.needs_display


def test_a_marathon_survives_quick_games_and_is_resumed_where_it_was_left(display, home):
    home.mkdir()
    (home / "settings.json").write_text('{"width": 560, "height": 330}')
    with Desktop(display, "--level", "marathon", "--seed", 1, "--backend", "cpu") as desk:
        desk.click(520, 520)
        desk.until("game.revealed and view.hovered == (520, 520)")
        desk.do("mousemove", 2000, 1200, "key", "d", "h")
        desk.until("view.hovered is None and 'is safe' in status")
        assert desk.ask("view.camera.size") == (560, 330)
        label = "window.status_bar.message_label"
        desk.until(f"{label}.heightForWidth({label}.width()) <= {label}.height()")
        revealed, camera = desk.ask("game.revealed, view.camera.state")

        desk.do("key", "F2")
        desk.until("game.seed == 2 and 'was kept' in status")
        desk.choose_from_menus("alt+g", "l", "b")
        desk.until("window.windowTitle() == 'gpucomb: Beginner, 9 x 9 hex'")
        assert desk.ask("game.start, game.lives") == ("opening", 1)
        desk.do("key", "Up", "f")
        desk.until("game.mines_left == 9")

        desk.choose_from_menus("alt+g", "l", "m")
        desk.focus("^gpucomb$")
        desk.do("key", "Return")
        desk.until("game.seed == 1 and 'Carrying on' in status and view.paused")
        assert desk.ask("game.revealed") == revealed
        assert desk.ask("view.camera.state") == pytest.approx(camera)

        desk.focus("gpucomb: ")
        desk.do("key", "ctrl+l")
        desk.focus("Games in progress")
        dialog = "QApplication.activeModalWidget()"
        assert desk.ask(f"{dialog}.selected.title") == "Beginner, 9 x 9 hex"
        desk.do("key", "Delete")
        desk.focus("^gpucomb$")
        assert len(list(home.glob("autosaves/*.comb"))) == 2
        desk.do("key", "alt+y")
        desk.until(f"len(getattr({dialog}, 'entries', [])) == 1")
        desk.focus("Games in progress")
        desk.do("key", "Return")
        desk.until("not view.paused")
    assert len(list(home.glob("autosaves/*.comb"))) == 1
    assert json.loads((home / "settings.json").read_text())["level"] == "beginner"


def test_choices_are_remembered_and_shared_by_windows_that_fit_the_screen(display, home, tmp_path):
    home.mkdir()
    custom = {"rows": "200", "columns": "200", "mines": "35%", "start": "no-guess", "lives": [2]}
    stored = {"width": 560, "height": 9000, "custom_board": custom, "folder": str(tmp_path)}
    (home / "settings.json").write_text(json.dumps(stored))
    dialog = "QApplication.activeModalWidget()"
    with Desktop(display, "--backend", "cpu") as desk:
        assert desk.ask("window.screen().size().height() - window.height()") >= 40  # a title bar
        desk.resize(560, 400)
        desk.do("key", "F4")
        desk.focus("Custom board")
        assert "cannot have so many" in desk.ask(f"{dialog}.summary.text()")
        assert desk.ask(f"{dialog}.options") is None
        desk.do("key", "Tab", "Tab", "type", "9%")
        desk.do("key", "Return")
        desk.until("game.rows == 200 and window.settings['custom_board']['mines'] == '9%'")

        desk.focus("gpucomb: ")
        desk.do("key", "ctrl+s")
        desk.focus("Save")
        desk.do("key", "Return")
        desk.until("'Wrote' in status")
        assert (tmp_path / "custom-200x200-hex.comb").exists()

        desk.focus("gpucomb: ")
        desk.do("key", "ctrl+b")
        desk.until("len(windows) == 2")
        desk.ask("window.choose_theme('flat')")
        desk.until("all(each.view.theme.blank_zeros for each in windows)")


def test_clearing_a_sector_scores_and_ripples_but_another_view_of_it_does_not(display, tmp_path):
    mines = np.zeros((112, 112), bool)
    mines[16, :18] = mines[:17, 17] = True  # a wall around the first sector
    game = Game.from_mines(mines, grid="square", backend="cpu")
    game.save(tmp_path / "walled.comb")
    score = "window.status_bar.score_label.text()"
    with Desktop(display, tmp_path / "walled.comb", "--backend", "cpu") as desk:
        assert desk.ask(score) == "Clean sectors: 0 of 49. Cleared: 0.00%."
        desk.ask("setattr(view.ripples, 'add', lambda point, _: saves.append(point.tolist()))")
        desk.ask("window.play(lambda: game.reveal(3, 3))")
        desk.until(f"{score} == 'Clean sectors: 1 of 49. Cleared: 2.17%.'")
        assert desk.ask("saves == [list(view.camera.shape.centre(8, 8))]")
        assert desk.ask("window.status_bar.score_label.isVisible()")

        desk.ask("window.choose_theme('classic')")
        desk.until("view.theme.is_smooth")
        assert desk.ask("view.is_idle(0)")
        desk.do("key", "ctrl+z")
        desk.until(f"{score}.startswith('Clean sectors: 0 of')")
