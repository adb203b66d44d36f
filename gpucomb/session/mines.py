"""A session of Minesweeper: clicks become moves, the clock runs, and a win may set a record."""

import gc
import time
from collections.abc import Callable
from contextlib import nullcontext, suppress
from enum import Enum
from pathlib import Path
from typing import Any, NamedTuple

from gpucomb.compute.tiling import board_bytes
from gpucomb.grid import Cell
from gpucomb.mines.game import Game, state_of
from gpucomb.mines.levels import MARATHON, describe_board, level_of
from gpucomb.mines.no_guess import Outlook, no_guess_outlook, require_possible
from gpucomb.mines.params import Status
from gpucomb.mines.sectors import is_cleared_mine
from gpucomb.mines.state import GameState
from gpucomb.options.board import BoardOptions
from gpucomb.session.base import GIVE_UP_QUESTION, Session, next_seed
from gpucomb.session.goals import Goals
from gpucomb.session.ranking import Unranked, reasons_at_start, reasons_named
from gpucomb.solver.review import why_no_review
from gpucomb.symbols import Symbol

# Clicks are ignored for this long after the end, so that a hasty one cannot wipe the result.
_GRACE_SECONDS = 1.0
# A game of more cells is kept for later, or else is not given up without a question.
_MAX_CELLS_UNASKED = 10_000


class ClickAction(Enum):
    """What a click asks for."""

    OPEN = "open"  # a reveal or, on a number, a chord
    MARK = "mark"
    CHORD = "chord"


class Command(NamedTuple):
    """A click on a cell."""

    action: ClickAction
    cell: Cell
    when: float  # the time of the press, by the session's clock


class MinesSession(Session[Game]):
    """Games of Minesweeper, one after another. `now` gives the time in seconds."""

    def __init__(
        self, game: Game, seed_was_chosen: bool = False, now: Callable[[], float] = time.monotonic
    ) -> None:
        super().__init__()
        self.now = now
        self.uses_unsure = True  # whether a flag cycles on to unsure
        self.start_after_marathon = "opening"  # since the marathon's own does not carry over
        self.on_ending: Callable[[], object] = lambda: None
        # Called while the game is still there.
        self.on_giving_up: Callable[[], object] = lambda: None
        self.game = game
        self._begin(seed_was_chosen)

    def _begin(self, seed_was_chosen: bool = False, loaded: bool = False) -> None:
        """Forget all about the last game."""
        game = self.game
        self._seed_was_chosen = seed_was_chosen
        self._loaded = loaded
        self._has_unsaved_moves = not loaded  # an untouched file needs no autosave
        self.paused = False
        self.clicks = 0
        self.goals = Goals()
        # Whether `clicks` counts all of the game, and so tells its efficiency.
        self.played_by_hand = game.status == Status.READY
        self.unranked_reasons = reasons_at_start(game, seed_was_chosen, loaded)
        self.ranked = not self.unranked_reasons  # whether a win would set a record
        self.fatal_cell: Cell | None = None  # of the last click that lost, which redo may replay
        self.endings = 0  # more than one, if an ending has been undone
        self._was_over = self.is_over
        self._ended_at = -_GRACE_SECONDS
        self._running_since: float | None = None
        self._update_clock()

    @property
    def state(self) -> GameState:
        """The state behind the game."""
        return state_of(self.game)

    # Moves

    def apply(self, move: Command) -> bool:
        """Play a click, and return whether it counted.

        After the end, a reveal becomes the first move of a new game.
        """
        if self.paused:
            return False
        if self.is_over:
            if move.action is not ClickAction.OPEN or not self._may_start_again(move.when):
                return False
            self.new_game()
        shown = self.state.symbol_at(move.cell)
        if move.action is not ClickAction.MARK and self._would_spoil_a_sector(move.cell, shown):
            return False
        self.read_clock()  # for the time of the move
        if move.action is ClickAction.MARK:
            skips_unsure = shown == Symbol.FLAG and not self.uses_unsure
            self.game.mark(*move.cell, Symbol.HIDDEN if skips_unsure else None)
        elif move.action is ClickAction.CHORD or shown <= Symbol.EIGHT:
            self.game.chord(*move.cell)
        else:
            self.game.reveal(*move.cell)
        self.clicks += 1
        if self.game.status == Status.LOST:
            self.fatal_cell = move.cell
        self.note_move()
        return True

    def undo(self) -> bool:
        """Take back a step, which unranks the game. Return whether there was a step."""
        return self._take_step(self.game.undo)

    def redo(self) -> bool:
        """Replay a step, which unranks the game. Return whether there was a step."""
        return self._take_step(self.game.redo)

    def note_move(self) -> None:
        """Update the clock after a move, and call `on_ending` if the game has just ended.

        Whoever moves without `apply`, as the solver does, must call this.
        """
        self._update_clock()
        self._has_unsaved_moves = True
        if self.game.status == Status.READY:
            self.game.elapsed = 0
        has_just_ended = self.is_over and not self._was_over
        self._was_over = self.is_over
        if has_just_ended:
            self._ended_at = self.now()
            self.endings += 1
            self.on_ending()

    def disqualify(self, reason: Unranked) -> None:
        """Keep this game from setting a record, because the player has had help."""
        self.ranked = False
        if reason not in self.unranked_reasons:
            self.unranked_reasons.append(reason)

    def _would_spoil_a_sector(self, cell: Cell, shown: Symbol) -> bool:
        """Whether a click could open a mine of a cleared sector. There is nothing to gain there."""
        if not self.is_large:
            return False
        state = self.state
        cells = state.shape.neighbours(*cell) if shown <= Symbol.EIGHT else [cell]
        hidden = (each for each in cells if state.symbol_at(each) == Symbol.HIDDEN)
        return any(is_cleared_mine(state, each) for each in hidden)

    def _give_up(self) -> None:
        if self.game.status == Status.PLAYING and self.endings == 0:
            self.read_clock()
            self.on_giving_up()

    def _take_step(self, step: Callable[[], bool]) -> bool:
        if self.paused or not step():
            return False
        self.disqualify(Unranked.UNDO)
        self.note_move()
        return True

    def _may_start_again(self, when: float) -> bool:
        if when < self._ended_at + _GRACE_SECONDS:
            return False
        if self._loaded or self.game.seed is None or self.is_large:
            return self.confirm("Start a new game? This board will be gone.")
        return True

    # Other games

    def new_game(self) -> None:
        """Start another game of the same kind. A large game in progress is put away first."""
        seed = self.game.seed if self._seed_was_chosen else None
        seed = None if seed is None else next_seed(seed)
        if self._is_worth_keeping:
            self.start(BoardOptions.like(self.state)._replace(seed=seed))
            return
        self._give_up()
        self.state.reset(seed)
        self._begin(seed_was_chosen=seed is not None)

    def restart(self) -> None:
        """Play the same board again, unranked. Ask first if a large game is in progress."""
        if self._is_worth_keeping and not self.confirm(GIVE_UP_QUESTION):
            return
        self._give_up()
        self.game.restart()
        self._begin(self._seed_was_chosen, self._loaded)
        self.disqualify(Unranked.REPEATED)
        first = self.state.no_guess_start
        if first is not None:  # from any other cell, the board might need a guess
            self.apply(Command(ClickAction.OPEN, first, self.now()))

    def load(self, game: Game) -> None:
        self._replace_game(game, loaded=True)

    def resume(self, game: Game, metadata: object) -> None:
        """Carry on with a game from an autosave. The game starts paused."""
        self.game = game
        self._begin()
        self.restore_metadata(metadata)
        self.set_paused(True)
        self.on_game_replaced()

    def start(self, options: BoardOptions) -> bool:
        """Start a game with these options, and return False if the player declines.

        The new game is made before the old one is left, unless the two do not fit in memory.
        """
        backend = self.state.backend
        shape = options.shape
        params = options.params()
        backend.require_memory(
            backend.bytes_for_board(shape) - backend.bytes_for_board(self.state.shape),
            f"besides this board's memory, one of {shape.rows:,} x {shape.columns:,} cells",
        )
        must_keep = self._is_worth_keeping
        if params.start == "no-guess":
            require_possible(shape, params.mines)
            # Such a board fails only at its first reveal, when the old game has long been left.
            if no_guess_outlook(shape, params.mines) is Outlook.LIKELY_TO_FAIL:
                must_keep = self.needs_autosave

        was_large = self.is_large
        game = None
        with suppress(MemoryError) if was_large else nullcontext():
            game = options.make_game(backend)
        if must_keep and not self.put_away():
            return False
        if not must_keep:
            self._give_up()
        if game is None:
            self.free_board()
            game = options.make_game(backend)
        self._replace_game(game, seed_was_chosen=options.seed is not None)
        if was_large:
            gc.collect()
        return True

    def start_similar(self, option: str, value: str) -> bool:
        """Start a game that differs only in its "level", "grid" or "start". Return as `start` does.

        The marathon has a start and lives of its own. It neither inherits them nor passes them on.
        """
        # No name here may refer to the game itself, or its board could not be freed.
        options = BoardOptions.like(self.state)
        if option != "level":
            changes: dict[str, Any] = {option: value}
            options = options._replace(**changes)
        elif value == MARATHON:
            options = BoardOptions(value, options.grid)
        elif self.level == MARATHON:
            options = BoardOptions(value, options.grid, start=self.start_after_marathon)
        else:
            options = BoardOptions(value, options.grid, start=options.start, lives=options.lives)
        return self.start(options)

    def free_board(self) -> None:
        """Give up the game for a small new one, to make room for a board that is about to come.

        Two large boards may not fit side by side. If the second then fails, or is stopped, the
        player is left with the small one, which is a game like any other.
        """
        self._replace_game(BoardOptions(grid=self.game.grid).make_game(self.state.backend))
        gc.collect()

    def _replace_game(
        self, game: Game, seed_was_chosen: bool = False, loaded: bool = False
    ) -> None:
        self.game = game
        self._begin(seed_was_chosen, loaded)
        self.on_game_replaced()

    @property
    def _is_worth_keeping(self) -> bool:
        return self.is_large and self.needs_autosave

    def save(self, path: Path) -> None:
        self.read_clock()
        self.game.save(path)
        if path.suffix.lower() != ".comb" and not self.is_over:  # it gives the layout away
            self.disqualify(Unranked.EXPORT)

    # What is shown

    @property
    def is_over(self) -> bool:
        return self.state.is_over

    @property
    def is_large(self) -> bool:
        """Whether the board is too large to give up without a question."""
        return self.state.shape.cells > _MAX_CELLS_UNASKED

    @property
    def level(self) -> str | None:
        """The game's level, or None for a custom board."""
        return level_of(self.state.shape, self.game.mines)

    @property
    def title(self) -> str:
        return describe_board(self.state.shape, self.game.mines)

    @property
    def is_reviewable(self) -> bool:
        """Whether a review is possible, and could give nothing away in a game that may count."""
        return (self.is_over or self._loaded) and why_no_review(self.game) is None

    @property
    def status_text(self) -> str:
        game = self.game
        kind = f"{(self.level or 'custom').capitalize()}, {game.grid} grid, start {game.start}."
        return f"{kind} {self.lives_text}".strip()

    @property
    def lives_text(self) -> str:
        """A sentence on the lives that are left, or nothing if the game has just one."""
        lives = self.game.lives
        if lives is None:
            return "Lives: unlimited."
        return f"Lives: {max(0, lives - self.game.exploded):,}." if lives > 1 else ""

    @property
    def seed_text(self) -> str:
        return "" if self.game.seed is None else f"Seed: {self.game.seed}."

    # The clock

    @property
    def clock_is_running(self) -> bool:
        return self._running_since is not None

    def read_clock(self) -> float:
        if self._running_since is not None:
            now = self.now()
            self.game.elapsed += now - self._running_since
            self._running_since = now
        return self.game.elapsed

    def set_paused(self, paused: bool) -> None:
        """Stop or restart the clock. Only a game in progress can be paused."""
        self.paused = paused and self.game.status == Status.PLAYING
        self._update_clock()

    def _update_clock(self) -> None:
        self.read_clock()
        runs = self.game.status == Status.PLAYING and not self.paused
        self._running_since = self.now() if runs else None

    # Autosave

    @property
    def needs_autosave(self) -> bool:
        has_begun = self.game.status == Status.PLAYING or self.state.counts.flags > 0
        return (has_begun or self._loaded) and self._has_unsaved_moves and not self.is_over

    @property
    def change_key(self) -> object:
        return self.state.revision, self.paused, self.metadata

    @property
    def saved_bytes(self) -> int:
        return board_bytes(self.state.shape) * 3 // 4  # three of the four planes

    @property
    def metadata(self) -> dict[str, Any]:
        return {
            "clicks": self.clicks,
            "by_hand": self.played_by_hand,
            "ranked": self.ranked,
            "unranked": [reason.name for reason in self.unranked_reasons],
            "chosen": self._seed_was_chosen,
            "loaded": self._loaded,
            "runs": [self.goals.run, self.goals.best_run],
        }

    def restore_metadata(self, metadata: object) -> None:
        """Restore what `metadata` saved. A game is ranked only if the metadata says so."""
        stored = metadata if isinstance(metadata, dict) else {}
        self.clicks = stored["clicks"] if isinstance(stored.get("clicks"), int) else 0
        self.played_by_hand = stored.get("by_hand") is True
        self.ranked = stored.get("ranked") is True
        self.unranked_reasons = reasons_named(stored.get("unranked"))
        self._seed_was_chosen = stored.get("chosen") is True
        self._loaded = stored.get("loaded") is True
        match stored.get("runs"):
            case [int(run), int(best_run)]:
                self.goals = Goals(run, best_run)
        self._has_unsaved_moves = True
