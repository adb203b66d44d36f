"""A game of Minesweeper: the rules, written once, above either backend."""

import copy
import os
from collections.abc import Callable
from dataclasses import asdict, dataclass, replace
from enum import StrEnum
from functools import partial
from typing import Any, NamedTuple, Self, overload

import numpy as np
from numpy.typing import ArrayLike

from gpucomb import memory, progress, validate
from gpucomb.compute.protocols import Backend, Board
from gpucomb.compute.select import name_of, open_backend
from gpucomb.compute.tiling import bands
from gpucomb.compute.types import Array, CellCounts, Ending
from gpucomb.errors import BackendError
from gpucomb.grid import Cell, Shape
from gpucomb.mines import arguments, text
from gpucomb.mines.history import History
from gpucomb.mines.placement import STARTS, copy_mines, lay_mines
from gpucomb.symbols import Symbol

Integer = int | np.integer[Any]

_EVERYTHING = slice(None)
_PLANES = ("mine", "flag", "unsure", "tile_counts")


class Status(StrEnum):
    """Where a game stands. It is READY until its first reveal."""

    READY = "ready"
    PLAYING = "playing"
    WON = "won"
    LOST = "lost"


@dataclass(frozen=True)
class Params:
    """What is fixed when a game is made."""

    mines: int
    seed: int | None
    start: str
    lives: int | None


@dataclass(frozen=True)
class Counters:
    """What moves change, besides the planes. It is replaced whole, so it is never half changed."""

    laid: bool = False
    first: Cell | None = None  # of the reveal that laid the mines
    revealed: int = 0
    exploded: int = 0
    flags: int = 0
    elapsed: float = 0.0


class Game:
    """A board and its rules. Cells are (row, column), from (0, 0) at the top left.

    Args:
        rows, columns: The board's size.
        mines: A count, or a density such as "18%". None keeps the density of 30 in 8 x 21.
        grid: "hex" or "square".
        seed: From 0 to 2**64 - 1; None draws one. With the first cell, it fixes the layout.
        start: What the first reveal is promised: "opening", "safe", "any" or "no-guess".
        lives: How many exploded mines lose the game; None never loses.
        backend: "auto", "cpu", "cuda" (CuPy's current card) or "cuda:N".

    A mistake leaves the game as it was. So does Ctrl+C, unless the move was just being completed:
    no move is ever half made. On CUDA, a move uses the current stream and waits for it.
    """

    def __init__(
        self,
        rows: Integer = 8,
        columns: Integer = 21,
        mines: Integer | str | None = None,
        *,
        grid: str = "hex",
        seed: Integer | None = None,
        start: str = "opening",
        lives: Integer | None = 1,
        backend: str = "auto",
    ) -> None:
        shape = validate.shape(grid, rows, columns)
        terms = Params(
            arguments.mine_count(mines, shape.cells),
            validate.seed(seed),
            validate.choice("start", start, STARTS),
            arguments.lives(lives),
        )
        self._set_up(open_backend(backend), shape, terms, Counters())

    def _set_up(self, backend: Backend, shape: Shape, terms: Params, score: Counters) -> None:
        self._backend, self._shape, self._terms, self._score = backend, shape, terms, score
        self._board = backend.board(shape)
        self._history, self._revision = History(), 0
        self._laid_around: Cell | None = (
            None  # the first cell that the mine plane was last laid for
        )

    @classmethod
    def from_mines(
        cls, mask: Any, grid: str = "hex", lives: Integer | None = 1, backend: str = "auto"
    ) -> Self:
        """A game on a given layout: a 2-D array of booleans or 0/1, on the host or a card."""
        mask = arguments.layout(mask)
        rows, columns = mask.shape
        game = cls(rows, columns, 0, grid=grid, start="any", lives=lives, backend=backend)
        mines = copy_mines(game._backend, game._board, mask)
        if mines == mask.size:
            raise ValueError("mask must leave at least one safe cell, but it is all mines")
        game._terms = replace(game._terms, mines=mines, seed=None)
        game._score = Counters(laid=True)
        return game

    def reveal(self, row: ArrayLike, column: ArrayLike) -> int:
        """Open a cell, or with index arrays many at once. Return how many safe cells opened.

        The first reveal lays the mines, around the first listed cell that is not marked.
        """
        rows, columns, first = self._cells(row, column)
        if first is None or self._over:
            return 0

        def begin() -> None:
            lay(self, first)
            self._board.reveal(rows, columns)

        return self._move(begin)

    def chord(self, row: Integer, column: Integer) -> int:
        """Reveal around a number that its flags account for. Return how many safe cells opened."""
        cell = validate.cell(self._shape, row, column)
        if self.status != Status.PLAYING:
            return 0
        return self._move(lambda: self._board.chord(*cell))

    @overload
    def mark(self, row: Integer, column: Integer, to: Symbol | None = None) -> Symbol: ...
    @overload
    def mark(self, row: ArrayLike, column: ArrayLike, to: Symbol) -> None: ...
    def mark(self, row: Any, column: Any, to: Symbol | None = None) -> Symbol | None:
        """Cycle a cell's mark, or set it `to` HIDDEN, FLAG or UNSURE. Return what it now shows.

        With `to`, index arrays mark many cells at once, and the result is None.
        """
        if to is None:
            accepts = "an integer (index arrays need `to`)"
            shown = self._symbol_at(*validate.cell(self._shape, row, column, accepts))
            if shown not in arguments.MARKS:
                return shown
            to = arguments.MARKS[(arguments.MARKS.index(shown) + 1) % len(arguments.MARKS)]
        to = arguments.mark(to)
        rows, columns, _ = self._cells(row, column)
        if not self._over:
            with progress.uninterrupted():
                self._board.touch_cells(rows, columns)
                change_cells(self, lambda: self._board.mark(rows, columns, to))
        single = validate.is_integer(row) and validate.is_integer(column)
        return self._symbol_at(int(row), int(column)) if single else None

    def undo(self) -> bool:
        """Take back the last step, a losing one too. Tell whether there was one.

        History holds 128 MB. The oldest steps go first, and a larger move clears it.
        """
        return bool(self._history.done) and self._cross(backward=True)

    def redo(self) -> bool:
        """Replay the step last undone, unless a move has been made since."""
        if self._history.undone and (first := self._history.undone[-1].other_score.first):
            lay(self, first)  # a first reveal that failed may have overwritten them
        return bool(self._history.undone) and self._cross(backward=False)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the game (.comb), or only its layout (.mbf or .txt). It replaces a file whole."""
        from gpucomb.formats.dispatch import save  # which is built on Game

        save(self, path)

    def restart(self) -> None:
        """Hide every cell and clear every mark. Mines that are laid stay where they are."""
        with progress.uninterrupted():
            self._board.hide_all()
            self._score, self._history = Counters(self._score.laid, self._score.first), History()
            self._revision += 1

    def symbols(
        self, rows: slice = _EVERYTHING, columns: slice = _EVERYTHING, on_device: bool = False
    ) -> Array:
        """What the cells show, as a uint8 copy of Symbol values.

        It is a NumPy array or, with `on_device` on CUDA, a CuPy array that never visits the host.
        """
        ending = self._ending
        window = self._window(rows, columns, on_device)
        return self._copy_out(partial(self._board.symbols, ending=ending), *window, np.uint8)

    def mine_mask(
        self, rows: slice = _EVERYTHING, columns: slice = _EVERYTHING, on_device: bool = False
    ) -> Array:
        """Where the mines are, as a boolean copy. The arguments are those of `symbols`."""
        window = self._window(rows, columns, on_device)
        if not self._score.laid:
            raise RuntimeError("there is no layout yet: the first reveal lays the mines")
        return self._copy_out(self._board.unpack, *window, np.bool_)

    @property
    def status(self) -> Status:
        if self.lives is not None and self.exploded >= self.lives:
            return Status.LOST
        if self.revealed == self._shape.cells - self.mines:
            return Status.WON
        return Status.PLAYING if self.revealed or self.exploded else Status.READY

    @property
    def revealed(self) -> int:
        """How many safe cells are open."""
        return self._score.revealed

    @property
    def exploded(self) -> int:
        return self._score.exploded

    @property
    def mines_left(self) -> int:
        """The mines, less flags and exploded mines. It may be negative, and is 0 after a win."""
        return 0 if self.status == Status.WON else self.mines - self._score.flags - self.exploded

    @property
    def rows(self) -> int:
        return self._shape.rows

    @property
    def columns(self) -> int:
        return self._shape.columns

    @property
    def grid(self) -> str:
        return self._shape.grid

    @property
    def mines(self) -> int:
        return self._terms.mines

    @property
    def seed(self) -> int | None:
        """None for a given layout."""
        return self._terms.seed

    @property
    def start(self) -> str:
        return self._terms.start

    @property
    def lives(self) -> int | None:
        """How many lives the game began with."""
        return self._terms.lives

    @property
    def elapsed(self) -> float:
        """Seconds on the clock. The game only keeps it: whoever runs a clock sets it."""
        return self._score.elapsed

    @elapsed.setter
    def elapsed(self, seconds: float) -> None:
        self._score = replace(self._score, elapsed=validate.seconds("elapsed", seconds))

    @property
    def backend(self) -> str:
        """Where the game runs: "cuda" or "cpu"."""
        return self._backend.name

    @property
    def device(self) -> int | None:
        """The card's number, or None on the CPU."""
        return self._backend.device

    def __repr__(self) -> str:
        return (
            f"<Game {self.rows:,} x {self.columns:,} {self.grid}, {self.status}: "
            f"{self.revealed:,} of {self._shape.cells - self.mines:,} safe cells open, "
            f"{self.mines_left:,} of {self.mines:,} mines left>"
        )

    def __str__(self) -> str:
        if self.rows > text.MOST_ROWS or self.columns > text.MOST_COLUMNS:
            return repr(self)
        return text.board_text(self.symbols(), self.grid)

    def __copy__(self) -> Self:
        return copy.deepcopy(self)  # shared planes under separate scores would be no game

    def __deepcopy__(self, memo: dict[int, object]) -> Self:
        twin = type(self).__new__(type(self))
        twin._set_up(self._backend, self._shape, self._terms, self._score)
        for name in _PLANES:
            self._backend.copyto(getattr(twin._board, name), getattr(self._board, name))

        def duplicate(array: Array) -> Array:
            self._backend.copyto(new := self._backend.empty(array.size, array.dtype), array)
            return new

        twin._history = self._history.converted(duplicate)
        return twin

    def __getstate__(self) -> dict[str, Any]:
        planes = [getattr(self._board, name) for name in _PLANES]
        memory.require_on_host(sum(plane.nbytes for plane in planes), "pickling this game")
        return {
            "backend": name_of(self.backend, self.device),
            "shape": asdict(self._shape),
            "terms": asdict(self._terms),
            "score": asdict(self._score),
            "planes": [self._backend.to_host(plane) for plane in planes],
            "history": self._history.converted(self._backend.to_host),
        }

    def __setstate__(self, state: dict[str, Any]) -> None:
        try:
            backend = open_backend(state["backend"])
        except BackendError:  # pickled on another machine
            backend = open_backend("auto")
        terms, score = Params(**state["terms"]), Counters(**state["score"])
        self._set_up(backend, Shape(**state["shape"]), terms, score)
        for name, plane in zip(_PLANES, state["planes"], strict=True):
            backend.copyto(getattr(self._board, name), plane)
        self._history = state["history"].converted(
            lambda array: backend.asarray(array, array.dtype)
        )

    @property
    def _over(self) -> bool:
        return self.status in (Status.WON, Status.LOST)

    @property
    def _ending(self) -> Ending:
        return Ending[self.status.name] if self._over else Ending.UNDECIDED

    def _move(self, begin: Callable[[], None]) -> int:
        """Play a reveal or a chord, whole or not at all."""
        try:
            begin()
            self._board.flood()
            before = self._history.snapshot(self._backend, self._board)
            self._board.commit()
            change = self._board.recount()
            with progress.uninterrupted():
                if any(change):
                    self._history.add(before, self._score)
                self._finish(change, laid=True)
        except BaseException:
            with progress.uninterrupted():
                self._board.cancel()
                self._board.recount()
                self._finish(CellCounts(0, 0, 0))
            raise
        return change.safe

    def _cross(self, backward: bool) -> bool:
        with progress.uninterrupted():
            score = self._history.cross(self._board, self._score, backward)
            self._finish(self._board.recount())
            self._score = replace(score, elapsed=self.elapsed)
        return True

    def _finish(self, change: CellCounts, laid: bool = False) -> None:
        self._board.release()
        self._revision += 1
        self._score = replace(
            self._score,
            laid=self._score.laid or laid,
            first=self._laid_around if laid and not self._score.laid else self._score.first,
            revealed=self._score.revealed + change.safe,
            exploded=self._score.exploded + change.exploded,
            flags=self._score.flags + change.flags,
        )

    def _cells(self, row: Any, column: Any) -> tuple[Array, Array, Cell | None]:
        """Checked cells on the backend's side, and the first of them that may open."""
        if validate.is_integer(row) and validate.is_integer(column):
            row, column = np.array(validate.cell(self._shape, row, column))[:, None]
        rows, columns = arguments.cell_lists(self._backend, row, column)

        def listed(at: int) -> Cell:
            down, across = (self._backend.to_host(part[at : at + 1]) for part in (rows, columns))
            return int(down.item()), int(across.item())

        off_board, openable = self._board.check_cells(rows, columns)
        if off_board is not None:
            raise validate.off_board(self._shape, *listed(off_board))
        return rows, columns, None if openable is None else listed(openable)

    def _symbol_at(self, row: int, column: int) -> Symbol:
        return Symbol(self.symbols(slice(row, row + 1), slice(column, column + 1)).item())

    def _window(self, rows: slice, columns: slice, on_device: bool) -> tuple[range, range, bool]:
        return (
            validate.slice_to_range("rows", rows, self.rows),
            validate.slice_to_range("columns", columns, self.columns),
            validate.boolean("on_device", on_device),
        )

    def _copy_out(
        self,
        read: Callable[[range, range], Array],
        rows: range,
        columns: range,
        on_device: bool,
        dtype: type[np.generic],
    ) -> Array:
        size, purpose = (
            len(rows) * len(columns),
            f"a copy of {len(rows):,} x {len(columns):,} cells",
        )
        if on_device or self.device is None:
            self._backend.require_memory(size, purpose)
            return read(rows, columns)
        # In bands, so that a board which fills the card can still be read.
        memory.require_on_host(size, purpose)
        whole = np.empty((len(rows), len(columns)), dtype)
        for down, across in bands(*whole.shape):
            progress.report("Reading the board", down.start, len(rows))
            whole[down, across] = self._backend.to_host(read(rows[down], columns[across]))
        return whole


class Inside(NamedTuple):
    """What the renderer needs of a game, beyond its public face."""

    backend: Backend
    board: Board
    ending: Ending
    revision: int  # changes whenever a cell may have


def inside(game: Game) -> Inside:
    return Inside(game._backend, game._board, game._ending, game._revision)


def first_reveal_is_safe(game: Game) -> bool:
    """Whether a first reveal is still to come, and is sure to be safe at `first_cell`."""
    if game._score.laid:
        return game.status == Status.READY and no_guess_start(game) is not None
    return game.start != "any" or game.mines == 0


def lay(game: Game, first: Cell) -> None:
    """Lay the mines, if that is still to do. It counts only once a move has ended on them."""
    if not game._score.laid and game._laid_around != first:
        assert game.seed is not None
        game._laid_around = None
        lay_mines(game._backend, game._board, game.mines, game.seed, game.start, first)
        game._laid_around = first


def no_guess_start(game: Game) -> Cell | None:
    """The cell from which a no-guess layout is solvable. It stays promised after a restart."""
    return game._score.first if game.start == "no-guess" else None


def has_layout(game: Game) -> bool:
    return game._score.laid


def change_cells(
    game: Game, change: Callable[[], object], laid: bool = False, owner: object = None
) -> None:
    """End a move whose tiles are all touched: make its change, count up, and keep it for undo."""
    before = game._history.snapshot(game._backend, game._board)
    change()
    tile_counts = game._board.recount()
    if any(tile_counts) or before is None or game._board.differs(before):
        game._history.add(before, game._score, owner)
    game._finish(tile_counts, laid)


def restore(game: Game, seed: int | None, laid: bool, first: Cell | None) -> None:
    """Make a new game the one that has been written into its planes."""
    game._terms, game._laid_around = replace(game._terms, seed=seed), first
    game._board.touch_marked(or_open=True)
    game._finish(game._board.recount(), laid)


def reset(game: Game, seed: int | None, mines: int | str | None = None) -> None:
    """Make a game a new one of its kind, in the same memory: a large board would not fit twice."""
    start = "opening" if game.seed is None else game.start
    count = game.mines if mines is None else arguments.mine_count(mines, game._shape.cells)
    with progress.uninterrupted():
        game.restart()
        game._terms = replace(game._terms, mines=count, seed=validate.seed(seed), start=start)
        game._score, game._laid_around = Counters(), None


_Score = Counters  # the name in unversioned pickles
