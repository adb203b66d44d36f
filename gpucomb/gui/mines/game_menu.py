"""Starting games, undoing moves, pausing, and playing from the keyboard."""

import time
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from gpucomb.grid import GRIDS
from gpucomb.gui import dialogs
from gpucomb.gui.actions import add_action, add_choices
from gpucomb.gui.mines.custom_dialog import CustomBoard
from gpucomb.mines.levels import LEVELS
from gpucomb.mines.params import STARTS
from gpucomb.render.mines.picking import Hit
from gpucomb.session.mines import ClickAction
from gpucomb.session.mouse import Click
from gpucomb.session.options import BoardOptions
from gpucomb.storage.best_times import kind_of

if TYPE_CHECKING:
    from gpucomb.gui.mines.window import MinesWindow

_STEPS = {"Up": (-1, 0), "Down": (1, 0), "Left": (0, -1), "Right": (0, 1)}
_MOVES = {
    ClickAction.OPEN: ("Space", "Return", "Enter"),
    ClickAction.MARK: ("F",),
    ClickAction.CHORD: ("C",),
}


class GameMenu:
    def __init__(self, window: "MinesWindow") -> None:
        self._window, self._table, later = window, window.table, window.later
        menu, table = window.menuBar().addMenu("&Game"), window.table
        add_action(
            menu, "&New game", partial(window.cancel_and_run, table.new_game), "F2", "Ctrl+N"
        )
        add_action(
            menu,
            "&Same board again",
            partial(window.cancel_and_run, self._same_board),
            "F3",
            "Ctrl+R",
        )
        self._choices = {
            term: add_choices(menu.addMenu(title), names, partial(self._change, term))
            for term, title, names in (
                ("level", "&Level", LEVELS),
                ("grid", "&Grid", GRIDS),
                ("start", "S&tart", STARTS),
            )
        }
        add_action(menu, "&Custom board...", later(self._custom), "Ctrl+Shift+N", "F4")
        menu.aboutToShow.connect(self._tick_choices)
        menu.addSeparator()
        add_action(menu, "&Undo", later(partial(self._cross, table.undo)), "Ctrl+Z")
        add_action(menu, "&Redo", later(partial(self._cross, table.redo)), "Ctrl+Y", "Ctrl+Shift+Z")
        add_action(menu, "&Pause", lambda: window.set_paused(not table.paused), "P", "Pause")
        add_action(menu, "Stop a long &move", window.stop, "Esc")
        menu.addSeparator()
        add_action(
            menu,
            "&Best times...",
            later(lambda: dialogs.show_best_times(window, kind_of(table.game))),
            "F8",
        )

        add_action(menu, "Play B&eams", later(window.open_beams), "Ctrl+B")

        for key, step in _STEPS.items():
            add_action(window, key, partial(self._move_cursor, *step), key)
        for move, keys in _MOVES.items():
            add_action(
                window, move.value, partial(self._play_at_cursor, move), *keys
            ).setAutoRepeat(False)

    def _cross(self, step: Callable[[], bool]) -> None:
        if step():
            self._window.after_move()

    def _tick_choices(self) -> None:
        for actions, current in zip(self._choices.values(), kind_of(self._table.game), strict=True):
            for name, action in actions.items():
                action.setChecked(name == current)

    def _change(self, term: str, value: str) -> None:
        game = self._table.game
        start = "opening" if game.seed is None else game.start
        terms: dict[str, Any] = {"grid": game.grid, "start": start, term: value}
        if term != "level":
            terms |= {"rows": game.rows, "columns": game.columns, "mines": game.mines}
        options = BoardOptions(**terms)
        self._window.settings.change(**{term: value})
        self._window.cancel_and_run(
            partial(self._start, options._replace(lives=game.lives or "unlimited"))
        )

    def _custom(self) -> None:
        dialog = CustomBoard(self._window, self._table.game)
        if dialog.exec() and dialog.options:
            self._start(dialog.options)

    def _may_give_up(self) -> bool:
        precious = self._table.is_large and self._table.needs_autosave
        return not precious or dialogs.agrees(self._window, "Give up the game in progress?")

    def _same_board(self) -> None:
        if self._may_give_up():
            self._table.same_board_again()

    def _start(self, options: BoardOptions) -> None:
        if self._may_give_up():
            self._window.seat(options.make_game(self._window.backend), options.seed is not None)

    def _move_cursor(self, down: int, right: int) -> None:
        """On hex a row zigzags, so left undoes right, and every cell can be reached."""
        stage = self._window.stage
        view, camera = stage.view, stage.view.camera
        if view.paused:
            return
        if view.cursor is None:  # the first key only shows it
            middle = view.pick(camera.size[0] / 2, camera.size[1] / 2)
            view.cursor = middle.cell if middle else (view.game.rows // 2, view.game.columns // 2)
        elif (moved := (view.cursor[0] + down, view.cursor[1] + right)) in camera.shape:
            view.cursor = moved
        stage.go_to(view.cursor, only_if_needed=True, ripple=False)

    def _play_at_cursor(self, move: ClickAction) -> None:
        view = self._window.stage.view
        if view.paused:
            self._window.set_paused(False)
        elif view.cursor is None:
            self._move_cursor(0, 0)
        else:
            hit = Hit(view.cursor, np.array(view.camera.shape.centre(*view.cursor)))
            self._window.click(Click(move, hit, time.monotonic()))
