"""Menu entries."""

from collections.abc import Callable, Iterable
from functools import partial

from PySide6.QtGui import QAction, QActionGroup, QKeySequence
from PySide6.QtWidgets import QMenu, QWidget


def add_action(
    menu: QWidget, name: str, act: Callable[[], object], *keys: str, checkable: bool = False
) -> QAction:
    action = menu.addAction(name)
    action.setShortcuts([QKeySequence(key) for key in keys])
    action.setCheckable(checkable)
    action.triggered.connect(lambda: act())
    return action


def add_choices(
    menu: QMenu, names: Iterable[str], choose: Callable[[str], object]
) -> dict[str, QAction]:
    """Entries of which one at most is ticked."""
    group = QActionGroup(menu)
    group.setExclusionPolicy(QActionGroup.ExclusionPolicy.ExclusiveOptional)
    return {
        name: group.addAction(
            add_action(menu, f"&{name.capitalize()}", partial(choose, name), checkable=True)
        )
        for name in names
    }
