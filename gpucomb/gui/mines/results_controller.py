"""What follows a game in the window: its record, its results and verdict, and a retry."""

from PySide6.QtCore import QEvent, QObject, Qt, QTimer
from PySide6.QtWidgets import QMenu

from gpucomb.grid import Cell
from gpucomb.gui.actions import add_action
from gpucomb.gui.dialogs import show_widgets
from gpucomb.gui.mines import dialogs
from gpucomb.gui.mines.flight_controller import FlightController, a_button_is_down
from gpucomb.gui.mines.results_panel import GameResults, ResultsPanel
from gpucomb.gui.mines.statistics_dialog import StatisticsPage
from gpucomb.gui.window import GameWindow
from gpucomb.mines.openings import three_bv_done
from gpucomb.mines.params import Status
from gpucomb.render.mines.advice import solver_overlay
from gpucomb.render.mines.view import MinesView
from gpucomb.render.mines.viewpoint import can_be_read
from gpucomb.session.figures import describe_record, describe_time, game_figures
from gpucomb.session.mines import MinesSession
from gpucomb.session.ranking import describe_reasons
from gpucomb.solver.verdict import judge_loss
from gpucomb.storage import records
from gpucomb.storage.records import Result

AFTER_THE_END = "Click a cell, or press F2, for a new game."
_BUTTON_CHECK_MILLISECONDS = 50


class ResultsController(QObject):
    """Records each game that ends in a window, and shows how it went.

    The panel takes its room from the board, so showing or hiding it moves the board. That waits
    until no button is down. If a click starts the next game, another may follow at any moment, so
    the panel is emptied and keeps its room.
    """

    def __init__(
        self, window: GameWindow[MinesSession, MinesView], flights: FlightController
    ) -> None:
        super().__init__(window)
        self.panel = ResultsPanel()
        self.report: GameResults | None = None  # of the game in hand, while it is over
        self._window = window
        self._flights = flights
        self._reported_revision = -1
        self._keeps_room = False
        self._note = ""  # for the room that is kept
        self._timer = QTimer(self, singleShot=True, interval=_BUTTON_CHECK_MILLISECONDS)
        self._timer.timeout.connect(self._update_panel)
        window.addDockWidget(Qt.DockWidgetArea.BottomDockWidgetArea, self.panel)
        window.installEventFilter(self)
        window.session.on_ending = lambda: window.tasks.add_next(self._finish_game)

    def add_entries(self, menu: QMenu) -> None:
        """Add the retry, the best times and the statistics to the Game menu."""
        queued = self._window.tasks.queued
        add_action(menu, "Retr&y the fatal move", lambda: self._window.play(self._retry), "R")
        add_action(menu, "&Best times...", queued(self._show_best_times), "F8")
        add_action(menu, "Stat&istics...", queued(self._show_statistics), "F9")

    def after_move(self) -> None:
        """Take away the last game's results, after a move, an undo or a new game."""
        session = self._window.session
        if session.state.revision == self._reported_revision:
            return
        if self.report is not None:
            self._window.view.overlay = None  # the verdict's
        self.report = None
        ending_was_undone = session.endings > 0 and not session.is_over
        if session.clicks == 0 or ending_was_undone or session.is_large:
            self._keeps_room = False
        self._update_panel()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        # A window that closes stores the board's size, which would shrink from run to run.
        if event.type() == QEvent.Type.Close and (layout := self._window.layout()):
            self.panel.hide()
            layout.activate()
        return False

    def _finish_game(self) -> None:
        window = self._window
        session = window.session
        window.set_status(AFTER_THE_END)
        result = Result.of(session)
        fastest = records.best_times().get(result.category)
        old_best = fastest[0].milliseconds if fastest else None
        is_first_ending = session.endings == 1  # or else that one has its line already
        sets_time = result.won and result.ranked and is_first_ending
        is_new_best = sets_time and (old_best is None or result.milliseconds < old_best)
        best = result.milliseconds if is_new_best else old_best
        self._note = "No best time yet." if best is None else f"Time to beat: {describe_time(best)}"
        try:
            if is_first_ending:
                records.add_result(result)
        except OSError as error:  # the results are worth showing all the same
            window.warn(f"This game could not be added to the records: {error}")

        done = result.three_bv
        if not result.won and done is not None:
            done = three_bv_done(session.game)
        notes = [] if result.ranked else [describe_reasons(session.unranked_reasons)]
        if result.won:
            sentence = describe_record(result.milliseconds, old_best) if sets_time else ""
        elif session.fatal_cell is None:
            sentence = "Autoplay lost on a guess."
            notes.append("R takes back its moves.")
        else:
            sentence = self._give_verdict(session.fatal_cell)
            notes.append(f"R retries from there{', unranked' if result.ranked else ''}.")
        figures = game_figures(result.milliseconds, result.three_bv, done, result.clicks)
        self.report = GameResults(result.won, is_new_best, figures, sentence, " ".join(notes))
        self._reported_revision = session.state.revision
        self._keeps_room = True
        self._update_panel()

    def _give_verdict(self, fatal_cell: Cell) -> str:
        """Light the cell that would have been better, and return the verdict's words."""
        window = self._window
        session = window.session
        verdict = judge_loss(session.game, fatal_cell)
        if verdict.better is not None:
            window.view.overlay = solver_overlay(session.game, verdict.better, None)
            cell = verdict.better.row, verdict.better.column
            if not can_be_read(window.view, [cell, *verdict.better.clues]):
                self._flights.fly_near(cell)
        return verdict.text

    def _update_panel(self) -> None:
        if self.report is None and self.panel.isVisible():
            self.panel.show_note(self._note)
        if self.report is None and (self._keeps_room or not self.panel.isVisible()):
            return
        if a_button_is_down():
            self._timer.start()
        elif self.report is None:
            self.panel.hide()
        else:
            self.panel.show_report(self.report, self._window.width())

    def _retry(self) -> None:
        window = self._window
        if window.session.game.status != Status.LOST:
            window.set_status("R takes back the move that lost a game, and this one is not lost.")
        elif not window.session.undo():
            window.set_status("The fatal move cannot be taken back. F3 plays the board again.")

    def _show_best_times(self) -> None:
        dialogs.show_best_times(self._window, records.category_of(self._window.session.game))

    def _show_statistics(self) -> None:
        page = StatisticsPage(records.category_of(self._window.session.game))
        show_widgets(self._window, "Statistics", page)
