"""The entries of the View menu that both games have."""

from typing import Protocol

from PySide6.QtWidgets import QMenu

from gpucomb.gui.actions import add_action, add_choices, add_switch
from gpucomb.render.themes import THEMES
from gpucomb.storage.settings import Settings


class ViewCommands(Protocol):
    """What the View menu asks of its window."""

    settings: Settings
    theme_name: str

    def choose_theme(self, name: str) -> None:
        """Draw in another theme, from now on."""

    def toggle_setting(self, name: str) -> None:
        """Turn a setting on or off."""

    def toggle_full_screen(self) -> None:
        """Fill the screen, or stop filling it."""


def add_view_entries(menu: QMenu, window: ViewCommands) -> None:
    """Add the themes, reduced motion and full screen."""
    add_choices(menu.addMenu("&Theme"), THEMES, lambda: window.theme_name, window.choose_theme)
    add_setting(menu, window, "&Reduced motion", "reduced_motion")
    add_action(menu, "Full &screen", window.toggle_full_screen, "F11")


def add_setting(menu: QMenu, window: ViewCommands, title: str, name: str) -> None:
    """Add a switch for a setting that is on or off."""
    add_switch(menu, title, lambda: window.settings[name], lambda: window.toggle_setting(name))
