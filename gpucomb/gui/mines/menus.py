"""Minesweeper's own menus and keys. They only name commands; the window carries those out."""

from collections.abc import Callable
from functools import partial
from typing import Protocol

from PySide6.QtWidgets import QMenu, QWidget

from gpucomb.grid import GRIDS
from gpucomb.gui.actions import add_action, add_choices
from gpucomb.gui.mines.viewport import MinesViewport
from gpucomb.gui.tasks import WindowTasks
from gpucomb.mines.levels import LEVELS
from gpucomb.mines.params import STARTS
from gpucomb.session.mines import ClickAction

_ZOOM_STEP = 1.5
_PAN_STEP = 0.15  # of the viewport's height
# Each arrow key, the letter that pans the same way, and its step down and to the right.
_ARROWS = (("Left", "A", 0, -1), ("Right", "D", 0, 1), ("Up", "W", -1, 0), ("Down", "S", 1, 0))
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
    add_action(menu, "Zoom &in", partial(viewport.zoom, _ZOOM_STEP), "+", "=", "Ctrl++", "Ctrl+=")
    add_action(menu, "Zoom &out", partial(viewport.zoom, 1 / _ZOOM_STEP), "-", "Ctrl+-")
    add_action(menu, "&Fit the board", viewport.fit, "Home", "0", "Ctrl+0")
    add_action(menu, "&Go to cell...", go_to_cell, "Ctrl+G", "G")
    look_menu = menu.addMenu("&Look")
    for arrow, letter, down, right in _ARROWS:
        pan = partial(viewport.pan, right * _PAN_STEP, down * _PAN_STEP)
        add_action(look_menu, arrow, pan, letter, f"Shift+{arrow}")


def add_cursor_keys(
    window: QWidget, viewport: MinesViewport, click_at_cursor: Callable[[ClickAction], None]
) -> None:
    """Add the keys that move the cursor and play at it. They are in no menu."""
    for arrow, _, down, right in _ARROWS:
        add_action(window, arrow, partial(viewport.move_cursor, down, right), arrow)
    for action, keys in _CLICK_KEYS.items():
        shortcut = add_action(window, action.value, partial(click_at_cursor, action), *keys)
        shortcut.setAutoRepeat(False)
