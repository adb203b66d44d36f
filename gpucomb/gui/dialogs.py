"""The window's dialogs. Whatever may come from a file is shown as plain text."""

import re
from collections.abc import Iterable
from pathlib import Path

from PySide6.QtCore import QMimeData, Qt
from PySide6.QtWidgets import (
    QComboBox,
    QDialog,
    QDialogButtonBox,
    QFileDialog,
    QInputDialog,
    QMessageBox,
    QTextBrowser,
    QVBoxLayout,
    QWidget,
)

from gpucomb import progress, validate
from gpucomb.grid import Cell, Shape
from gpucomb.storage.best_times import Kind, best_times

_YES, _NO = QMessageBox.StandardButton.Yes, QMessageBox.StandardButton.No
_CONTROLS = (
    ("Reveal, or chord on a number", "Left button", "Space or Enter"),
    ("Mark", "Right button, Ctrl-click or Alt-click", "F"),
    ("Chord", "Middle button, or left and right", "C"),
    ("Move the cursor", "", "Arrow keys"),
    ("Zoom", "Wheel or pinch", "+ and -"),
    ("Pan", "Drag, or click the minimap", "W, A, S and D"),
    ("Fit the board; go to a cell", "", "Home; G"),
    ("New game; the same board", "Click a cell after the end", "F2; F3"),
    ("Undo; redo", "", "Ctrl+Z; Ctrl+Y"),
    ("Pause", "Minimise", "P"),
    ("Hint; probabilities", "", "H; O"),
    ("Autoplay; step; speed", "", "F5; F6; [ and ]"),
    ("Stop a long move", "", "Esc"),
)


def tell(parent: QWidget, text: str) -> None:
    """It does not wait for an answer."""
    box = _box(parent, QMessageBox.Icon.Warning, text)
    box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    box.open()


def agrees(parent: QWidget, question: str) -> bool:
    return ask(parent, question, _YES | _NO) == _YES


def ask(parent: QWidget, question: str, buttons: QMessageBox.StandardButton) -> int:
    box = _box(parent, QMessageBox.Icon.Question, question)
    box.setStandardButtons(buttons)
    with progress.watched_by(None):
        return box.exec()


def ask_for_cell(parent: QWidget, shape: Shape) -> Cell | None:
    text, asking = "", f"Row (0 to {shape.rows - 1}), column (0 to {shape.columns - 1})"
    prompt = asking
    while True:
        text, accepted = QInputDialog.getText(parent, "Go to cell", prompt, text=text)
        if not accepted:
            return None
        numbers = re.fullmatch(r"\s*([0-9]{1,20})[\s,;]+([0-9]{1,20})\s*", text.replace("_", ""))
        try:
            if numbers is None:
                raise ValueError("type two numbers, such as 3, 4")
            return validate.cell(shape, int(numbers[1]), int(numbers[2]))
        except (ValueError, IndexError) as error:
            prompt = f"{str(error).capitalize()}.\n{asking}"


def ask_to_open(parent: QWidget, kinds: str) -> Path | None:
    name, _ = QFileDialog.getOpenFileName(parent, "Open", "", f"{kinds};;All files (*)")
    return Path(name) if name else None


def ask_to_save(parent: QWidget, title: str, suffixes: dict[str, str]) -> Path | None:
    """`suffixes` has one for each filter."""
    dialog = QFileDialog(parent, title, "", ";;".join(suffixes))
    dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
    dialog.setDefaultSuffix(next(iter(suffixes.values())))
    dialog.filterSelected.connect(lambda kind: dialog.setDefaultSuffix(suffixes[kind]))
    return Path(dialog.selectedFiles()[0]) if dialog.exec() else None


def file_or_text(data: QMimeData | None) -> tuple[Path | None, str]:
    """What was dropped or pasted."""
    files = [Path(url.toLocalFile()) for url in data.urls() if url.isLocalFile()] if data else []
    return next(iter(files), None), data.text() if data else ""


def show_help(parent: QWidget) -> None:
    page = QTextBrowser()
    page.setHtml(
        "<p>Open every cell that has no mine. A number tells how many of a cell's neighbours are "
        "mines. A chord opens the rest of them, once that many are flagged.</p>"
        + _table([("<b>To</b>", "<b>Mouse</b>", "<b>Keyboard</b>"), *_CONTROLS])
    )
    _show(parent, "Controls", page)


def show_best_times(parent: QWidget, current: Kind) -> None:
    best, kinds, page = best_times(), QComboBox(), QTextBrowser()
    listed = sorted({current, *best})

    def fill(index: int) -> None:
        lines = [f"{n}.  {r.date[:10]}   {r}" for n, r in enumerate(best.get(listed[index], []), 1)]
        rule = (
            "Undo, hints, extra lives, a chosen seed, and a repeated or loaded board set no record."
        )
        page.setPlainText(
            "\n".join([*(lines or ["No game of this kind has been won yet."]), "", rule])
        )

    kinds.addItems(["{}, {} grid, start {}".format(*kind) for kind in listed])
    kinds.setCurrentIndex(listed.index(current))
    kinds.currentIndexChanged.connect(fill)
    fill(kinds.currentIndex())
    _show(parent, "Best times", kinds, page)


def _box(parent: QWidget, icon: QMessageBox.Icon, text: str) -> QMessageBox:
    box = QMessageBox(icon, "gpucomb", text, parent=parent)
    box.setTextFormat(Qt.TextFormat.PlainText)
    return box


def _table(rows: Iterable[tuple[str, ...]]) -> str:
    return f"<table cellpadding=3>{''.join('<tr><td>' + '<td>'.join(row) for row in rows)}</table>"


def _show(parent: QWidget, title: str, *widgets: QWidget) -> None:
    dialog, buttons = QDialog(parent), QDialogButtonBox(QDialogButtonBox.StandardButton.Close)
    layout = QVBoxLayout(dialog)
    for widget in (*widgets, buttons):
        layout.addWidget(widget)
    buttons.rejected.connect(dialog.reject)
    dialog.setWindowTitle(title)
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    dialog.resize(680, 440)
    dialog.open()
