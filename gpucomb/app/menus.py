"""Menu entries."""

from collections.abc import Callable

from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QMenu


def add_action(
    menu: QMenu, name: str, act: Callable[[], object], *keys: str, checkable: bool = False
) -> QAction:
    action = menu.addAction(name)
    action.setShortcuts([QKeySequence(key) for key in keys])
    action.setCheckable(checkable)
    action.triggered.connect(lambda: act())
    return action
