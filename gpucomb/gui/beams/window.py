"""The window for Beams."""

import time
from collections.abc import Callable
from functools import partial

from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QInputDialog

from gpucomb.beams.hints import beam_hint
from gpucomb.beams.logic import DIRECTIONS, STEPS
from gpucomb.beams.puzzle import Beams
from gpucomb.grid import Cell
from gpucomb.gui.actions import add_action
from gpucomb.gui.beams.viewport import BeamsViewport
from gpucomb.gui.dialogs import UNDO_CONTROL, Control
from gpucomb.gui.file_menu import add_file_menu
from gpucomb.gui.view_menu import add_view_entries
from gpucomb.gui.window import GameWindow, Shared
from gpucomb.render.beams.view import BeamsView
from gpucomb.render.themes import THEMES
from gpucomb.session.beams import DIFFICULTIES, BeamsSession, size_for
from gpucomb.storage.autosave import AutosaveFile

_WHILE_PLAYING = "Drag beams out of the emitters until all their energy is spent. F1 has the rest."
_SOLVED = "Solved. F2 makes another."


class BeamsWindow(GameWindow[BeamsSession, BeamsView]):
    """Adds drags, the keyboard's cursor, hints and the Puzzle menu to a GameWindow."""

    RULES = (
        "Each numbered emitter sends straight beams up, down, left and right, whose lengths add up "
        "to its number. Beams never cross, or enter an emitter. Cover every cell to solve it."
    )
    CONTROLS = (
        Control("Stretch a beam", "Drag from an emitter or a beam", "Shift+arrow"),
        Control("Retract a beam", "Drag it back", "Ctrl+arrow"),
        Control("Move the cursor", "", "Arrow keys"),
        Control("Hint", "", "H"),
        Control("New puzzle; reset; difficulty", "", "F2; F3; F4"),
        Control("Copy the puzzle's URL", "", "Ctrl+C"),
        UNDO_CONTROL,
    )

    def __init__(
        self, shared: Shared, session: BeamsSession, autosave: AutosaveFile[Beams]
    ) -> None:
        theme = THEMES[shared.theme_name]
        view = BeamsView(session.game, theme, shared.quality, shared.viewport_size)
        viewport = BeamsViewport(view, shared.backend)
        super().__init__(shared, session, viewport, autosave)
        viewport.pressed.connect(lambda *point: self.play(partial(session.press, point)))
        viewport.dragged.connect(lambda *point: self._stretch(partial(session.drag, point)))
        viewport.released.connect(lambda: self.play(session.release))
        viewport.resized.connect(self.tasks.queued(self._follow_orientation))
        self._add_menus()
        self._add_arrow_keys()
        self._finish_set_up()
        if session.needs_autosave:
            self.set_status(f"Carrying on where you left off. {_WHILE_PLAYING}")

    def _add_menus(self) -> None:
        queued = self.tasks.queued
        add_file_menu(self.menuBar(), self, ("&Copy the URL", self._copy_url, "Ctrl+C"))
        menu = self.menuBar().addMenu("&Puzzle")
        add_action(menu, "&New", queued(self.session.new_game), "F2", "Ctrl+N")
        add_action(menu, "Re&set", partial(self.play, self.session.restart), "F3", "Ctrl+R")
        add_action(menu, "&Difficulty...", queued(self._choose_difficulty), "F4")
        add_action(menu, "&Hint", queued(self._show_hint), "H")
        menu.addSeparator()
        self._add_history_entries(menu, self.session)
        add_view_entries(self.menuBar().addMenu("&View"), self)

    def _add_arrow_keys(self) -> None:
        for direction, name in enumerate(DIRECTIONS):
            key = name.capitalize()
            lengthen = partial(self._stretch, partial(self._nudge, direction, 1))
            shorten = partial(self._stretch, partial(self._nudge, direction, -1))
            add_action(self, key, self.tasks.queued(partial(self._move_cursor, direction)), key)
            add_action(self, key, lengthen, f"Shift+{key}")
            add_action(self, key, shorten, f"Ctrl+{key}")

    def _make_view(self, old: BeamsView | None) -> BeamsView:
        theme = THEMES[self.theme_name]
        view = BeamsView(self.session.game, theme, self.shared.quality, self.view.camera.size)
        if old:
            view.cursor = old.cursor
            view.hint = old.hint
        return view

    def after_move(self) -> None:
        self.view.hint = None
        self.set_status(_SOLVED if self.session.is_over else _WHILE_PLAYING)

    def show_game(self) -> None:
        if self.viewport.isExposed():
            self.session.match_orientation(self.viewport.width(), self.viewport.height())
        super().show_game()

    def _follow_orientation(self) -> None:
        if self.session.match_orientation(self.viewport.width(), self.viewport.height()):
            self.show_game()

    def _stretch(self, stretch: Callable[[], Cell | None]) -> None:
        """Queue a move that gives a beam's new tip, and start a ripple there."""

        def move() -> None:
            tip = stretch()
            if tip is not None:
                self.view.ripple_at(tip, time.monotonic())

        self.play(move)

    def _move_cursor(self, direction: int) -> None:
        shape = self.session.state.shape
        if self.view.cursor is None:  # the first key only shows it
            self.view.cursor = shape.rows // 2, shape.columns // 2
            return
        row, column = self.view.cursor
        down, across = STEPS[direction]
        if (row + down, column + across) in shape:
            self.view.cursor = row + down, column + across

    def _nudge(self, direction: int, by: int) -> Cell | None:
        cursor = self.view.cursor
        return None if cursor is None else self.session.nudge(cursor, direction, by)

    def _show_hint(self) -> None:
        hint = self.view.hint = beam_hint(self.session.game)
        if hint:
            self.set_status(hint.reason)
            self.view.ripple_at(hint.beam[0], time.monotonic())

    def _choose_difficulty(self) -> None:
        shape = self.session.state.shape
        difficulty, accepted = QInputDialog.getInt(
            self,
            "Difficulty",
            "Cells along the window's shorter side",
            min(shape.rows, shape.columns),
            DIFFICULTIES[0],
            DIFFICULTIES[-1],
        )
        if accepted:
            self.session.new_game(size_for(difficulty, *self.view.camera.size))

    def _copy_url(self) -> None:
        QGuiApplication.clipboard().setText(self.session.game.url)
        self.set_status("The puzzle's URL is on the clipboard.")
