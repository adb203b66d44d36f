"""Where games are played one after another: clicks become moves, and the clock runs. No window."""

import time
from collections.abc import Callable
from enum import Enum
from typing import Any

from gpucomb.compute.tiling import board_bytes
from gpucomb.grid import Cell
from gpucomb.mines.game import Game, state_of
from gpucomb.mines.params import Status
from gpucomb.symbols import Symbol

_DEAF_SECONDS = 1.0  # after the end, so that a hasty click cannot wipe the result
_MOST_CELLS_UNASKED = 10_000


class ClickAction(Enum):
    OPEN = "open"  # a reveal or, on a number, a chord
    MARK = "mark"
    CHORD = "chord"


class MinesSession:
    def __init__(
        self, game: Game, seed_was_chosen: bool, clock: Callable[[], float] = time.monotonic
    ) -> None:
        self._clock = clock
        self.uses_unsure = True
        self.on_ending: Callable[[], object] = lambda: None
        self.seat(game, seed_was_chosen)

    def seat(self, game: Game, seed_was_chosen: bool = False, loaded: bool = False) -> None:
        self.game, self._seed_was_chosen, self.loaded = game, seed_was_chosen, loaded
        self.clicks, self.paused, self.endings = 0, False, 0
        self.played_by_hand = game.status == Status.READY  # so that its clicks tell its efficiency
        self._is_new_work = not loaded  # an untouched file needs no autosave
        # Whether it may set a record.
        self.ranked = game.lives == 1 and game.seed is not None and not (seed_was_chosen or loaded)
        self._ended, self._was_over = -_DEAF_SECONDS, self.is_over
        self._running_since: float | None = None
        self._update_clock()

    @property
    def notes(self) -> dict[str, Any]:
        """What an autosave must keep besides the game."""
        flags = {"ranked": self.ranked, "chosen": self._seed_was_chosen, "loaded": self.loaded}
        return {"clicks": self.clicks, "by_hand": self.played_by_hand, **flags}

    @property
    def state(self) -> object:
        """Changes whenever a save would."""
        return id(self.game), state_of(self.game).revision, self.paused, self.notes

    @property
    def stored_bytes(self) -> int:
        return board_bytes(state_of(self.game).shape) * 3 // 4

    @property
    def needs_autosave(self) -> bool:
        game = self.game
        begun = game.status == Status.PLAYING or self.loaded or game.mines_left != game.mines
        return begun and self._is_new_work and not self.is_over

    def restore_metadata(self, notes: Any) -> None:
        notes = notes if isinstance(notes, dict) else {}
        self._seed_was_chosen, self.loaded = (
            notes.get("chosen") is True,
            notes.get("loaded") is True,
        )
        self.ranked, self.played_by_hand = notes.get("ranked") is True, notes.get("by_hand") is True
        self._is_new_work = True
        self.clicks = notes["clicks"] if isinstance(notes.get("clicks"), int) else 0

    @property
    def is_over(self) -> bool:
        return self.game.status in (Status.WON, Status.LOST)

    @property
    def is_large(self) -> bool:
        """Too large to give up without a question."""
        return self.game.rows * self.game.columns > _MOST_CELLS_UNASKED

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
        self._update_clock()

    def resume(self) -> None:
        self.paused = False
        self._update_clock()

    def disqualify(self) -> None:
        self.ranked = False

    def new_game(self) -> None:
        seed = self.game.seed if self._seed_was_chosen else None
        state_of(self.game).reset(None if seed is None else (seed + 1) % 2**64)
        self.seat(self.game, seed is not None)

    def same_board_again(self) -> None:
        self.game.restart()
        self.seat(self.game, self._seed_was_chosen, self.loaded)
        self.disqualify()
        if first := state_of(self.game).no_guess_start:  # without it, the board would need a guess
            self.click(ClickAction.OPEN, first, self._clock(), lambda: True)

    def undo(self) -> bool:
        return self._cross(self.game.undo)

    def redo(self) -> bool:
        return self._cross(self.game.redo)

    def click(
        self, move: ClickAction, cell: Cell, when: float, confirm: Callable[[], bool]
    ) -> bool:
        """Play a click, and tell whether it counted. `confirm` asks about starting a new game."""
        game = self.game
        if self.paused:
            return False
        if self.is_over:
            given = self.loaded or game.seed is None
            precious = given or self.is_large
            if when < self._ended + _DEAF_SECONDS or (precious and not confirm()):
                return False
            self.new_game()
        shown = self.symbol_at(cell)
        if move is ClickAction.MARK:
            game.mark(
                *cell, Symbol.HIDDEN if shown == Symbol.FLAG and not self.uses_unsure else None
            )
        elif move is ClickAction.CHORD or shown <= Symbol.EIGHT:
            game.chord(*cell)
        else:
            game.reveal(*cell)
        self.clicks += 1
        self.note_move()
        return True

    def note_move(self) -> None:
        """Call this after any move that did not come through here."""
        self._update_clock()
        self._is_new_work = True
        if self.game.status == Status.READY:
            self.game.elapsed = 0
        was_over, self._was_over = self._was_over, self.is_over
        if self.is_over and not was_over:
            self._ended = self._clock()
            self.endings += 1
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

    def _update_clock(self) -> None:
        self.read_clock()
        runs = self.game.status == Status.PLAYING and not self.paused
        self._running_since = self._clock() if runs else None
