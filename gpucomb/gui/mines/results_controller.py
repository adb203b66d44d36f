"""What follows a game in the window: its record, its results, a retry and a review."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, Qt
from PySide6.QtWidgets import QMenu

from gpucomb.formats.dispatch import open_as
from gpucomb.grid import Cell
from gpucomb.gui.actions import add_action
from gpucomb.gui.dialogs import show_widgets
from gpucomb.gui.mines import dialogs
from gpucomb.gui.mines.flight_controller import FlightController
from gpucomb.gui.mines.results_panel import GameResults, ResultsPanel
from gpucomb.gui.mines.statistics_dialog import StatisticsPage
from gpucomb.gui.window import GameWindow
from gpucomb.mines.game import Game
from gpucomb.mines.openings import three_bv_done
from gpucomb.mines.params import Status
from gpucomb.render.mines.advice import solver_overlay
from gpucomb.render.mines.view import MinesView
from gpucomb.render.mines.viewpoint import can_be_read
from gpucomb.session.figures import describe_record, describe_time, game_figures
from gpucomb.session.mines import MinesSession
from gpucomb.session.ranking import describe_reasons
from gpucomb.session.review import ReviewSession
from gpucomb.solver.review import why_no_review
from gpucomb.solver.verdict import judge_loss
from gpucomb.storage import records
from gpucomb.storage.best_games import add_game
from gpucomb.storage.records import Result

AFTER_THE_END = "Click a cell, or press F2, for a new game."
REVIEW_KEY = " V reviews it."


class ResultsController(QObject):
    """Records each game that ends in a window, and shows how it went."""

    def __init__(
        self, window: GameWindow[MinesSession, MinesView], flights: FlightController
    ) -> None:
        super().__init__(window)
        self.panel = ResultsPanel()
        self.report: GameResults | None = None  # of the game in hand, while it is over
        self._window = window
        self._flights = flights
        self._reported_revision = -1
        # A cache key and the best time for it, so that a move need not read the records.
        self._best_time: tuple[object, int | None] = None, None
        window.addToolBar(Qt.ToolBarArea.BottomToolBarArea, self.panel)
        window.session.on_giving_up = lambda: self._record(Result.of(window.session))
        window.session.on_ending = lambda: window.tasks.add_next(self._finish_game)

    def add_entries(self, menu: QMenu) -> None:
        """Add the retry, the review, the best times and the statistics to the Game menu."""
        queued = self._window.tasks.queued
        add_action(menu, "Retr&y the fatal move", lambda: self._window.play(self._retry), "R")
        add_action(menu, "Re&view", queued(self._review), "V")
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
        category = records.category_of(session.game)
        if self._best_time[0] != (key := (category, records.stamp())):
            self._best_time = key, _best_milliseconds(category)
        best = self._best_time[1]
        if session.is_over:  # as it was opened, or until its results come
            self.panel.show_note(session.seed_text)
        elif not session.is_large:  # which has its goals there
            self.panel.show_note(
                "No best time yet." if best is None else f"Time to beat: {describe_time(best)}"
            )

    def _record(self, result: Result) -> None:
        try:
            add_game(result, self._window.session.game)
        except OSError as error:  # the results are worth showing all the same
            self._window.warn(f"This game could not be added to the records: {error}")

    def _finish_game(self) -> None:
        window = self._window
        session = window.session
        window.set_status(AFTER_THE_END + REVIEW_KEY * session.is_reviewable)
        result = Result.of(session)
        old_best = _best_milliseconds(result.category)
        is_first_ending = session.endings == 1  # or else that one has its line already
        sets_time = result.won and result.ranked and is_first_ending
        is_new_best = sets_time and (old_best is None or result.milliseconds < old_best)
        if is_first_ending:
            self._record(result)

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
        notes += [session.seed_text, f"Backend: {window.shared.backend.full_name}."]
        figures = game_figures(result.milliseconds, result.three_bv, done, result.clicks)
        self.report = GameResults(
            result.won, is_new_best, figures, sentence, " ".join(filter(None, notes))
        )
        self._reported_revision = session.state.revision
        self.panel.show_report(self.report, window.width())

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

    def _retry(self) -> None:
        window = self._window
        if window.session.game.status != Status.LOST:
            window.set_status("R takes back the move that lost a game, and this one is not lost.")
        elif not window.session.undo():
            window.set_status("The fatal move cannot be taken back. F3 plays the board again.")

    def _show_best_times(self) -> None:
        window = self._window
        category = records.category_of(window.session.game)
        dialogs.show_best_times(
            window, category, lambda path: window.tasks.add(partial(self._review_file, path))
        )

    def _review(self) -> None:
        window = self._window
        if window.session.is_reviewable:
            window.shared.open_window(ReviewSession(window.session.game))
        elif why_not := why_no_review(window.session.game):
            window.set_status(f"There is no review here: {why_not}.")
        else:
            window.set_status("V reviews a game once it is over.")

    def _review_file(self, path: Path) -> None:
        shared = self._window.shared
        shared.open_window(ReviewSession(open_as(Game, path, shared.backend).game))

    def _show_statistics(self) -> None:
        page = StatisticsPage(records.category_of(self._window.session.game))
        show_widgets(self._window, "Statistics", page)


def _best_milliseconds(category: records.Category) -> int | None:
    fastest = records.best_times().get(category)
    return fastest[0].milliseconds if fastest else None
