"""A session on a position: it can be analysed, but not played, since it has no layout."""

from gpucomb.mines.position import Position
from gpucomb.session.base import Session


class PositionSession(Session[Position]):
    """Positions, one after another. There are no moves, and so nothing to undo or autosave."""

    def __init__(self, position: Position) -> None:
        super().__init__()
        self.game = position

    def load(self, game: Position) -> None:
        self.game = game
        self.on_game_replaced()

    def change(self, mines: int | None, grid: str) -> None:
        """Take the same symbols with another total, or on the other grid."""
        self.load(Position(self.game.symbols(), mines, grid=grid))

    @property
    def title(self) -> str:
        return f"a position, {self.game.rows:,} x {self.game.columns:,} {self.game.grid}"

    @property
    def status_text(self) -> str:
        return "Mines: not known." if self.game.mines is None else f"Mines: {self.game.mines:,}."

    @property
    def change_key(self) -> object:
        return id(self.game)
