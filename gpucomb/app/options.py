"""What the user asked for, and the game that follows from it."""

from typing import NamedTuple

from gpucomb.app.meter import terminal_progress
from gpucomb.compute.select import name_of, open_backend
from gpucomb.grid import Cell, Shape
from gpucomb.mines.game import Game
from gpucomb.mines.levels import DEFAULT_LEVEL, LEVELS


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

    @property
    def shape(self) -> Shape:
        level = LEVELS[self.level or DEFAULT_LEVEL]
        return Shape(self.grid or "hex", self.rows or level.rows, self.columns or level.columns)

    @property
    def backend_name(self) -> str:
        return "auto" if self.backend is None else self.backend

    def game(self, preferred_card: int | None = None) -> Game:
        shape, level = self.shape, LEVELS[self.level or DEFAULT_LEVEL]
        backend = open_backend(self.backend_name, preferred_card)
        with terminal_progress():
            return Game(
                shape.rows,
                shape.columns,
                level.mines_for(shape.cells) if self.mines is None else self.mines,
                grid=shape.grid,
                seed=self.seed,
                start=self.start or "opening",
                lives=None if isinstance(self.lives, str) else self.lives or 1,
                backend=name_of(backend.name, backend.device),
            )


class Framing(NamedTuple):
    """How a still picture is taken."""

    size: tuple[int, int] = (1280, 720)
    time: float | None = None  # since the last reveal; None is at rest
    centre: Cell | None = None
    columns: int | None = None
