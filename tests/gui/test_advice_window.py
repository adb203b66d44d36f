"""Hints, flights, the status line and the help page, where they meet on a large board."""

import pytest

from tests.gui.desktop import Desktop

pytestmark = pytest.mark.needs_display


def test_advice_on_a_large_board(display):
    board = "--rows", 110, "--columns", 110, "--mines", "15%", "--start", "no-guess"
    with Desktop(display, *board, "--seed", 1, "--theme", "classic", "--backend", "cpu") as desk:
        desk.resize(560, 400)
        desk.until("view.camera.size[0] == 560")
        desk.click(55, 55)
        desk.until("game.revealed")

        # A hint that is asked for during a flight is shown where the flight would have ended.
        desk.ask("view.camera.centre_on(109, 0, 40)")
        desk.ask("window.solver.fly_to_safe_place(), window.solver.show_hint()")
        assert desk.ask("window.solver.flights.is_flying, view.is_readable") == (False, True)
        hinted = "view.overlay.markers.rows.start in view.camera.cells_in_view()[0]"
        assert desk.ask(hinted)

        # The overlay does not hide the news that a game was kept.
        desk.do("key", "o", "F2")
        desk.until("game.seed == 2 and view.overlay")
        assert "The last game was kept" in desk.ask("status")

        desk.do("key", "F1")
        desk.until("page")
        text = desk.ask("page.toPlainText()")
        assert "sectors of 16 x 16" in text
        assert text.count("Ctrl+L") == 1

        # The cells at the left are hexagons, as the board's are, so their corners are empty.
        figure = "page.document().resource(2, 'figure')"
        assert desk.ask(f"{figure}.pixelColor(2, {figure}.height() - 3).alpha()") == 0
        assert desk.ask(f"{figure}.pixelColor(18, {figure}.height() - 3).alpha()") == 255
        desk.ask("page.window().close()")
