"""The window for Beams."""

import time
from functools import partial

from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QInputDialog

from gpucomb.beams.hints import beam_hint
from gpucomb.beams.logic import DIRECTIONS, STEPS
from gpucomb.beams.puzzle import Beams
from gpucomb.beams.state import cell_of
from gpucomb.grid import Cell
from gpucomb.gui.actions import add_action
from gpucomb.gui.beams.viewport import BeamsViewport
from gpucomb.gui.dialogs import UNDO_CONTROL, Control
from gpucomb.gui.window import GameWindow, Shared
from gpucomb.render.beams.view import BeamsView
from gpucomb.render.camera import Pixel
from gpucomb.session.beams import DIFFICULTIES, BeamsSession, Point, size_for
from gpucomb.session.figures import describe_time
from gpucomb.storage.autosave import AutosaveFile

_WHILE_PLAYING = (
    "Drag beams out of the emitters to spend their energy. Scroll to zoom. F1 has the rest."
)
_SOLVED = "Solved in {}. F12 takes a screenshot. F2 makes another."


class BeamsWindow(GameWindow[BeamsSession, BeamsView]):
    """Adds drags, the keyboard's cursor, hints, the clock and the Puzzle menu to a GameWindow."""

    RULES = (
        "Each numbered emitter sends straight beams up, down, left and right, whose lengths add up "
        "to its number. Beams never cross, or enter an emitter. Cover every cell to solve it."
    )
    CONTROLS = (
        Control("Stretch a beam", "Drag from an emitter or a beam", "Shift+arrow"),
        Control("Retract a beam", "Drag it back", "Ctrl+arrow"),
        Control("Move the cursor", "", "Arrow keys"),
        Control("Zoom; fit the puzzle", "Wheel or pinch", "+ and -; Home"),
        Control("Pan", "Drag an empty cell, or right-drag", "W, A, S and D"),
        Control("Hint", "", "H"),
        Control("New puzzle; reset; difficulty", "", "F2; F3; F4"),
        Control("Copy the puzzle's URL", "", "Ctrl+C"),
        UNDO_CONTROL,
    )

    viewport: BeamsViewport

    def __init__(
        self, shared: Shared, session: BeamsSession, autosave: AutosaveFile[Beams]
    ) -> None:
        viewport = BeamsViewport(shared.new_view(BeamsView, session.game), shared.backend)
        super().__init__(shared, session, viewport, autosave)
        viewport.pressed.connect(lambda point: self.play(partial(self._press, point)))
        viewport.dragged.connect(lambda *drag: self.play(partial(self._drag, *drag)))
        viewport.released.connect(lambda: self.play(self._release))
        viewport.resized.connect(self.tasks.queued(self._follow_orientation))
        self._add_menus()
        self._add_arrow_keys()
        self._finish_set_up()
        if session.needs_autosave:
            self.set_status(f"Carrying on where you left off. {_WHILE_PLAYING}")

    def _add_menus(self) -> None:
        queued = self.tasks.queued
        self._add_file_menu("&Copy the URL", self._copy_url, "Ctrl+C")
        menu = self.menuBar().addMenu("&Puzzle")
        add_action(menu, "&New", queued(self.session.new_game), "F2", "Ctrl+N")
        add_action(menu, "Re&set", partial(self.play, self.session.restart), "F3", "Ctrl+R")
        add_action(menu, "&Difficulty...", queued(self._choose_difficulty), "F4")
        add_action(menu, "&Hint", queued(self._show_hint), "H")
        self._add_history_entries(menu, self.session.undo, self.session.redo)
        # Shift and an arrow key stretch a beam, so they do not pan.
        self._add_view_menu(shift_pans=False)

    def _add_arrow_keys(self) -> None:
        for direction, name in enumerate(DIRECTIONS):
            key = name.capitalize()
            lengthen = partial(self.play, partial(self._nudge, direction, 1))
            shorten = partial(self.play, partial(self._nudge, direction, -1))
            add_action(self, key, self.tasks.queued(partial(self._move_cursor, direction)), key)
            add_action(self, key, lengthen, f"Shift+{key}")
            add_action(self, key, shorten, f"Ctrl+{key}")

    def after_move(self) -> None:
        self.view.hint = None
        self._fit_if_solved()
        time_taken = describe_time(round(1000 * self.session.read_clock()))
        self.set_status(_SOLVED.format(time_taken) if self.session.is_over else _WHILE_PLAYING)

    def _show_clock(self, seconds: int) -> None:
        self.view.seconds = seconds
        self.status_bar.set_score(f"{seconds // 60}:{seconds % 60:02}")  # which a zoom cannot hide

    def show_game(self) -> None:
        if self.viewport.isExposed():
            self.session.match_orientation(self.viewport.width(), self.viewport.height())
        super().show_game()

    def _follow_orientation(self) -> None:
        if self.session.match_orientation(self.viewport.width(), self.viewport.height()):
            self.show_game()

    # The pointer and the keyboard

    def _press(self, point: Point) -> None:
        self.session.press(point)

    def _drag(self, point: Point, start: Pixel, end: Pixel) -> None:
        if self.session.is_holding:
            self._ripple_at(self.session.drag(point))
        else:
            self.view.camera.drag(start, end)

    def _release(self) -> None:
        if self.session.is_holding:
            self.session.release()
            self._fit_if_solved()

    def _move_cursor(self, direction: int) -> None:
        view = self.view
        if self.session.is_over:  # it is not drawn then
            return
        if view.cursor is None:  # the first key only shows it
            view.cursor = view.middle_cell
        else:
            row, column = view.cursor
            down, across = STEPS[direction]
            if (row + down, column + across) in self.session.state.shape:
                view.cursor = row + down, column + across
        view.bring_into_view(view.cursor)

    def _nudge(self, direction: int, by: int) -> None:
        cursor = self.view.cursor
        if cursor is None:
            return
        tip = self.session.nudge(cursor, direction, by)
        if tip is not None:
            self.view.bring_into_view(cursor, tip)
            self._ripple_at(tip)

    def _ripple_at(self, cell: Cell | None) -> None:
        if cell is not None:
            self.view.ripple_at(cell, time.monotonic())

    def _fit_if_solved(self) -> None:
        """Show the whole solution. Under a held beam the camera stays, or the beam would move."""
        if self.session.is_over and not self.session.is_holding:
            self.viewport.fit()

    # The Puzzle and File menus

    def _show_hint(self) -> None:
        hint = self.view.hint = beam_hint(self.session.game)
        if hint:
            emitter, _ = hint.beam
            self.set_status(hint.reason)
            self.view.bring_into_view(emitter, cell_of(hint.beam, hint.length), centred=True)
            self._ripple_at(emitter)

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
