"""Adding entries and shortcuts to menus."""

from collections.abc import Callable, Iterable
from functools import partial

from PySide6.QtGui import QAction, QActionGroup, QKeySequence
from PySide6.QtWidgets import QMenu, QWidget


def add_action(widget: QWidget, title: str, act: Callable[[], object], *keys: str) -> QAction:
    """Add an entry to a menu or, to a window, only its shortcuts."""
    action = widget.addAction(title)
    action.setShortcuts([QKeySequence(key) for key in keys])
    action.triggered.connect(lambda: act())
    return action


def add_switch(
    menu: QMenu, title: str, is_on: Callable[[], bool], toggle: Callable[[], object], *keys: str
) -> None:
    """Add an entry with a tick. The menu keeps no state: it asks `is_on` each time it opens."""
    action = add_action(menu, title, toggle, *keys)
    action.setCheckable(True)
    menu.aboutToShow.connect(lambda: action.setChecked(is_on()))


def add_choices(
    menu: QMenu, names: Iterable[str], current: Callable[[], str], choose: Callable[[str], object]
) -> None:
    """Add an entry for each name. The one that `current` gives, if any, is ticked."""
    group = QActionGroup(menu)
    group.setExclusionPolicy(QActionGroup.ExclusionPolicy.ExclusiveOptional)
    actions = {}
    for name in names:
        actions[name] = add_action(menu, f"&{name.capitalize()}", partial(choose, name))
        actions[name].setCheckable(True)
        group.addAction(actions[name])

    def show_current() -> None:
        for name, action in actions.items():
            action.setChecked(name == current())

    menu.aboutToShow.connect(show_current)
