"""Minesweeper's own menus and keys. They only name commands; the window carries those out."""

from collections.abc import Callable
from functools import partial
from typing import Protocol

from PySide6.QtWidgets import QMenu, QWidget

from gpucomb.grid import GRIDS
from gpucomb.gui.actions import add_action, add_choices
from gpucomb.gui.mines.viewport import MinesViewport
from gpucomb.gui.tasks import WindowTasks
from gpucomb.gui.zooming import ARROWS, add_look_menu, add_zoom_entries
from gpucomb.mines.levels import LEVELS
from gpucomb.mines.params import STARTS
from gpucomb.session.mines import ClickAction

_CLICK_KEYS = {
    ClickAction.OPEN: ("Space", "Return", "Enter"),
    ClickAction.MARK: ("F",),
    ClickAction.CHORD: ("C",),
}


class GameCommands(Protocol):
    """What the Game menu asks of its window."""

    tasks: WindowTasks

    def new_game(self) -> None:
        """Start another game of the same kind."""

    def restart(self) -> None:
        """Play the same board again."""

    def current_option(self, option: str) -> str:
        """The game's "level", "grid" or "start"."""

    def choose_option(self, option: str, value: str) -> None:
        """Start a game with another "level", "grid" or "start"."""

    def choose_custom_board(self) -> None:
        """Ask for a board, and start a game on it."""

    def toggle_pause(self) -> None:
        """Pause the game, or go on with it."""

    def open_beams(self) -> None:
        """Open Beams in another window."""


def add_game_entries(menu: QMenu, window: GameCommands) -> None:
    """Add the ways to start a game, the pause and Beams."""
    queued = window.tasks.queued
    choose_custom_board = queued(window.choose_custom_board)
    add_action(menu, "&New game", window.new_game, "F2", "Ctrl+N")
    add_action(menu, "&Same board again", window.restart, "F3", "Ctrl+R")
    for title, option, names in (
        ("&Level", "level", LEVELS),
        ("&Grid", "grid", GRIDS),
        ("S&tart", "start", STARTS),
    ):
        current = partial(window.current_option, option)
        choose = partial(window.choose_option, option)
        other = ("C&ustom...", choose_custom_board) if option == "level" else None
        add_choices(menu.addMenu(title), names, current, choose, other)
    add_action(menu, "&Custom board...", choose_custom_board, "F4", "Ctrl+Shift+N")
    menu.addSeparator()
    add_action(menu, "&Pause", window.toggle_pause, "P", "Pause")
    add_action(menu, "Play B&eams", queued(window.open_beams), "Ctrl+B")


def add_camera_entries(
    menu: QMenu, viewport: MinesViewport, go_to_cell: Callable[[], None]
) -> None:
    """Add zooming and panning to the View menu."""
    add_zoom_entries(menu, viewport)
    add_action(menu, "&Go to cell...", go_to_cell, "Ctrl+G", "G")
    add_look_menu(menu, viewport, shift_pans=True)


def add_cursor_keys(
    window: QWidget, viewport: MinesViewport, click_at_cursor: Callable[[ClickAction], None]
) -> None:
    """Add the keys that move the cursor and play at it. They are in no menu."""
    for arrow, _, down, right in ARROWS:
        add_action(window, arrow, partial(viewport.move_cursor, down, right), arrow)
    for action, keys in _CLICK_KEYS.items():
        shortcut = add_action(window, action.value, partial(click_at_cursor, action), *keys)
        shortcut.setAutoRepeat(False)
