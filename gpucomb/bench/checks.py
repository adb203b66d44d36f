"""Checks of the whole of a game's board, where it lives. Each raises Mismatch if it is wrong."""

from functools import partial

import numpy as np

from gpucomb.bench.error_log import require, require_no_findings
from gpucomb.compute.flood_plan import QUEUE_ONLY
from gpucomb.compute.protocols import Board
from gpucomb.compute.types import Checksum, Plane
from gpucomb.grid import Cell
from gpucomb.mines.game import Game, state_of
from gpucomb.mines.params import Status
from gpucomb.mines.placement import place_uniformly, safe_zone_for
from gpucomb.system import progress

_IDLE_REPORTS_A_CHECK = 32  # since each check reads the whole pending plane


class RepeatCheck:
    """Checks that every run of some work gives the same checksum as the first."""

    def __init__(self, what: str) -> None:
        self._what = what
        self.first: Checksum | None = None

    def check(self, result: Checksum) -> None:
        """Raise Mismatch if this result differs from the first."""
        if self.first is None:
            self.first = result
        was = self.first.fingerprint
        now = result.fingerprint
        require(result == self.first, f"{self._what} had checksum {was:016x}, and now {now:016x}")


def check_layout(game: Game, first: Cell) -> Checksum:
    """Compare the mines with a layout that other kernels make, and return their checksum."""
    state = state_of(game)
    verify = state.backend.verify
    safe_zone = safe_zone_for(state.shape, game.mines, game.start, first)
    with state.borrowed_board() as board:
        scatter = partial(verify.reference_scatter, board)
        top_up = partial(verify.reference_top_up, board)
        try:
            place_uniformly(state.shape, state.params, safe_zone, scatter, top_up)
            findings = verify.check_equal(board.mine, board.pending)
        finally:
            with state.backend.device_context():
                board.pending.fill(0)
        require_no_findings(findings, board.mine, "mine", "the layout is not that of its seed")
    mines = state.checksum(Plane.MINE)
    require(mines.cells == game.mines, f"{mines.cells:,} mines were laid, not {game.mines:,}")
    return mines


class _StallCheck:
    """Watches a flood, and stops one that gains no cell.

    Two tiles with stuck bits can queue each other for ever. The usual flood ends even so, by
    labelling.
    """

    def __init__(self, board: Board) -> None:
        self._board = board
        self._touched = 0
        self._idle_reports = 0  # since a new tile was touched
        self._pending: Checksum | None = None

    def __call__(self, _task: str, touched: int, _tiles: int) -> None:
        self._idle_reports = self._idle_reports + 1 if touched == self._touched else 1
        self._touched = touched
        if self._idle_reports % _IDLE_REPORTS_A_CHECK == 0:
            with progress.watched_by(None):
                pending = self._board.pending_checksum()
            require(pending != self._pending, "a flood went round without opening anything")
            self._pending = pending


def flood_by_queue(game: Game, first: Cell) -> Checksum:
    """Return the checksum of the cells that a reveal should open, by the second flood algorithm.

    The game's mines must be placed, and its cells hidden. It is left so.
    """
    state = state_of(game)
    with state.borrowed_board() as board:
        try:
            board.reveal(*(state.backend.asarray(np.array([at]), np.int64) for at in first))
            started = board.pending_checksum().cells
            require(started == 1, f"a flood started from {started:,} cells, and not from one")
            with progress.also_watched_by(_StallCheck(board)):
                board.flood(QUEUE_ONLY)
            return board.pending_checksum()
        finally:
            board.release()


def check_flood(game: Game, first: Cell, by_queue: Checksum) -> Checksum:
    """Check a game with no marks after one reveal, and return the checksum of its open cells.

    The rules are checked at every cell. They would allow a second opening that is not connected to
    the first, so the result must also be that of `flood_by_queue`.
    """
    state = state_of(game)
    verify = state.backend.verify
    with state.borrowed_board() as board:
        findings = verify.check_flood(board, first)
        require_no_findings(findings, board.flag, "flag", "the flood breaks the rules")
        # An open cell is set in both of these planes, and nothing else is while there are no marks.
        findings = verify.check_equal(board.unsure, board.flag)
        require_no_findings(findings, board.unsure, "unsure", "the two planes of open cells differ")
    opened = state.checksum(Plane.FLAG)
    require(
        opened == by_queue,
        f"the two floods differ: one opened {opened.cells:,} cells, and one {by_queue.cells:,}",
    )
    require(opened.cells == game.revealed + game.exploded, "the open cells were miscounted")
    return opened


def check_solution(game: Game) -> Checksum:
    """Check the solver's work at every cell, and return the checksum of the decided ones."""
    state = state_of(game)
    if game.status == Status.LOST:  # by an unsafe first reveal, so the solver had nothing to do
        require(game.start == "any" and game.revealed == 0, "the solver exploded a mine")
    elif game.status == Status.PLAYING:
        with state.borrowed_board() as board:
            findings = state.backend.verify.check_solution(board)
            require_no_findings(findings, board.flag, "flag", "the solver erred or stopped early")
    opened = state.checksum(Plane.UNSURE).cells
    require(opened == game.revealed + game.exploded, "the open cells were miscounted")
    return state.checksum(Plane.FLAG)
