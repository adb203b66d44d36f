"""Where games are played one after another. It turns a click into a move, and knows no window."""

import time
from collections.abc import Callable
from enum import Enum

from gpucomb.glyphs import Symbol
from gpucomb.grid import Cell
from gpucomb.mines.game import Game, Status, deal_again

_DEAF_SECONDS = 1.0  # after the end, so that a hasty click cannot wipe the result
_MOST_CELLS_UNASKED = 10_000


class Move(Enum):
    OPEN = "open"  # a reveal or, on a number, a chord
    MARK = "mark"
    CHORD = "chord"


class Table:
    def __init__(
        self, game: Game, seed_was_chosen: bool, clock: Callable[[], float] = time.monotonic
    ) -> None:
        self.game = game
        self._seed_was_chosen = seed_was_chosen
        self._clock = clock
        self._ended = -_DEAF_SECONDS

    @property
    def is_over(self) -> bool:
        return self.game.status in (Status.WON, Status.LOST)

    def new_game(self) -> None:
        seed = self.game.seed if self._seed_was_chosen else None
        deal_again(self.game, None if seed is None else (seed + 1) % 2**64)

    def click(self, move: Move, cell: Cell, when: float, confirm: Callable[[], bool]) -> bool:
        """Play a click, and tell whether it counted. `confirm` asks about starting a new game."""
        game = self.game
        if self.is_over:
            precious = game.seed is None or game.rows * game.columns > _MOST_CELLS_UNASKED
            if when < self._ended + _DEAF_SECONDS or (precious and not confirm()):
                return False
            self.new_game()
        if move is Move.MARK:
            game.mark(*cell)
        elif move is Move.CHORD or self.symbol_at(cell) <= Symbol.EIGHT:
            game.chord(*cell)
        else:
            game.reveal(*cell)
        self.note_move()
        return True

    def note_move(self) -> None:
        """Call this after a move that may have ended the game."""
        if self.is_over:
            self._ended = self._clock()

    def symbol_at(self, cell: Cell) -> Symbol:
        row, column = cell
        return Symbol(self.game.symbols(slice(row, row + 1), slice(column, column + 1)).item())

    @property
    def terms(self) -> str:
        """What the counter does not tell: the lives, and the seed."""
        game, sentences = self.game, []
        if game.lives != 1:
            lives = "unlimited" if game.lives is None else max(0, game.lives - game.exploded)
            sentences.append(f"Lives: {lives}.")
        if game.seed is not None:
            sentences.append(f"Seed: {game.seed}.")
        return " ".join(sentences)
