"""The camera's keys, the theme, and the other settings."""

from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt

from gpucomb.gui import dialogs
from gpucomb.gui.actions import add_action, add_choices
from gpucomb.render.themes import THEMES

if TYPE_CHECKING:
    from gpucomb.gui.mines.window import MinesWindow

_ZOOM_STEP, _PAN_STEP = 1.5, 0.15
_LOOKS = {"Left": ("A", -1, 0), "Right": ("D", 1, 0), "Up": ("W", 0, -1), "Down": ("S", 0, 1)}
_SWITCHES = {"unsure_marks": "&Unsure marks", "reduced_motion": "&Reduced motion"}


def add_view_menu(window: "MinesWindow") -> None:
    menu, stage = window.menuBar().addMenu("&View"), window.stage

    def fit() -> None:
        stage.view.camera.fit()
        stage.update()

    def go_to_cell() -> None:
        if cell := dialogs.ask_for_cell(window, stage.view.camera.shape):
            stage.view.cursor = cell
            stage.go_to(cell)

    def choose_theme(name: str) -> None:
        window.settings.change(theme=name)
        window.tasks.add(partial(window.set_theme, THEMES[name]))

    def switch(name: str) -> None:
        window.settings.change(**{name: not window.settings[name]})
        window.apply_settings()

    def toggle_full_screen() -> None:
        window.setWindowState(window.windowState() ^ Qt.WindowState.WindowFullScreen)

    add_action(menu, "Zoom &in", lambda: stage.zoom(_ZOOM_STEP), "+", "=", "Ctrl++", "Ctrl+=")
    add_action(menu, "Zoom &out", lambda: stage.zoom(1 / _ZOOM_STEP), "-", "Ctrl+-")
    add_action(menu, "&Fit the board", fit, "Home", "0", "Ctrl+0")
    add_action(menu, "&Go to cell...", window.later(go_to_cell), "Ctrl+G", "G")
    looks = menu.addMenu("&Look")
    for name, (key, right, down) in _LOOKS.items():
        add_action(
            looks,
            name,
            partial(stage.pan, right * _PAN_STEP, down * _PAN_STEP),
            key,
            f"Shift+{name}",
        )
    menu.addSeparator()
    for name, action in add_choices(menu.addMenu("&Theme"), THEMES, choose_theme).items():
        action.setChecked(THEMES[name] is stage.view.theme)
    for name, title in _SWITCHES.items():
        add_action(menu, title, partial(switch, name), checkable=True).setChecked(
            window.settings[name]
        )
    add_action(menu, "Full &screen", toggle_full_screen, "F11")
