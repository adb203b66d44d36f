"""The games behind the best times, which are kept so that they can be reviewed."""

import re
from pathlib import Path

from gpucomb.mines.game import Game
from gpucomb.solver.review import why_no_review
from gpucomb.storage.paths import data_folder
from gpucomb.storage.records import Result, add_result, best_times


def best_games_folder() -> Path:
    """Return their folder, which may not exist yet."""
    return data_folder() / "best-games"


def path_of(result: Result) -> Path:
    """Return where the game of a record is kept, if it is."""
    digits = re.sub(r"\D", "", result.date)
    return best_games_folder() / f"{digits}-{result.milliseconds}.comb"


def add_game(result: Result, game: Game) -> None:
    """Add a record. If it is among the best times, keep its game in place of the one it ousts."""
    before = best_times().get(result.category, [])
    add_result(result)
    after = best_times().get(result.category, [])
    if result in after and why_no_review(game) is None:
        path_of(result).parent.mkdir(exist_ok=True)
        game.save(path_of(result))
    for ousted in set(before) - set(after):
        path_of(ousted).unlink(missing_ok=True)
