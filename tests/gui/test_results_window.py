import numpy as np
import pytest

from gpucomb import Symbol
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
        desk.until("window.results.panel.isVisible()")
        desk.do("key", "r")
        desk.until(f"game.symbol{mine} == {Symbol.HIDDEN:d}")
        desk.until(f"window.viewport.height() == {whole[1]}")

        # The panel waits for a button that is down as the game ends.
        desk.do("mousemove", *desk.ask("at(3, 3)"), "mousedown", 1, "key", "ctrl+y")
        desk.until("window.results.report")
        assert not desk.ask("window.results.panel.isVisible()")
        assert board_size() == whole
        desk.do("mouseup", 1)
        desk.until(f"window.viewport.height() < {whole[1]}")
        assert desk.ask("window.width(), window.height()") == (560, 400)
        assert "was provably safe" in desk.ask("window.results.panel.sentence.text()")
        assert "Unranked: an undo." in desk.ask("window.results.panel.footnote.text()")
        assert desk.ask("view.overlay is not None and QApplication.focusWidget() is None")

        # A click starts the next game, and the board stays where it is.
        beside_panel = board_size()
        desk.until(f"view.camera.size == {beside_panel}")
        desk.until("window.session.now() > window.session._ended_at + 1")
        desk.click(3, 4)
        desk.until("game.status == 'playing'")
        assert not desk.ask("window.results.panel.heading.isVisible()")
        assert board_size() == beside_panel

        desk.do("key", "n")
        desk.until("'provably safe' in status and not window.solver.flights.is_flying")
        assert desk.ask("view.overlay is None and not view.camera.fits")
        assert not desk.ask("window.session.ranked")

        desk.do("key", "bracketleft", "bracketleft", "bracketleft", "F5", "Escape")
        desk.until("'Autoplay has stopped' in status")
        desk.do("key", "F2")
        desk.until("not window.results.panel.isVisible()")

        desk.do("key", "F9")
        desk.focus("^Statistics")
        page = "QApplication.activeWindow().layout().itemAt(0).widget()"
        figures = f"[label.text() for label in {page}.figures.values]"
        assert desk.ask(figures)[:2] == ["1", "0.0%"]  # the loss counts once, and was ranked
        desk.do("key", "Escape")
