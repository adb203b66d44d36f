"""The board that the user asked for, on the command line or in a dialog."""

from pathlib import Path
from typing import NamedTuple, Self

from gpucomb import validate
from gpucomb.compute.protocols import Backend
from gpucomb.compute.select import open_backend
from gpucomb.formats.dispatch import open_any, open_as, require_minesweeper
from gpucomb.grid import Shape
from gpucomb.mines import arguments
from gpucomb.mines.game import Game, game_of
from gpucomb.mines.levels import DEFAULT_LEVEL, LEVELS, Level, default_lives, default_start
from gpucomb.mines.params import Params
from gpucomb.mines.position import Position
from gpucomb.mines.state import GameState


class BoardOptions(NamedTuple):
    """The options that describe a board. An option that was not given is None."""

    level: str | None = None
    grid: str | None = None
    rows: int | None = None
    columns: int | None = None
    mines: int | str | None = None
    seed: int | None = None
    start: str | None = None
    lives: int | str | None = None  # a count, or "unlimited"
    backend: str | None = None
    file: Path | None = None

    @classmethod
    def like(cls, state: GameState) -> Self:
        """The options for a new game of the same kind as this one."""
        params = state.params
        return cls(
            grid=state.shape.grid,
            rows=state.shape.rows,
            columns=state.shape.columns,
            mines=params.mines,
            start=params.next_start,
            lives=params.lives or "unlimited",
        )

    @property
    def given(self) -> list[str]:
        """The names of the options that were given, apart from `backend` and `file`."""
        names = (name for name in self._fields if name not in ("backend", "file"))
        return [name for name in names if getattr(self, name) is not None]

    @property
    def shape(self) -> Shape:
        """The grid and the size. The level supplies any side that was not given."""
        level = self._level
        rows = self.rows or level.rows
        columns = self.columns or level.columns
        return validate.shape(self.grid or "hex", rows, columns)

    def params(self) -> Params:
        """Check and return the mines, seed, start and lives. With no seed, each call draws one."""
        shape = self.shape
        mines = self._level.mines_for(shape.cells) if self.mines is None else self.mines
        start = self.start or default_start(self.level)
        return arguments.params(shape, mines, self.seed, start, self._lives)

    def open_backend(self, preferred_card: int | None = None) -> Backend:
        """Open the backend that was asked for, on `preferred_card` unless it names a card."""
        name = "auto" if self.backend is None else self.backend
        return open_backend(name, preferred_card, make_current=True)

    def make_game(self, backend: Backend) -> Game:
        """Return a new game, or the game in `file`. Refuse options that contradict the file."""
        if self.file is None:
            return game_of(GameState(backend, self.shape, self.params()))
        return self._checked(open_as(Game, self.file, backend, self.grid, self._lives).game)

    def make_game_or_position(self, backend: Backend) -> Game | Position:
        """Return a new game, or the game or position in `file`."""
        if self.file is None:
            return self.make_game(backend)
        opened, _ = open_any(self.file, backend, self.grid, self._lives)
        game = require_minesweeper(opened, self.file)
        if isinstance(game, Game):
            return self._checked(game)
        for name in self.given:
            if name not in ("mines", "grid"):
                option = f"--{name} {getattr(self, name)}"
                raise ValueError(f"{option} does not apply to {self.file}, which holds {game!r}")
        return position_as_asked(game, str(self.file), self.mines, self.grid)

    def _checked(self, game: Game) -> Game:
        for name in self.given:
            if not self._agrees_with(game, name):
                raise ValueError(
                    f"--{name} {getattr(self, name)} contradicts {self.file}, which holds {game!r}"
                )
        return game

    @property
    def _level(self) -> Level:
        return LEVELS[self.level or DEFAULT_LEVEL]

    @property
    def _lives(self) -> int | None:
        if isinstance(self.lives, str):
            return None
        return self.lives or default_lives(self.level)

    def _agrees_with(self, game: Game, name: str) -> bool:
        if name == "level":
            return self._level == (game.rows, game.columns, game.mines)
        if name == "lives":
            return self._lives == game.lives
        if name == "mines":
            return arguments.mine_count(self.mines, game.rows * game.columns) == game.mines
        return bool(getattr(self, name) == getattr(game, name))


def position_as_asked(
    position: Position, source: str, mines: int | str | None, grid: str | None
) -> Position:
    """Return the position with the total that --mines gives.

    Raises ValueError if --mines or --grid contradicts the position. `source` names its file.
    """
    if grid not in (None, position.grid):
        raise ValueError(f"--grid {grid} contradicts {source}, which holds {position!r}")
    if mines is None:
        return position
    total = arguments.mine_count(mines, position.rows * position.columns)
    if position.mines not in (None, total):
        raise ValueError(f"--mines {mines} contradicts {source}, which holds {position!r}")
    return Position(position.symbols(), total, grid=position.grid)
