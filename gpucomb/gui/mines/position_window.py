"""The window for a position: its probabilities, and its best move."""

from functools import partial
from typing import ClassVar

from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QInputDialog

from gpucomb.errors import sentence
from gpucomb.formats.text_grid import position_text
from gpucomb.grid import GRIDS
from gpucomb.gui.actions import add_action, add_choices
from gpucomb.gui.dialogs import Control, show_help
from gpucomb.gui.mines.dialogs import go_to_cell
from gpucomb.gui.mines.help import neighbours_figure
from gpucomb.gui.mines.mouse import Click
from gpucomb.gui.mines.viewport import MinesViewport
from gpucomb.gui.window import GameWindow, Shared
from gpucomb.mines.game import Game
from gpucomb.mines.levels import DEFAULT_LEVEL, LEVELS
from gpucomb.render.mines.advice import describe_chance, solver_overlay
from gpucomb.render.mines.view import MinesView
from gpucomb.session.position import PositionSession
from gpucomb.solver.analysis import NO_TOTAL, Analysis, analyse
from gpucomb.storage.autosave import AutosaveFile


class PositionWindow(GameWindow[PositionSession, MinesView]):
    """Shows a position's analysis. Nothing can be revealed, since there is no layout."""

    RULES = (
        "This is a position: what a player sees of a game that is played elsewhere. Each hidden "
        "cell shows its chance of a mine, and the best move is marked. Marks are not trusted."
    )
    CONTROLS = (
        Control("Read a cell's chance", "Point at it", ""),
        Control("Show the best move", "", "H"),
        Control("Set the total of mines", "", "M"),
        Control("Zoom", "Wheel or pinch", "+ and -"),
        Control("Pan", "Drag, or click the minimap", "W, A, S and D"),
        Control("Fit the board; go to a cell", "", "Home; G"),
        Control("Copy it as text", "", "Ctrl+C"),
    )
    SAVE_SUFFIXES: ClassVar = {"Text (*.txt)": "txt", "Position (*.mine)": "mine"}

    viewport: MinesViewport

    def __init__(self, shared: Shared, session: PositionSession) -> None:
        view = shared.new_view(MinesView, session.game)
        super().__init__(shared, session, MinesViewport(view), AutosaveFile(Game))
        self.analysis: Analysis | None = None
        self.viewport.clicked.connect(self._zoom_in_from_afar)
        self.viewport.hovered.connect(self._describe_cell_at)
        self.viewport.pointed.connect(self._show_pointed_cell)
        self._add_menus()
        self._finish_set_up()

    def _add_menus(self) -> None:
        self._add_file_menu("&Copy as text", self._copy_text, "Ctrl+C")
        menu = self.menuBar().addMenu("&Position")
        add_action(menu, "&Best move", self._show_best_move, "H")
        add_action(menu, "Total of &mines...", self.tasks.queued(self._ask_for_total), "M")
        add_choices(menu.addMenu("&Grid"), GRIDS, lambda: self.session.game.grid, self._choose_grid)
        add_action(menu, "Stop long &work", self.stop, "Esc")
        self._add_view_menu(partial(go_to_cell, self, self.viewport))

    def after_move(self) -> None:
        """Analyse the position, which is a new one."""
        self.analysis = None
        self.set_status("")
        self.tasks.add(self._analyse)

    def _analyse(self) -> None:
        position = self.session.game
        try:
            self.analysis = analysis = analyse(position)
        except ValueError as error:  # it stays in sight, beside the numbers that it names
            remedy = "The Position menu sets the total and the grid."
            self.set_status(f"{sentence(str(error))} {remedy}")
            return
        self.view.overlay = solver_overlay(position, analysis.best_move, analysis.of_mine)
        self.set_status(self._summary)

    @property
    def _summary(self) -> str:
        """The best move, and why there are no percentages if there are none."""
        assert self.analysis is not None
        move = self.analysis.best_move
        text = "The game is over." if move is None else move.reason
        if self.analysis.why_inexact == NO_TOTAL:
            return f"Press M to give the total of mines, which the probabilities need. {text}"
        if self.analysis.why_inexact is not None:
            return f"{sentence(self.analysis.why_inexact)} {text}"
        return text

    def _show_best_move(self) -> None:
        if self.analysis is not None:
            self.set_status(self._summary)
            if move := self.analysis.best_move:
                self.viewport.go_to_hint(move)

    def show_help(self) -> None:
        show_help(self, self.RULES, self.CONTROLS, neighbours_figure(self.view))

    def _zoom_in_from_afar(self, click: Click) -> None:
        if not click.was_readable:
            self.viewport.zoom_in(click)

    def _describe_cell_at(self, x: float, y: float) -> None:
        if self.analysis is not None:
            hit = self.view.pick(x, y)
            chance = describe_chance(self.analysis.of_mine, hit.cell) if hit else ""
            self.set_status(chance or self._summary)

    def _ask_for_total(self) -> None:
        position = self.session.game
        cells = position.rows * position.columns
        total = LEVELS[DEFAULT_LEVEL].mines_for(cells) if position.mines is None else position.mines
        question = "How many mines does the whole board hold?"
        total, accepted = QInputDialog.getInt(self, "Mines", question, total, 0, cells - 1)
        if accepted:
            self.session.change(total, position.grid)

    def _choose_grid(self, grid: str) -> None:
        self.tasks.add(lambda: self.session.change(self.session.game.mines, grid))

    def _copy_text(self) -> None:
        QGuiApplication.clipboard().setText(position_text(self.session.game))
        self.set_status("The position is on the clipboard.")
