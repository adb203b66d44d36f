"""A session that goes over a game's moves, on a board of its own."""

import copy
from pathlib import Path

from gpucomb.mines.game import Game, state_of
from gpucomb.mines.levels import describe_board
from gpucomb.session.base import Session
from gpucomb.solver.review import replay, review


class ReviewSession(Session[Game]):
    """Shows a game as it stood before any of its moves. Raises as `review` does.

    Attributes:
        game: The board, which `go_to` winds back and forth.
        moves: All the moves.
        grades: The grade of each reveal and chord, by its index among the moves.
        index: That of the next move, or the number of moves at the end.
    """

    def __init__(self, game: Game) -> None:
        super().__init__()
        self.load(game)

    def load(self, game: Game) -> None:
        grades = review(game)
        *_, (self.game, _) = replay(game)
        self.moves = game.moves or ()
        graded = (index for index, move in enumerate(self.moves) if move.kind != "mark")
        self.grades = dict(zip(graded, grades, strict=True))
        self.index = len(self.moves)
        self.total_seconds = game.elapsed
        self._whole = copy.copy(game)
        self.go_to(0)
        self.on_game_replaced()

    def save(self, path: Path) -> None:
        self._whole.save(path)

    def go_to(self, index: int) -> None:
        """Show the position before a move."""
        while self.index > index and self.game.undo():
            self.index -= 1
        while self.index < index and self.game.redo():
            self.index += 1

    def step(self, direction: int, only_guesses: bool = False) -> None:
        """Go to the next reveal or chord, or with -1 the one before. Past the last is the end."""
        stops = [index for index, each in self.grades.items() if each.is_guess or not only_guesses]
        if direction > 0:
            self.go_to(
                min((index for index in stops if index > self.index), default=len(self.moves))
            )
        else:
            self.go_to(max((index for index in stops if index < self.index), default=0))

    def seconds_at(self, index: int) -> float:
        """Return the time of a move or, past the last one, of the end."""
        return self.moves[index].seconds if index < len(self.moves) else self.total_seconds

    @property
    def title(self) -> str:
        return f"review of {describe_board(state_of(self.game).shape, self.game.mines)}"

    @property
    def change_key(self) -> object:
        return state_of(self.game).revision
