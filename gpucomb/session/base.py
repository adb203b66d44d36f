"""What the window, the terminal and the autosave need of a game of either kind, or a position."""

import re
from abc import ABC, abstractmethod
from collections.abc import Callable
from pathlib import Path
from typing import Any, Generic, TypeVar

from gpucomb.beams.puzzle import Beams
from gpucomb.mines.game import Game
from gpucomb.mines.position import Position

GameT = TypeVar("GameT", Game, Beams, Position)

GIVE_UP_QUESTION = "Give up the game in progress?"


class Session(ABC, Generic[GameT]):
    """The games that one window or terminal shows, one after another.

    A game knows only its rules. A session adds what depends on a player: the clock, which game
    comes next, when to ask before giving one up, and what is worth saving. A front end may replace
    the callbacks.
    """

    game: GameT

    def __init__(self) -> None:
        # Asks the player a question, and returns whether they agreed.
        self.confirm: Callable[[str], bool] = lambda _: True
        # Called before leaving a game that is worth keeping. Returns whether it may be left.
        # A front end that can save the game for later does so here, and need not ask.
        self.put_away: Callable[[], bool] = lambda: self.confirm(GIVE_UP_QUESTION)
        # Called after `game` is replaced. Drop any reference to the old game, which may be huge.
        self.on_game_replaced: Callable[[], object] = lambda: None

    @abstractmethod
    def load(self, game: GameT) -> None:
        """Replace the game with one that came from a file or the clipboard."""

    def save(self, path: Path) -> None:
        """Write the game to a file that the player chose."""
        self.game.save(path)

    @property
    @abstractmethod
    def title(self) -> str:
        """The game's kind and size, for a title bar."""

    @property
    def file_name(self) -> str:
        """A name to suggest for a file, with no suffix, such as "expert-16x30-hex"."""
        return "-".join(re.findall(r"\w+", self.title.replace(",", "").replace(" x ", "x"))).lower()

    @property
    def status_text(self) -> str:
        """What the board itself does not show, for a status line."""
        return ""

    @property
    def seed_text(self) -> str:
        """A sentence that gives the game's seed, or nothing if it has none."""
        return ""

    # The clock. By default there is none.

    @property
    def clock_is_running(self) -> bool:
        """Whether the game's clock is counting. A save then goes out of date with no move."""
        return False

    def read_clock(self) -> float:
        """Add the time that has passed to the game's clock, and return the clock's seconds."""
        return 0

    # Autosave. By default there is nothing to save.

    @property
    def needs_autosave(self) -> bool:
        """Whether the game is unfinished, and has progress that its source file lacks."""
        return False

    @property
    @abstractmethod
    def change_key(self) -> object:
        """A value that changes whenever a save would differ in more than its clock."""

    @property
    def saved_bytes(self) -> int:
        """The size of a save in bytes, before compression."""
        return 0

    @property
    def metadata(self) -> dict[str, Any]:
        """What an autosave must keep besides the game."""
        return {}


def next_seed(seed: int) -> int:
    """Return the seed for the next game, when the player chose this game's seed."""
    return (seed + 1) % 2**64
