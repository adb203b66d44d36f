"""The File menu, for both games."""

from collections.abc import Callable
from typing import Protocol

from PySide6.QtWidgets import QApplication, QMenuBar

from gpucomb.gui.actions import add_action
from gpucomb.gui.tasks import WindowTasks


class FileCommands(Protocol):
    """What the File menu asks of its window."""

    tasks: WindowTasks

    def open_file(self) -> None:
        """Ask for a file, and open it."""

    def show_saved_games(self) -> None:
        """List the games in progress, and resume the one that is chosen."""

    def paste(self) -> None:
        """Open what the clipboard holds."""

    def save_file(self) -> None:
        """Ask for a file, and save the game in it."""

    def save_screenshot(self) -> None:
        """Ask for a file, and save a picture in it."""

    def close(self) -> bool:
        """Save the game for later, and close the window."""


def add_file_menu(
    bar: QMenuBar, window: FileCommands, export: tuple[str, Callable[[], object], str]
) -> None:
    """Add the menu. `export` is the title, the command and the key of the game's export entry."""
    queued = window.tasks.queued
    export_title, export_command, export_key = export
    menu = bar.addMenu("&File")
    add_action(menu, "&Games in progress...", queued(window.show_saved_games), "Ctrl+L")
    add_action(menu, "&Open...", queued(window.open_file), "Ctrl+O")
    add_action(menu, "&Paste a board", window.paste, "Ctrl+V")
    add_action(menu, "&Save...", queued(window.save_file), "Ctrl+S")
    add_action(menu, export_title, queued(export_command), export_key)
    add_action(menu, "Screens&hot...", queued(window.save_screenshot), "F12")
    menu.addSeparator()
    add_action(menu, "C&lose", window.close, "Ctrl+W")
    add_action(menu, "&Quit", _close_every_window, "Ctrl+Q")


def _close_every_window() -> None:
    # Not closeAllWindows, which stops at the first window that wants to save before it closes.
    for window in QApplication.topLevelWidgets():
        if window.isVisible():
            window.close()
