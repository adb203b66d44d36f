"""Where games are played one after another: clicks become moves, and the clock runs. No window."""

import time
from collections.abc import Callable
from enum import Enum
from typing import Any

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
        self._clock = clock
        self.uses_unsure = True
        self.on_ending: Callable[[], object] = lambda: None
        self.seat(game, seed_was_chosen)

    def seat(self, game: Game, seed_was_chosen: bool = False, loaded: bool = False) -> None:
        self.game, self._seed_was_chosen, self.loaded = game, seed_was_chosen, loaded
        self.clicks, self.paused = 0, False
        # Whether it may set a record.
        self.ranked = game.lives == 1 and game.seed is not None and not (seed_was_chosen or loaded)
        self._ended, self._was_over = -_DEAF_SECONDS, self.is_over
        self._running_since: float | None = None
        self._tend_clock()

    @property
    def notes(self) -> dict[str, Any]:
        """What an autosave must keep besides the game."""
        flags = {"ranked": self.ranked, "chosen": self._seed_was_chosen, "loaded": self.loaded}
        return {"clicks": self.clicks, **flags}

    def take_notes(self, notes: Any) -> None:
        notes = notes if isinstance(notes, dict) else {}
        self._seed_was_chosen, self.loaded = (
            notes.get("chosen") is True,
            notes.get("loaded") is True,
        )
        self.ranked = notes.get("ranked") is True
        self.clicks = notes["clicks"] if isinstance(notes.get("clicks"), int) else 0

    @property
    def is_over(self) -> bool:
        return self.game.status in (Status.WON, Status.LOST)

    @property
    def is_running(self) -> bool:
        return self._running_since is not None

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

    def read_clock(self) -> float:
        """Bring the game's `elapsed` up to now."""
        if self._running_since is not None:
            now = self._clock()
            self.game.elapsed += now - self._running_since
            self._running_since = now
        return self.game.elapsed

    def pause(self) -> None:
        self.paused = self.game.status == Status.PLAYING
        self._tend_clock()

    def resume(self) -> None:
        self.paused = False
        self._tend_clock()

    def disqualify(self) -> None:
        self.ranked = False

    def new_game(self) -> None:
        seed = self.game.seed if self._seed_was_chosen else None
        deal_again(self.game, None if seed is None else (seed + 1) % 2**64)
        self.seat(self.game, seed is not None)

    def same_board_again(self) -> None:
        self.game.restart()
        self.seat(self.game, self._seed_was_chosen, self.loaded)
        self.disqualify()

    def undo(self) -> bool:
        return self._cross(self.game.undo)

    def redo(self) -> bool:
        return self._cross(self.game.redo)

    def click(self, move: Move, cell: Cell, when: float, confirm: Callable[[], bool]) -> bool:
        """Play a click, and tell whether it counted. `confirm` asks about starting a new game."""
        game = self.game
        if self.paused:
            return False
        if self.is_over:
            given = self.loaded or game.seed is None
            precious = given or game.rows * game.columns > _MOST_CELLS_UNASKED
            if when < self._ended + _DEAF_SECONDS or (precious and not confirm()):
                return False
            self.new_game()
        shown = self.symbol_at(cell)
        if move is Move.MARK:
            game.mark(
                *cell, Symbol.HIDDEN if shown == Symbol.FLAG and not self.uses_unsure else None
            )
        elif move is Move.CHORD or shown <= Symbol.EIGHT:
            game.chord(*cell)
        else:
            game.reveal(*cell)
        self.clicks += 1
        self.note_move()
        return True

    def note_move(self) -> None:
        """Call this after any move that did not come through here."""
        self._tend_clock()
        was_over, self._was_over = self._was_over, self.is_over
        if self.is_over and not was_over:
            self._ended = self._clock()
            self.on_ending()

    def symbol_at(self, cell: Cell) -> Symbol:
        row, column = cell
        return Symbol(self.game.symbols(slice(row, row + 1), slice(column, column + 1)).item())

    def _cross(self, step: Callable[[], bool]) -> bool:
        if self.paused or not step():
            return False
        self.disqualify()
        self.note_move()
        return True

    def _tend_clock(self) -> None:
        self.read_clock()
        runs = self.game.status == Status.PLAYING and not self.paused
        self._running_since = self._clock() if runs else None
