import numpy as np
import pytest

from gpucomb import Symbol
from gpucomb.storage.records import Result, add_result, all_results
from tests.gui.desktop import Desktop

pytestmark = pytest.mark.needs_display


def test_results_a_retry_a_safe_place_and_statistics(display):
    with Desktop(display, "--start", "no-guess", "--backend", "cpu") as desk:

        def board_size():
            return desk.ask("window.viewport.width(), window.viewport.height()")

        desk.resize(560, 400)
        desk.until("view.camera.size[0] == 560")
        whole = board_size()

        # The overlay does not unrank a game before its mines are laid.
        seed = desk.ask("game.seed")
        desk.do("key", "o", "F2")
        desk.until(f"game.seed != {seed} and 'shows its chance' in status")
        desk.do("key", "o")
        desk.until("'probabilities are hidden' in status")
        desk.click(3, 4)
        desk.until("game.revealed")
        desk.do("key", "p", "h")
        desk.until("'No help while' in status")
        desk.do("key", "p")
        desk.until("not view.paused")
        assert desk.ask("window.session.ranked")

        mine = tuple(np.argwhere(desk.ask("game.mine_mask().tolist()"))[0].tolist())
        desk.click(*mine)
        desk.until("window.results.report")
        desk.do("key", "o")
        desk.until("'before the fatal move' in status and view.overlay.chances")
        desk.do("key", "r")
        desk.until(f"game.symbol{mine} == {Symbol.HIDDEN:d}")
        desk.do("key", "ctrl+y")
        desk.until("window.results.report")
        assert board_size() == whole
        assert desk.ask("window.width(), window.height()") == (560, 400)
        drawn = "window.results.panel.heading.grab().toImage()"
        colours = f"[image.pixelColor(x, y).getRgb() for image in [{drawn}] "
        colours += "for x in range(image.width()) for y in range(image.height())]"
        assert any(red > green + 90 for red, green, *_ in desk.ask(colours))
        assert "was provably safe" in desk.ask("window.results.panel.sentence.text()")
        assert "Unranked: an undo." in desk.ask("window.results.panel.footnote.text()")
        assert desk.ask("view.overlay is not None and QApplication.focusWidget() is None")

        # A click starts the next game, and the board stays where it is.
        desk.until("window.session.now() > window.session._ended_at + 1")
        desk.click(3, 4)
        desk.until("game.status == 'playing'")
        assert not desk.ask("window.results.panel.heading.isVisible()")
        assert board_size() == whole
        assert desk.ask("window.session.ranked")

        desk.do("key", "n")
        desk.until("'provably safe' in status and not window.solver.flights.is_flying")
        assert desk.ask("view.overlay is None and not view.camera.fits")
        assert not desk.ask("window.session.ranked")

        desk.do("key", "bracketleft", "bracketleft", "bracketleft", "F5", "Escape")
        desk.until("'Autoplay has stopped' in status")
        desk.do("key", "F2")
        desk.until("game.status == 'ready'")

        desk.do("key", "F9")
        desk.focus("^Statistics")
        page = "QApplication.activeWindow().layout().itemAt(0).widget()"
        figures = f"[label.text() for label in {page}.figures.values]"
        assert desk.ask(figures)[:2] == ["1", "0.0%"]  # the loss counts once, and was ranked
        desk.do("key", "Escape")


def test_a_win_is_reviewed_from_the_game_and_from_the_best_times_and_giving_up_is_a_loss(
    display, home
):
    home.mkdir()
    (home / "settings.json").write_text('{"width": 760, "height": 330}')
    with Desktop(display, "--level", "beginner", "--backend", "cpu") as desk:
        assert "Beginner, hex grid, start opening" in desk.ask("window.session.status_text")
        desk.click(4, 4)
        desk.until("game.revealed and window.status_bar.cell_label.text() == '(4, 4)'")
        for cell in np.argwhere(~np.array(desk.ask("game.mine_mask().tolist()"))).tolist():
            if desk.ask(f"int(game.symbol(*{cell}))") == Symbol.HIDDEN:
                desk.click(*cell)
                desk.until(f"game.symbol(*{cell}) <= 8")
        desk.until("window.results.report and 'V reviews' in status")
        moves = desk.ask("len(game.moves)")

        desk.do("key", "v")
        desk.focus("review of")
        desk.until(f"'Move 1 of {moves}' in status and game.revealed == 0")
        assert desk.ask("window.timeline.width()") > 450
        desk.do("key", "Right")
        desk.until("window.session.index == 1 and game.revealed")
        desk.do("key", "Left", "space")
        desk.until("'The end' in status and game.status == 'won' and not window.is_playing")
        desk.ask("window.close()")
        desk.until("len(windows) == 1")

        desk.focus("gpucomb: ")
        desk.do("key", "F8")
        desk.focus("^Best times")
        desk.ask("page.setFocus()")
        desk.do("key", "Tab", "Return")
        desk.until(f"len(windows) == 2 and len(window.session.moves) == {moves}")
        desk.ask("window.close()")
        desk.until("len(windows) == 1")

        desk.focus("gpucomb: ")
        desk.ask("window.session.start_similar('level', 'expert')")
        desk.click(4, 4)
        desk.until("game.revealed")
        desk.do("key", "F2")
        desk.until("game.status == 'ready'")
    assert [result.won for result in all_results()] == [True, False]


def test_another_window_s_record_becomes_the_time_to_beat(display, home):
    with Desktop(display, "--level", "beginner", "--backend", "cpu") as desk:
        notes = "str([label.text() for label in window.results.panel.findChildren(QLabel)])"
        desk.do("key", "F2")
        desk.until(f"'No best time' in {notes}")
        add_result(Result("2027-01-02", "beginner", "hex", "opening", True, True, 4321, 9, 9))
        desk.do("key", "F2")
        desk.until(f"'Time to beat: 4.3' in {notes}")
