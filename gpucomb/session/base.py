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
    """What one window shows, one after another. A front end may set the callbacks."""

    game: GameT

    def __init__(self) -> None:
        # Asks the player a question, and tells whether they agreed.
        self.confirm: Callable[[str], bool] = lambda _: True
        # Called before a game that is worth keeping is left, and tells whether it may be. A front
        # end that can keep the game for later does so here, and need not ask.
        self.put_away: Callable[[], bool] = lambda: self.confirm(GIVE_UP_QUESTION)
        # Called once `game` is another object. Let go of the old one then, for it may be huge.
        self.on_game_replaced: Callable[[], object] = lambda: None

    @abstractmethod
    def load(self, game: GameT) -> None:
        """Play a game that came from a file or the clipboard."""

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

    # The clock. By default there is none.

    @property
    def clock_is_running(self) -> bool:
        """Whether a save would change with time alone."""
        return False

    def read_clock(self) -> float:
        """Bring the game's clock up to now, and return its seconds."""
        return 0

    # Autosave. By default there is nothing to save.

    @property
    def needs_autosave(self) -> bool:
        """Whether there is anything to carry on with that no file holds."""
        return False

    @property
    @abstractmethod
    def change_key(self) -> object:
        """A value that changes whenever a save would, the clock aside."""

    @property
    def saved_bytes(self) -> int:
        """The size of a save, before compression."""
        return 0

    @property
    def metadata(self) -> dict[str, Any]:
        """What an autosave must keep besides the game."""
        return {}


def next_seed(seed: int) -> int:
    """The seed of the game that follows one whose seed the player chose."""
    return (seed + 1) % 2**64
