"""Why a game sets no record."""

from collections.abc import Sequence
from enum import Enum

from gpucomb.mines.game import Game


class Unranked(Enum):
    """A reason, and its words. Autosaves store the names."""

    LIVES = "extra lives"
    CHOSEN_SEED = "a chosen seed"
    LOADED = "a loaded board"
    REPEATED = "a repeated board"
    UNDO = "an undo"
    EXPORT = "an export of the layout"
    HINT = "a hint"
    PROBABILITIES = "the probabilities"
    SAFE_PLACE = "a search for a safe place"
    AUTOPLAY = "autoplay"


def reasons_at_start(game: Game, seed_was_chosen: bool, loaded: bool) -> list[Unranked]:
    """Return the reasons why a game is unranked before its first move."""
    applies = {
        Unranked.LIVES: game.lives != 1,
        Unranked.CHOSEN_SEED: seed_was_chosen,
        Unranked.LOADED: loaded or game.seed is None,
    }
    return [reason for reason in applies if applies[reason]]


def reasons_named(names: object) -> list[Unranked]:
    """Return the reasons that an autosave lists by name. Unknown names are left out."""
    return [reason for reason in Unranked if isinstance(names, list) and reason.name in names]


def describe_reasons(reasons: Sequence[Unranked]) -> str:
    """A sentence on why a game is unranked. An older autosave may have kept no reason."""
    if not reasons:
        return "Unranked since before it was resumed."
    *others, last = (reason.value for reason in reasons)
    return f"Unranked: {', '.join(others)} and {last}." if others else f"Unranked: {last}."
