"""Minesweeper's best times, and the question of which cell to go to."""

import html
import re
from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QUrl
from PySide6.QtWidgets import QComboBox, QInputDialog, QTextBrowser, QWidget

from gpucomb import validate
from gpucomb.gui.dialogs import show_widgets
from gpucomb.gui.mines.viewport import MinesViewport
from gpucomb.storage.best_games import best_games_folder, path_of
from gpucomb.storage.records import Category, best_times

_UNRANKED = "Undo, help, extra lives, a chosen seed, and a repeated or loaded board set no record."


def go_to_cell(parent: QWidget, viewport: MinesViewport) -> None:
    """Ask for a cell until the answer names one or is cancelled, and bring it into view."""
    shape = viewport.view.camera.shape
    question = f"Row (0 to {shape.rows - 1}), column (0 to {shape.columns - 1})"
    prompt = question
    text = ""
    while True:
        text, accepted = QInputDialog.getText(parent, "Go to cell", prompt, text=text)
        if not accepted:
            return
        numbers = re.fullmatch(r"\s*([0-9]{1,20})[\s,;]+([0-9]{1,20})\s*", text.replace("_", ""))
        try:
            if numbers is None:
                raise ValueError("type two numbers, such as 3, 4")
            cell = validate.cell(shape, int(numbers[1]), int(numbers[2]))
        except (ValueError, IndexError) as error:
            prompt = f"{str(error).capitalize()}.\n{question}"
        else:
            viewport.view.cursor = cell
            viewport.go_to(cell)
            return


def show_best_times(parent: QWidget, current: Category, review: Callable[[Path], object]) -> None:
    """Show the best times of one category at a time, starting with this one."""
    best = best_times()
    categories = sorted({current, *best})
    chooser = QComboBox()
    page = QTextBrowser()

    def show_category(index: int) -> None:
        lines = [
            html.escape(f"{rank}. {result.date[:10]}   {result} ")
            + f'<a style="color: #2fd8ff" href="{path_of(result).name}">Review</a>'
            * path_of(result).exists()
            for rank, result in enumerate(best.get(categories[index], []), 1)
        ]
        times = "<br>".join(lines) or "No game of this kind has been won yet."
        page.setHtml(f'<p style="white-space: pre-wrap">{times}</p><p>{_UNRANKED}</p>')

    def open_link(link: QUrl) -> None:
        page.window().close()
        review(best_games_folder() / link.fileName())

    page.setOpenLinks(False)
    page.anchorClicked.connect(open_link)
    chooser.addItems(list(map(str, categories)))
    chooser.setCurrentIndex(categories.index(current))
    chooser.currentIndexChanged.connect(show_category)
    show_category(chooser.currentIndex())
    show_widgets(parent, "Best times", chooser, page)
