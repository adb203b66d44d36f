"""What the user asked for, and the game that follows from it."""

from pathlib import Path
from typing import NamedTuple

from gpucomb.compute.select import name_of, open_backend
from gpucomb.formats.dispatch import open_as
from gpucomb.grid import Cell, Shape
from gpucomb.mines import arguments
from gpucomb.mines.game import Game
from gpucomb.mines.levels import DEFAULT_LEVEL, LEVELS
from gpucomb.progress_line import terminal_progress

_PLAIN_TERMS = ("grid", "rows", "columns", "seed", "start")


class BoardOptions(NamedTuple):
    """None is an option that was not given."""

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

    @property
    def shape(self) -> Shape:
        level = LEVELS[self.level or DEFAULT_LEVEL]
        return Shape(self.grid or "hex", self.rows or level.rows, self.columns or level.columns)

    @property
    def backend_name(self) -> str:
        return "auto" if self.backend is None else self.backend

    def game(self, preferred_card: int | None = None) -> Game:
        backend = open_backend(self.backend_name, preferred_card)
        with terminal_progress():
            return self.game_on(name_of(backend.name, backend.device))

    def game_on(self, backend: str) -> Game:
        lives = None if isinstance(self.lives, str) else self.lives or 1
        if self.file:
            return self._agreeing(open_as(Game, self.file, self.grid, backend, lives).game, lives)
        shape, level = self.shape, LEVELS[self.level or DEFAULT_LEVEL]
        return Game(
            shape.rows,
            shape.columns,
            level.mines_for(shape.cells) if self.mines is None else self.mines,
            grid=shape.grid,
            seed=self.seed,
            start=self.start or "opening",
            lives=lives,
            backend=backend,
        )

    def _agreeing(self, game: Game, lives: int | None) -> Game:
        cells, level = game.rows * game.columns, LEVELS[self.level or DEFAULT_LEVEL]
        agrees = {name: getattr(self, name) == getattr(game, name) for name in _PLAIN_TERMS}
        agrees["level"], agrees["lives"] = (
            level == (game.rows, game.columns, game.mines),
            lives == game.lives,
        )
        agrees["mines"] = arguments.mine_count(self.mines, cells) == game.mines
        for name, does in agrees.items():
            if (value := getattr(self, name)) is not None and not does:
                raise ValueError(f"--{name} {value} contradicts {self.file}, which holds {game!r}")
        return game


class Framing(NamedTuple):
    """How a still picture is taken."""

    size: tuple[int, int] = (1280, 720)
    time: float | None = None  # since the last reveal; None is at rest
    centre: Cell | None = None
    columns: int | None = None
