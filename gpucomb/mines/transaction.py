"""One change to a game, made whole or not at all. `GameState.transact` runs it.

A change goes through three phases:

1. Staging. The caller says what to change, through the methods under "Staging". They work in the
   pending plane, or on mines that are not yet placed, so nothing that a player sees has changed.
2. Writing. The touched tiles are copied, and then the board is edited and counted again.
3. Publishing. One assignment replaces the counts, the history and all else that describes the game.

Whichever phase an exception comes in, `close` then leaves a whole game. While staging, it only has
to forget the pending cells. While writing, it puts the copy back; a reveal too large to copy is
taken back by hiding its pending cells, which were all hidden before.

A click that changes only its own tile skips the staging: it copies that tile, and writes at once.

That leaves changes that overwrite what they had no room to copy, such as a restart, or a mark on
billions of cells. They cannot be taken back, so once their writing has begun they are finished
instead. Every write may be repeated, so finishing is just writing again.
"""

from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np

from gpucomb.compute.flood_plan import FloodPolicy
from gpucomb.compute.protocols import Backend, Board
from gpucomb.compute.types import Array, CommitResult, Edit, Ending, Plane, Snapshot
from gpucomb.grid import Cell
from gpucomb.mines.history import Direction, History, Step, new_snapshot
from gpucomb.mines.moves import MARKING, Action, MoveLog
from gpucomb.mines.params import Params, Placement
from gpucomb.mines.placement import copy_mines, place_mines
from gpucomb.mines.summary import Summary
from gpucomb.symbols import NEXT_MARK, Symbol
from gpucomb.system import progress

_MARK_EDITS = {Symbol.HIDDEN: Edit.HIDE, Symbol.FLAG: Edit.FLAG, Symbol.UNSURE: Edit.UNSURE}


@dataclass
class GameData:
    """What a game keeps beside its board, and a transaction may change."""

    summary: Summary
    # What the mine plane was last filled for. Undoing a first reveal leaves the plane as it is, so
    # this tells whether redo, or the same reveal again, can use it.
    plane_filled_for: tuple[Params, Cell] | None = None


class Transaction:
    """A change under way. Consecutive moves of one `group` make one step for undo."""

    def __init__(self, backend: Backend, board: Board, data: GameData, group: object) -> None:
        self._backend = backend
        self._board = board
        self._data = data
        self._group = group
        self._before = data.summary
        self._has_begun_writing = False
        self._needs_release = True  # whether the pending plane and the worklist may be in use
        self._backup: Snapshot | None = None
        # What has been staged.
        self._params = self._before.params
        self._placement = self._before.placement
        self._moves = self._before.moves  # which an undo or a new start replaces
        self.click: tuple[Action, Cell] | None = None  # if the change is a move on one cell
        self._edit = Edit.NONE
        self._overwrite: Callable[[], None] | None = None  # a write that comes before the edit
        self._direction: Direction | None = None  # of an undo or a redo
        self._new_history: History | None = None  # of a change that starts the game afresh

    # Whole moves on one cell. Nothing but `place_mines` may be staged in the same transaction.

    def open_cell(self, cell: Cell, is_chord: bool, policy: FloodPolicy | None) -> None:
        """Reveal a cell or chord on it.

        A move that stays within the cell's tile is written and published at once. Any other move is
        staged.
        """
        self.click = Action.CHORD if is_chord else Action.REVEAL, cell
        if self._begin_within_tile(cell):
            result = self._board.open_in_tile(cell, is_chord)
            if result is not None:
                self._publish(result)
                return
            self._has_begun_writing = False
            self._needs_release = True
        self._board.reveal_cell(cell, is_chord)
        self._board.flood(policy)
        self._edit = Edit.OPEN

    def mark_cell(self, cell: Cell, to: Symbol | None) -> Symbol | None:
        """Set or cycle a cell's mark. Return the new mark, or None if the cell is open."""
        if self._begin_within_tile(cell):
            result, mark = self._board.mark_cell(cell, to)
            self.click = None if mark is None else (MARKING[mark], cell)
            self._publish(result)
            return mark
        row, column = cell
        shown = self._board.symbols(
            range(row, row + 1), range(column, column + 1), Ending.UNDECIDED
        )
        old_mark = Symbol(self._backend.to_host(shown).item())
        if old_mark not in NEXT_MARK:
            return None
        mark = NEXT_MARK[old_mark] if to is None else to
        self.click = MARKING[mark], cell
        self.mark(*cell_list(self._backend, [cell]), mark)
        return mark

    def _begin_within_tile(self, cell: Cell) -> bool:
        """Copy a cell's tile, so that a move may write the tile at once.

        Returns False if there is no room for the copy. The move must then be staged.
        """
        backup = new_snapshot(self._backend, self._board.shape, 1)
        if backup is None:
            return False
        self._board.snapshot_tile(cell, backup)
        self._backup = backup
        self._needs_release = False
        self._has_begun_writing = True
        return True

    # Staging

    def place_mines(self, first: Cell) -> None:
        """Place the mines around a first cell, unless they are placed. Stage this step first."""
        if self._placement.is_done:
            return
        if self._data.plane_filled_for != (self._params, first):
            self._data.plane_filled_for = None  # in case it is stopped midway
            place_mines(self._backend, self._board, self._params, first)
            self._data.plane_filled_for = self._params, first
        self._placement = Placement(True, first)

    def copy_mines(self, mask: Array) -> None:
        """Take a new game's mines from a mask, in place of a seed."""
        mines = copy_mines(self._backend, self._board, mask)
        self._params = replace(self._params, mines=mines, seed=None)
        self._placement = Placement(is_done=True)

    def reveal(self, rows: Array, columns: Array) -> None:
        """Stage the opening of the listed cells."""
        self._board.reveal(rows, columns)
        self._edit = Edit.OPEN

    def flood(self, policy: FloodPolicy | None = None) -> None:
        """Stage the opening of every cell that the staged zeros lead to."""
        self._board.flood(policy)

    def mark(self, rows: Array, columns: Array, to: Symbol) -> None:
        """Stage a mark on each listed cell that is not open."""
        self._board.mark(rows, columns)
        self._edit = _MARK_EDITS[to]

    def apply_deductions(self, clear_marks: bool) -> None:
        """Stage what a Deduction has proved: flag its mines, and open its safe cells.

        With `clear_marks`, every other mark on the board is cleared.
        """
        if clear_marks:
            self._board.touch_marked()
        self._edit = Edit.DEDUCED_ONLY if clear_marks else Edit.DEDUCED

    def take_step(self, step: Step, direction: Direction) -> None:
        """Undo or redo the history's next step."""
        if step.placement.first_cell is not None:
            self.place_mines(step.placement.first_cell)
        for snapshot in step.snapshots:
            self._board.touch_tiles(snapshot)

        def restore() -> None:
            for snapshot in reversed(step.snapshots):
                self._board.restore(snapshot)

        self._overwrite = restore
        self._placement = step.placement
        self._moves = step.moves
        self._direction = direction

    def start_over(self, params: Params, placement: Placement) -> None:
        """Hide every cell, clear every mark, and forget the history and the clock."""
        self._data.plane_filled_for = None
        self._overwrite = self._board.hide_all
        self._params = params
        self._placement = placement
        self._new_history = History()
        self._moves = MoveLog.of()

    def load(
        self,
        bands: Iterable[tuple[Plane, int, Array]],
        placement: Placement,
        history: History,
        moves: MoveLog | None,
    ) -> None:
        """Fill a new game's planes. A band is a plane, the index of a first word, and words.

        This writes the planes at once, so a game that fails to load must be thrown away.
        """
        for band in bands:
            self._board.write_words(*band)
        self._board.touch_marked(or_open=True)
        self._placement = placement
        self._new_history = history
        self._moves = moves

    # Finishing

    def commit(self) -> None:
        """Write and publish what has been staged."""
        if self._is_published:  # by a move within one tile
            return
        if self._new_history is None:
            backup = new_snapshot(self._backend, self._board.shape, self._board.touched_tiles())
            if backup is not None and backup.count > 0:
                self._board.snapshot(backup)
            self._backup = backup
        if self._direction is not None and self._backup is None:
            raise MemoryError(f"there is no room for the copy that {self._direction.value} needs")
        if self._can_roll_back:
            self._write_and_publish()
        else:
            with progress.watched_by(None), suppress(MemoryError):  # `close` tries again
                self._write_and_publish()

    @property
    def must_be_finished(self) -> bool:
        """Whether the summary is out of date until `close` has succeeded."""
        return self._is_half_written and not self._can_roll_back

    def close(self) -> None:
        """Leave a whole game, however far the change got. A call that raises may be repeated."""
        if self._is_published and not self._needs_release:
            return
        with progress.watched_by(None):
            if self.must_be_finished:
                self._write_and_publish()
            elif self._is_half_written:
                self._roll_back()
            self._board.release()

    @property
    def _is_published(self) -> bool:
        return self._data.summary.changes != self._before.changes

    @property
    def _is_half_written(self) -> bool:
        return self._has_begun_writing and not self._is_published

    @property
    def _can_roll_back(self) -> bool:
        return self._backup is not None or self._edit is Edit.OPEN

    def _write_and_publish(self) -> None:
        self._has_begun_writing = True
        if self._overwrite is not None:
            self._overwrite()
        if self._backup is None:  # the pending cells are then the only way back
            result = self._board.commit(self._edit)
        else:
            result = self._board.commit_and_release(self._edit)
            self._needs_release = False
        self._publish(result)

    def _publish(self, result: CommitResult) -> None:
        before = self._before
        elapsed = self._data.summary.elapsed  # a watcher may have set the clock meanwhile
        moves = self._moves
        if self._new_history is not None:
            history = self._new_history
            elapsed = 0.0
        elif self._direction is not None:
            assert self._backup is not None
            way_back = Step((self._backup,), before.placement, moves=before.moves)
            history = before.history.after_step(self._direction, way_back)
        elif result.changed:
            history = before.history.after_move(self._backup, before.placement, self._group, moves)
            moves = moves.plus(*self.click, elapsed) if moves and self.click else None
        else:
            history = before.history
        self._data.summary = Summary(
            self._params,
            self._placement,
            result.counts,
            history,
            elapsed,
            before.changes + 1,
            moves,
        )

    def _roll_back(self) -> None:
        if self._backup is None:
            self._board.commit(Edit.HIDE)
        else:
            self._needs_release = True
            self._board.release()  # one that was stopped midway leaves the worklist unusable
            self._board.touch_tiles(self._backup)
            self._board.restore(self._backup)
            self._board.commit(Edit.NONE)
        self._has_begun_writing = False


def cell_list(backend: Backend, cells: Iterable[Cell] | Array) -> tuple[Array, Array]:
    """Return cells from the host as the arrays of rows and of columns that a move takes."""
    rows, columns = np.array(cells, np.int64).T
    return backend.asarray(rows, np.int64), backend.asarray(columns, np.int64)
