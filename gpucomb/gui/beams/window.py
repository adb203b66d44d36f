"""The window for Beams."""

import time
from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QMimeData, Qt, Signal
from PySide6.QtGui import QGuiApplication, QMouseEvent
from PySide6.QtWidgets import QInputDialog

from gpucomb.beams.hints import beam_hint
from gpucomb.beams.logic import DIRECTIONS, STEPS
from gpucomb.beams.puzzle import Beams, state_of
from gpucomb.compute.protocols import Backend
from gpucomb.compute.select import open_backend
from gpucomb.formats import dispatch
from gpucomb.grid import Cell
from gpucomb.gui import dialogs
from gpucomb.gui.actions import add_action
from gpucomb.gui.viewport import Viewport
from gpucomb.gui.window import GameWindow
from gpucomb.render.beams.scene import BeamsScene
from gpucomb.render.beams.view import BeamsView, require_drawable
from gpucomb.render.quality import Quality
from gpucomb.render.themes import THEMES
from gpucomb.session.beams import DEFAULT_DIFFICULTY, DIFFICULTIES, BeamsSession, size_for
from gpucomb.storage.autosave import AutosaveFile
from gpucomb.storage.settings import Settings

_CONTROLS = (
    "Drag beams out of the emitters until all their energy is spent. "
    "Keys: arrows move, Shift+arrow stretches, Ctrl+arrow retracts."
)


class BeamsViewport(Viewport):
    pressed, moved, released = Signal(float, float), Signal(float, float), Signal()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton:
            self.pressed.emit(*self._pixel(event.position()))

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if event.buttons() & Qt.MouseButton.LeftButton:
            self.moved.emit(*self._pixel(event.position()))

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton:
            self.released.emit()


class BeamsWindow(GameWindow):
    """With no puzzle given, it makes one once it is open, from `seed` if there is one."""

    def __init__(
        self,
        puzzle: Beams | None,
        backend: Backend,
        quality: Quality,
        settings: Settings,
        autosave: AutosaveFile,
        difficulty: int = DEFAULT_DIFFICULTY,
        seed: int | None = None,
    ) -> None:
        size = settings["width"], settings["height"]
        self.table, self._seed = BeamsSession(puzzle or Beams(1, 2, 0), bool(puzzle)), seed
        self.view = BeamsView(self.table.game, THEMES[settings["theme"]], quality, size)
        self.stage = stage = BeamsViewport(self.view, partial(BeamsScene, backend=backend))
        super().__init__(stage, self.table, settings, autosave)
        stage.pressed.connect(lambda x, y: self._play(lambda: self.table.press(self._place(x, y))))
        stage.moved.connect(lambda x, y: self._play(lambda: self.table.drag(self._place(x, y))))
        stage.released.connect(lambda: self._play(self.table.release))
        stage.resized.connect(self.later(self._turn_to_suit))
        stage.dropped.connect(self._take)
        self._add_menus()
        self.take_stored_size()
        self._show_puzzle()
        if puzzle is None:
            self.tasks.add(partial(self._new, size_for(difficulty, *size)))

    def refresh(self) -> None:
        shape = state_of(self.table.game).shape
        self.setWindowTitle(f"gpucomb: Beams, {shape.rows} x {shape.columns}")
        super().refresh()

    def _add_menus(self) -> None:
        files, later, table = self.menuBar().addMenu("&File"), self.later, self.table
        add_action(files, "&Open...", later(self._open), "Ctrl+O")
        add_action(files, "&Save...", later(self._save), "Ctrl+S")
        add_action(
            files,
            "&Copy the URL",
            later(lambda: QGuiApplication.clipboard().setText(table.game.url)),
            "Ctrl+C",
        )
        add_action(
            files,
            "&Paste a URL",
            lambda: self._take(QGuiApplication.clipboard().mimeData()),
            "Ctrl+V",
        )
        add_action(files, "Clos&e", self.close, "Ctrl+Q", "Ctrl+W")

        menu = self.menuBar().addMenu("&Puzzle")
        add_action(menu, "&New", later(self._new), "F2", "Ctrl+N")
        add_action(menu, "&Difficulty...", later(self._choose_difficulty), "F4")
        for name, keys in (
            ("&Reset", ("F3", "Ctrl+R")),
            ("&Undo", ("Ctrl+Z",)),
            ("R&edo", ("Ctrl+Y", "Ctrl+Shift+Z")),
        ):
            add_action(
                menu,
                name,
                partial(self._play, partial(self._call, name.replace("&", "").lower())),
                *keys,
            )
        add_action(menu, "&Hint", later(self._hint_at_a_beam), "H")
        add_action(menu, "&Stop long work", self.stop, "Esc")
        for way, key in enumerate(map(str.capitalize, DIRECTIONS)):
            add_action(self, key, later(partial(self._move_cursor, way)), key)
            for modifier, by in (("Shift", 1), ("Ctrl", -1)):
                add_action(
                    self,
                    key,
                    partial(self._play, partial(self._nudge, way, by)),
                    f"{modifier}+{key}",
                )

    def _place(self, x: float, y: float) -> tuple[float, float]:
        row, column = self.view.place_at(x, y).tolist()
        return row, column

    def _play(self, move: Callable[[], Cell | None]) -> None:
        def play() -> None:
            before = self.table.state
            if end := move():
                self.view.ripple_at(end, time.monotonic())
            if self.table.state != before:
                self.view.hint = None
                self._tell_state()

        self.tasks.add(play)

    def _call(self, method: str) -> None:
        self.table.release()
        getattr(self.table.game, method)()

    def _move_cursor(self, way: int) -> None:
        shape, cursor = state_of(self.table.game).shape, self.view.cursor
        moved = cursor and (cursor[0] + STEPS[way][0], cursor[1] + STEPS[way][1])
        if moved is None or moved in shape:
            self.view.cursor = moved or (shape.rows // 2, shape.columns // 2)

    def _nudge(self, way: int, by: int) -> Cell | None:
        return self.view.cursor and self.table.nudge(self.view.cursor, way, by)

    def _hint_at_a_beam(self) -> None:
        self.view.hint = hint = beam_hint(self.table.game)
        if hint:
            self.say(hint.reason)
            self.view.ripple_at(hint.beam[0], time.monotonic())

    def _new(self, size: tuple[int, int] | None = None) -> None:
        shape = state_of(self.table.game).shape
        self.table.seat(Beams(*size or (shape.rows, shape.columns), self._seed))
        self._seed = None if self._seed is None else (self._seed + 1) % 2**64
        self._show_puzzle()

    def _choose_difficulty(self) -> None:
        shape, prompt = state_of(self.table.game).shape, "Cells along the window's shorter side"
        now, limits = min(shape.rows, shape.columns), (DIFFICULTIES[0], DIFFICULTIES[-1])
        difficulty, accepted = QInputDialog.getInt(self, "Difficulty", prompt, now, *limits)
        if accepted:
            self._new(size_for(difficulty, *self.view.camera.size))

    def _open(self) -> None:
        if path := dialogs.ask_to_open(self, "Puzzles (*.comb)"):
            self._seat(dispatch.open_as(Beams, path, open_backend("cpu")).game)

    def _save(self) -> None:
        if path := dialogs.ask_to_save(self, "Save", {"Saved puzzle (*.comb)": "comb"}):
            self.table.game.save(path)
            self.say(f"Wrote {path}.")

    def _take(self, data: QMimeData | None) -> None:
        path, text = dialogs.file_or_text(data)
        self.tasks.add(
            lambda: self._seat(
                dispatch.open_as(Beams, path, open_backend("cpu")).game
                if path
                else Beams.from_url(text)
            )
        )

    def _seat(self, puzzle: Beams) -> None:
        require_drawable(puzzle)
        if self.autosave_controller.save_before_leaving():
            self.table.seat(puzzle, loaded=True)
            self._show_puzzle()

    def _turn_to_suit(self) -> None:
        if self.table.turn_to_suit(self.stage.width(), self.stage.height()):
            self._show_puzzle()

    def _show_puzzle(self) -> None:
        if self.stage.isExposed():
            self.table.turn_to_suit(self.stage.width(), self.stage.height())
        self.view = BeamsView(
            self.table.game, self.view.theme, self.view.quality, self.view.camera.size
        )
        self.view.ripples.disabled = self.settings["reduced_motion"]
        self.stage.show_view(self.view)
        self._tell_state()
        self.refresh()

    def _tell_state(self) -> None:
        self.say("Solved. F2 makes another." if self.table.game.solved else _CONTROLS)


def open_beams(
    puzzle: Beams | None,
    backend: Backend,
    quality: Quality,
    settings: Settings,
    on_warning: Callable[[str], object],
    difficulty: int | None = None,
    seed: int | None = None,
) -> BeamsWindow:
    """Asked for nothing in particular, it carries on with the last puzzle."""
    autosave = AutosaveFile("beams")
    if (puzzle, difficulty, seed) == (None, None, None) and (
        resumed := autosave.resume(Beams, backend, on_warning)
    ):
        puzzle = resumed.game
    return BeamsWindow(
        puzzle, backend, quality, settings, autosave, difficulty or DEFAULT_DIFFICULTY, seed
    )
