"""The dialogs that both games use. Whatever may come from a file is shown as plain text."""

from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QDialog,
    QDialogButtonBox,
    QFileDialog,
    QMessageBox,
    QTextBrowser,
    QVBoxLayout,
    QWidget,
)

from gpucomb import progress

Button = QMessageBox.StandardButton


class Control(NamedTuple):
    """A line of the help page."""

    purpose: str
    mouse: str
    keyboard: str


UNDO_CONTROL = Control("Undo; redo", "", "Ctrl+Z; Ctrl+Y")
_SHARED_CONTROLS = (
    Control("Open; paste; save", "Drop a file or a text", "Ctrl+O; Ctrl+V; Ctrl+S"),
    Control("Full screen; screenshot", "", "F11; F12"),
    Control("Stop long work", "", "Esc"),
    Control("Close the window; quit", "", "Ctrl+W; Ctrl+Q"),
)


def warn(parent: QWidget, text: str) -> None:
    """Show a warning, and return without waiting for it to be dismissed."""
    box = _message_box(parent, QMessageBox.Icon.Warning, text)
    box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    box.open()


def confirm(parent: QWidget, question: str) -> bool:
    """Ask a question, and tell whether the answer was yes."""
    return ask(parent, question, Button.Yes | Button.No) == Button.Yes


def ask(parent: QWidget, question: str, buttons: Button) -> int:
    """Ask a question, and return the button that answered it."""
    box = _message_box(parent, QMessageBox.Icon.Question, question)
    box.setStandardButtons(buttons)
    with progress.watched_by(None):  # the frames that are drawn meanwhile are no part of a task
        return box.exec()


def ask_to_open(parent: QWidget, file_filter: str) -> Path | None:
    """Ask for a file to open."""
    name, _ = QFileDialog.getOpenFileName(parent, "Open", "", f"{file_filter};;All files (*)")
    return Path(name) if name else None


def ask_to_save(parent: QWidget, title: str, suffixes: dict[str, str]) -> Path | None:
    """Ask for a file to write. `suffixes` maps each filter to the suffix that it adds."""
    dialog = QFileDialog(parent, title, "", ";;".join(suffixes))
    dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
    dialog.setDefaultSuffix(next(iter(suffixes.values())))
    dialog.filterSelected.connect(lambda chosen: dialog.setDefaultSuffix(suffixes[chosen]))
    return Path(dialog.selectedFiles()[0]) if dialog.exec() else None


def show_help(parent: QWidget, rules: str, controls: Iterable[Control]) -> None:
    """Show a game's rules and its own controls, and then those that every window has."""
    heading = Control("<b>To</b>", "<b>Mouse</b>", "<b>Keyboard</b>")
    rows = "".join(
        f"<tr><td>{control.purpose}<td>{control.mouse}<td>{control.keyboard}"
        for control in (heading, *controls, *_SHARED_CONTROLS)
    )
    page = QTextBrowser()
    page.document().setDefaultStyleSheet("td { padding-right: 18px; }")
    page.setHtml(f"<p>{rules}</p><table cellpadding=3>{rows}</table>")
    show_widgets(parent, "Controls", page)


def show_widgets(parent: QWidget, title: str, *widgets: QWidget) -> None:
    """Show widgets one above another, with a Close button, and return at once."""
    dialog = QDialog(parent)
    buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Close)
    buttons.rejected.connect(dialog.reject)
    layout = QVBoxLayout(dialog)
    for widget in (*widgets, buttons):
        layout.addWidget(widget)
    dialog.setWindowTitle(title)
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    dialog.resize(760, 560)
    dialog.open()


def _message_box(parent: QWidget, icon: QMessageBox.Icon, text: str) -> QMessageBox:
    box = QMessageBox(icon, "gpucomb", text, parent=parent)
    box.setTextFormat(Qt.TextFormat.PlainText)
    return box
