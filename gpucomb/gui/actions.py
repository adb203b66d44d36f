"""Adding entries and shortcuts to menus."""

from collections.abc import Callable, Iterable
from functools import partial

from PySide6.QtGui import QAction, QActionGroup, QKeySequence
from PySide6.QtWidgets import QMenu, QWidget


def add_action(widget: QWidget, title: str, act: Callable[[], object], *keys: str) -> QAction:
    """Add an entry to a menu, and return it. Added to a window, it is only its shortcuts."""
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
    menu: QMenu,
    names: Iterable[str],
    current: Callable[[], str],
    choose: Callable[[str], object],
    other: tuple[str, Callable[[], object]] | None = None,
) -> None:
    """Add an entry for each name. The one that `current` gives is ticked.

    `other` is the title and the command of a last entry, which is ticked when none of those is.
    """
    group = QActionGroup(menu)
    group.setExclusionPolicy(QActionGroup.ExclusionPolicy.ExclusiveOptional)
    actions: dict[str | None, QAction] = {}
    for name in names:
        actions[name] = add_action(menu, f"&{name.capitalize()}", partial(choose, name))
    if other:
        actions[None] = add_action(menu, *other)
    for action in actions.values():
        action.setCheckable(True)
        group.addAction(action)

    def show_current() -> None:
        ticked = current() if current() in actions else None
        for name, action in actions.items():
            action.setChecked(name == ticked)

    menu.aboutToShow.connect(show_current)
