"""The dialogs that both games use. Whatever may come from a file is shown as plain text."""

from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from PySide6.QtCore import QMargins, QSize, Qt, QUrl
from PySide6.QtGui import QImage, QTextDocument
from PySide6.QtWidgets import (
    QDialog,
    QDialogButtonBox,
    QFileDialog,
    QMessageBox,
    QTextBrowser,
    QVBoxLayout,
    QWidget,
)

from gpucomb.system import progress

Button = QMessageBox.StandardButton

# Room for a title bar and a frame, whose sizes are not known until a window is on the screen.
_FRAME = QMargins(8, 48, 8, 8)


class Control(NamedTuple):
    """A line of the help page."""

    purpose: str
    mouse: str
    keyboard: str


class Figure(NamedTuple):
    """A picture on the help page, and the words beside it."""

    image: QImage
    caption: str


UNDO_CONTROL = Control("Undo; redo", "", "Ctrl+Z; Ctrl+Y")
_SHARED_CONTROLS = (
    Control("Open; paste; save", "Drop a file or a text", "Ctrl+O; Ctrl+V; Ctrl+S"),
    Control("Games in progress", "", "Ctrl+L"),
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
    """Ask a question, and return whether the answer was yes. A stray Enter or Space means no."""
    return ask(parent, question, Button.Yes | Button.No, Button.No) == Button.Yes


def ask(parent: QWidget, question: str, buttons: Button, default: Button = Button.NoButton) -> int:
    """Ask a question, and return the button that answered it."""
    box = _message_box(parent, QMessageBox.Icon.Question, question)
    box.setStandardButtons(buttons)
    box.setDefaultButton(default)
    with progress.watched_by(None):  # the frames that are drawn meanwhile are no part of a task
        return box.exec()


def choose(parent: QWidget, question: str, *answers: str) -> str | None:
    """Ask a question with a button for each answer. Return the answer, or None if cancelled.

    Enter gives the first answer.
    """
    box = _message_box(parent, QMessageBox.Icon.Question, question)
    buttons = [box.addButton(answer, QMessageBox.ButtonRole.AcceptRole) for answer in answers]
    box.addButton(Button.Cancel)
    box.setDefaultButton(buttons[0])
    with progress.watched_by(None):
        box.exec()
    clicked = box.clickedButton()
    box.deleteLater()
    return clicked.text() if clicked in buttons else None


def ask_to_open(parent: QWidget, file_filter: str, folder: str) -> Path | None:
    """Ask for a file to open. Return its path, or None if cancelled."""
    name, _ = QFileDialog.getOpenFileName(parent, "Open", folder, f"{file_filter};;All files (*)")
    return Path(name) if name else None


def ask_to_save(
    parent: QWidget, title: str, suffixes: dict[str, str], folder: str, name: str
) -> Path | None:
    """Ask for a file to write. Return its path, or None if cancelled.

    `suffixes` maps each filter to the suffix that it adds. `name` is suggested, and has no suffix.
    """
    dialog = QFileDialog(parent, title, folder, ";;".join(suffixes))
    dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
    dialog.selectFile(name)
    dialog.setDefaultSuffix(next(iter(suffixes.values())))
    dialog.filterSelected.connect(lambda chosen: dialog.setDefaultSuffix(suffixes[chosen]))
    return Path(dialog.selectedFiles()[0]) if dialog.exec() else None


def show_help(
    parent: QWidget, rules: str, controls: Iterable[Control], figure: Figure | None = None
) -> None:
    """Show a game's rules and its own controls, and then those that every window has."""
    heading = Control("<b>To</b>", "<b>Mouse</b>", "<b>Keyboard</b>")
    rows = "".join(
        f"<tr><td>{control.purpose}<td>{control.mouse}<td>{control.keyboard}"
        for control in (heading, *controls, *_SHARED_CONTROLS)
    )
    page = QTextBrowser()
    page.document().setDefaultStyleSheet("td { padding-right: 18px; }")
    illustration = ""
    if figure:
        page.document().addResource(
            QTextDocument.ResourceType.ImageResource, QUrl("figure"), figure.image
        )
        illustration = f"<table><tr><td><img src=figure><td valign=middle>{figure.caption}</table>"
    page.setHtml(f"<p>{rules}</p>{illustration}<table cellpadding=3>{rows}</table>")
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
    resize_within_screen(dialog, 760, 640)
    dialog.open()


def resize_within_screen(window: QWidget, width: int, height: int) -> None:
    """Give a window a size, or as much of it as fits on the screen with its title bar and frame."""
    screen = window.screen().availableGeometry()
    wanted = QSize(width, height)
    size = wanted.boundedTo(screen.marginsRemoved(_FRAME).size())
    window.resize(size)
    if size != wanted:  # it fits in only one place, which a window manager may not choose
        spare = screen.size() - size.grownBy(_FRAME)
        window.move(screen.left() + spare.width() // 2, screen.top() + spare.height() // 2)


def _message_box(parent: QWidget, icon: QMessageBox.Icon, text: str) -> QMessageBox:
    box = QMessageBox(icon, "gpucomb", text, parent=parent)
    box.setTextFormat(Qt.TextFormat.PlainText)
    return box
