"""A large board's score and near goals, and the ripple of each sector that is cleared."""

import time

import numpy as np

from gpucomb.gui.mines.results_panel import ResultsPanel
from gpucomb.gui.status_bar import StatusBar
from gpucomb.render.mines.view import MinesView
from gpucomb.session.goals import Standing
from gpucomb.session.mines import MinesSession
from gpucomb.session.ranking import Unranked


class ScoreController:
    """Follows the sectors of whichever view a window shows."""

    def __init__(self, status_bar: StatusBar, panel: ResultsPanel) -> None:
        self._panel = panel
        self._status_bar = status_bar
        self._cleared: int | None = None  # the sectors that were cleared at the last update

    def forget(self) -> None:
        """Start again with another game, whose cleared sectors must not ripple."""
        self._cleared = None

    def update(self, session: MinesSession, view: MinesView) -> None:
        """Show the score as it is now, and start a ripple in the sectors that have just cleared."""
        if view.sectors is None or not view.sectors.exist:
            self._status_bar.set_score("")
            return
        game, score = session.game, view.sectors.score
        cleared = score.clean + score.scarred
        if self._cleared is not None and cleared > self._cleared:
            for cell in score.fresh:
                view.ripples.add(np.array(view.camera.shape.centre(*cell)), time.monotonic())
        self._cleared = cleared
        # Rounded down, so that only a won game says 100%.
        percent = 10_000 * game.revealed // (game.rows * game.columns - game.mines) / 100
        clean = f"Clean sectors: {score.clean:,} of {score.total:,}."
        used_undo = Unranked.UNDO in session.unranked_reasons
        if used_undo:  # which can take a scar away
            clean = f"{clean[:-1]}, with undo."
        self._status_bar.set_score(f"{clean} Cleared: {percent:.2f}%.")
        notice = session.goals.follow(
            Standing(score.clean, score.scarred, game.exploded, game.revealed)
        )
        if not session.is_over:
            self._panel.show_goals(f"{session.goals}{' Undo was used.' * used_undo}", notice)
