"""A game of Minesweeper, as the rest of gpucomb sees it: the rules, above either backend.

`Game` checks a caller's arguments, and hands them to a GameState. The solver, the file formats and
the renderer use the GameState directly.
"""

import itertools
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace

from gpucomb import validate
from gpucomb.compute.flood_plan import FloodPolicy
from gpucomb.compute.protocols import Backend, Board, Deduction
from gpucomb.compute.types import Array, CellCounts, Checksum, Ending, Plane, SizeCounts
from gpucomb.grid import Cell, Shape
from gpucomb.mines.history import Direction, History
from gpucomb.mines.moves import Action, MoveLog
from gpucomb.mines.params import Params, Placement, Status
from gpucomb.mines.summary import Summary
from gpucomb.mines.transaction import GameData, Transaction, cell_list
from gpucomb.symbols import Symbol

# `symbol_at` reads a square of this side, which costs little more than one cell, and keeps a few.
_SQUARE_SIDE = 32
_MAX_SQUARES_KEPT = 64
_ENDINGS = {Status.WON: Ending.WON, Status.LOST: Ending.LOST}

# Shared by all games, so that a revision alone tells one position from any other.
_revisions = itertools.count()


class GameState:
    """A board, its counts and its history. Every change to them goes through `transact`.

    Threads take turns: each method that touches the board holds `lock`. A caller must hold `lock`
    too, if several calls are to see one position.

    Arrays are NumPy's on the CPU backend, and CuPy's on CUDA. Every move waits for the card. A
    method that returns an array does not.
    """

    def __init__(
        self, backend: Backend, shape: Shape, params: Params, board: Board | None = None
    ) -> None:
        self.backend = backend
        self.shape = shape
        self.revision = next(_revisions)  # changes whenever a cell may have
        self.flood_policy: FloodPolicy | None = None  # for tests and benchmarks to try others
        self.rewinds = 0  # how often an undo, a redo or a new start has been tried
        self.lock = threading.RLock()
        self._board = board or backend.new_board(shape)
        self._data = GameData(Summary(params, moves=MoveLog.of()))
        self.is_in_transaction = False
        self._unclosed: Transaction | None = None
        self._shown_squares: dict[Cell, Array] = {}  # on the host, by their top left cells

    @classmethod
    def from_mines(cls, backend: Backend, mask: Array, grid: str, lives: int | None) -> "GameState":
        """Return a game on a given layout, from a 2-D mask on the host or a card."""
        state = cls(backend, Shape(grid, *mask.shape), Params(0, None, "any", lives))
        state.transact(lambda transaction: transaction.copy_mines(mask))
        return state

    # Where the game stands

    @property
    def summary(self) -> Summary:
        """Where the game stands, at one moment. Reading it does not wait for a move under way."""
        unclosed = self._unclosed
        if unclosed is not None and unclosed.must_be_finished:
            with self.lock:
                self._recover()
        return self._data.summary

    @property
    def params(self) -> Params:
        """What the game was made with."""
        return self.summary.params

    @property
    def total_mines(self) -> int:
        """How many mines the board holds."""
        return self.params.mines

    @property
    def placement(self) -> Placement:
        """Whether the mines have been placed, and around which cell."""
        return self.summary.placement

    @property
    def counts(self) -> CellCounts:
        """The open safe cells, the exploded mines and the flags."""
        return self.summary.counts

    @property
    def history(self) -> History:
        """The steps that undo and redo can take."""
        return self.summary.history

    @property
    def status(self) -> Status:
        """Whether the game is ready, being played, won or lost."""
        return self.summary.status(self.shape.cells)

    @property
    def elapsed(self) -> float:
        """The seconds on the clock. A game runs no clock of its own: the caller sets this."""
        return self.summary.elapsed

    @elapsed.setter
    def elapsed(self, seconds: float) -> None:
        with self.lock:
            self._data.summary = self.summary._replace(elapsed=seconds)

    @property
    def is_over(self) -> bool:
        """Whether the game is won or lost."""
        return self.status in _ENDINGS

    @property
    def no_guess_start(self) -> Cell | None:
        """The cell from which a no-guess layout is solvable, even after a restart; or None."""
        return self.placement.first_cell if self.params.start == "no-guess" else None

    @property
    def first_reveal_is_safe(self) -> bool:
        """Whether the first reveal is still to come, and some cell is promised safe for it."""
        if self.placement.is_done:
            return self.status == Status.READY and self.no_guess_start is not None
        return self.params.start != "any" or self.params.mines == 0

    # Reading the board

    def symbols(
        self, rows: range, columns: range, show_frontier: bool = False, show_ending: bool = True
    ) -> Array:
        """Return what the cells show, as uint8. See `Board.symbols`.

        Without `show_ending`, a finished game does not show its mines.
        """
        with self.lock:
            self._recover()
            ending = _ENDINGS.get(self.status) if show_ending else None
            if ending is None:
                return self._board.symbols(rows, columns, Ending.UNDECIDED, show_frontier)
            return self._board.symbols(rows, columns, ending)

    def symbol_at(self, cell: Cell) -> Symbol:
        """Return what one cell shows.

        The cells around it are read too, and kept until the next move. Waits for the card, unless
        the cell was kept.
        """
        row, column = cell
        top = row - row % _SQUARE_SIDE
        left = column - column % _SQUARE_SIDE
        with self.lock:
            self._recover()
            # Inside a move, cells change from one call to the next.
            if self.is_in_transaction or len(self._shown_squares) > _MAX_SQUARES_KEPT:
                self._shown_squares.clear()
            square = self._shown_squares.get((top, left))
            if square is None:
                rows = range(top, min(top + _SQUARE_SIDE, self.shape.rows))
                columns = range(left, min(left + _SQUARE_SIDE, self.shape.columns))
                square = self.backend.to_host(self.symbols(rows, columns))
                self._shown_squares[top, left] = square
            return Symbol(square.item(row - top, column - left))

    def mine_mask(self, rows: range, columns: range) -> Array:
        """Return where the mines are. Raises RuntimeError if they have not been placed."""
        with self.lock:
            self.require_layout()
            return self._board.unpack(rows, columns)

    def require_layout(self) -> None:
        """Raise RuntimeError unless the mines have been placed."""
        if not self.placement.is_done:
            raise RuntimeError("there is no layout yet: the first reveal lays the mines")

    def bin_counts(self, rows: range, columns: range) -> Array:
        """Return the fractions of each kind of cell in square bins. See `Board.bin_counts`."""
        with self.lock:
            self._recover()
            return self._board.bin_counts(rows, columns)

    def opening_sizes(self) -> SizeCounts:
        """Return how many zeros each opening holds.

        Raises RuntimeError if the mines have not been placed. Waits for the card.
        """
        with self.lock:
            self.require_layout()
            if self.is_in_transaction:  # on a card, a flood may be using the same labels
                raise RuntimeError("openings cannot be counted from inside a move")
            return self._board.opening_sizes()

    def count_isolated(self) -> int:
        """Return how many safe cells no opening reveals.

        Raises RuntimeError if the mines have not been placed. Waits for the card.
        """
        with self.lock:
            self.require_layout()
            return self._board.count_isolated()

    def checksum(self, plane: Plane) -> Checksum:
        """Return a plane's hash, and how many of its cells are set. Waits for the card."""
        with self.lock:
            self._recover()
            return self._board.checksum(plane)

    def read_words(self, plane: Plane, start: int, stop: int) -> Array:
        """Return a copy of a plane's words from `start` to `stop`, or to the plane's end."""
        with self.lock:
            self._recover()
            return self._board.read_words(plane, start, stop)

    @contextmanager
    def borrowed_board(self) -> Iterator[Board]:
        """Lend the board itself, under the lock, to the sectors or the benchmark's checks.

        The borrower must leave the pending plane empty. If it writes to any other plane, it must
        `reset` the game.
        """
        with self.lock:
            self._recover()
            yield self._board

    def new_deduction(self) -> Deduction:
        """Return a new deduction on the board. It may stage cells only inside a transaction."""
        return self.backend.new_deduction(self._board)

    # Moves

    def reveal(self, rows: Array, columns: Array) -> int:
        """Open a list of cells, and return how many safe cells opened."""
        with self.lock:
            first = self._first_openable(rows, columns)
            if first is None or self.is_over:
                return 0

            def stage(transaction: Transaction) -> None:
                transaction.click = (Action.REVEAL, first) if rows.size == 1 else None
                transaction.place_mines(first)
                transaction.reveal(rows, columns)
                transaction.flood(self.flood_policy)

            return self._count_opened(stage)

    def reveal_cell(self, cell: Cell) -> int:
        """Open one cell, and return how many safe cells opened."""
        with self.lock:
            summary = self.summary
            if not summary.placement.is_done:
                return self._reveal_first(cell)
            if summary.status(self.shape.cells) in _ENDINGS:
                return 0
            return self._open_cell(cell, is_chord=False)

    def chord(self, cell: Cell) -> int:
        """Open around a number, and return how many safe cells opened."""
        with self.lock:
            if self.status != Status.PLAYING:
                return 0
            return self._open_cell(cell, is_chord=True)

    def mark(self, rows: Array, columns: Array, to: Symbol) -> None:
        """Set the mark of a list of cells."""
        with self.lock:
            self._first_openable(rows, columns)
            if not self.is_over:
                self.transact(lambda transaction: transaction.mark(rows, columns, to))

    def mark_cell(self, cell: Cell, to: Symbol | None) -> Symbol:
        """Set one cell's mark, or cycle it if `to` is None. Return what the cell then shows."""
        marks = []
        with self.lock:
            if not self.is_over:
                self.transact(lambda transaction: marks.append(transaction.mark_cell(cell, to)))
            return marks[0] if marks and marks[0] is not None else self.symbol_at(cell)

    def take_step(self, direction: Direction) -> bool:
        """Undo or redo a step, and tell whether there was one."""
        with self.lock:
            step = self.history.next_step(direction)
            if step is not None:
                self.rewinds += 1
                self.transact(lambda transaction: transaction.take_step(step, direction))
            return step is not None

    def place_mines(self, first: Cell) -> None:
        """Place the mines as a first reveal of this cell would, and open nothing."""
        self.transact(lambda transaction: transaction.place_mines(first))

    def restart(self) -> None:
        """Hide every cell, and keep the layout."""
        with self.lock:
            self._start_over(self.params, self.placement)

    def reset(self, seed: int | None, mines: int | None = None) -> None:
        """Start a new game of the same kind, in the same memory. If `seed` is None, draw one."""
        with self.lock:
            old = self.params
            mines = old.mines if mines is None else mines
            params = replace(old, mines=mines, seed=validate.seed(seed), start=old.next_start)
            self._start_over(params, Placement())

    def load(
        self,
        bands: Iterable[tuple[Plane, int, Array]],
        placement: Placement,
        history: History | None = None,
        moves: MoveLog | None = None,
    ) -> None:
        """Fill a new game from stored planes. See `Transaction.load`."""
        self.transact(
            lambda transaction: transaction.load(bands, placement, history or History(), moves)
        )

    def copy(self) -> "GameState":
        """Return an independent game on the same backend."""
        with self.lock:
            self._recover()
            board = self.backend.copy_board(self._board)
            other = GameState(self.backend, self.shape, self.params, board)
            other._data.summary = self.summary
            return other

    def cell_list(self, cells: Iterable[Cell] | Array) -> tuple[Array, Array]:
        """Return cells from the host as the arrays of rows and of columns that a move takes."""
        return cell_list(self.backend, cells)

    def transact(self, stage: Callable[[Transaction], None], group: object = None) -> None:
        """Make the change that `stage` describes, whole or not at all.

        Consecutive moves of one `group` make one step for undo.

        A context manager would not do in place of `stage`. Ctrl+C can land on the way into an
        `__exit__`, which would leave the transaction open.
        """
        with self.lock:
            if self.is_in_transaction:
                raise RuntimeError("a move cannot be made from inside another move")
            self._recover()
            transaction = Transaction(self.backend, self._board, self._data, group)
            try:
                try:
                    self.is_in_transaction = True
                    self._unclosed = transaction
                    stage(transaction)
                    transaction.commit()
                finally:
                    self.is_in_transaction = False
            finally:
                self.is_in_transaction = False  # again, in case Ctrl+C landed on the line above
                # The outcome is decided by now. If there is no memory even to tidy up, the next
                # call that needs the board does that first.
                try:  # noqa: SIM105  (`suppress` would be a twentieth of a click's time)
                    self._recover()
                except MemoryError:
                    pass

    def _recover(self) -> None:
        """Close the last transaction, if it is over but not yet closed. The lock must be held.

        A progress watcher may read the board from inside a move, and see the move half made. The
        new revision tells such a reader to read again.
        """
        if self._unclosed is not None and not self.is_in_transaction:
            self.revision = next(_revisions)
            self._shown_squares.clear()
            self._unclosed.close()
            self._unclosed = None

    def _reveal_first(self, cell: Cell) -> int:
        """Lay the mines around a cell and open it, unless it is marked."""
        moves = self.summary.moves
        may_have_marks = moves is None or moves.size > 0

        def stage(transaction: Transaction) -> None:
            if not may_have_marks or self.symbol_at(cell) == Symbol.HIDDEN:
                transaction.place_mines(cell)
                transaction.open_cell(cell, False, self.flood_policy)

        return self._count_opened(stage)

    def _open_cell(self, cell: Cell, is_chord: bool) -> int:
        policy = self.flood_policy
        return self._count_opened(lambda transaction: transaction.open_cell(cell, is_chord, policy))

    def _count_opened(self, stage: Callable[[Transaction], None]) -> int:
        before = self.summary.counts.safe
        self.transact(stage)
        return self.summary.counts.safe - before

    def _start_over(self, params: Params, placement: Placement) -> None:
        self.rewinds += 1
        self.transact(lambda transaction: transaction.start_over(params, placement))

    def _first_openable(self, rows: Array, columns: Array) -> Cell | None:
        """Return the first listed cell that is hidden and unmarked, or None.

        Raises IndexError if any listed cell is off the board.
        """

        def cell_at(index: int) -> Cell:
            row = self.backend.to_host(rows[index : index + 1])
            column = self.backend.to_host(columns[index : index + 1])
            return int(row.item()), int(column.item())

        self._recover()
        off_board, openable = self._board.check_cells(rows, columns)
        if off_board is not None:
            raise validate.off_board(self.shape, *cell_at(off_board))
        return None if openable is None else cell_at(openable)
