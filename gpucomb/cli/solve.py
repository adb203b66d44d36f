"""`gpucomb solve`: the solver plays seeded games, and the results are summed up."""

import math
import time
from collections import Counter
from contextlib import nullcontext
from statistics import NormalDist
from typing import Any

from gpucomb import progress
from gpucomb.cli.info import device_name, versions
from gpucomb.cli.json_output import JsonOutput
from gpucomb.mines.game import Game, state_of
from gpucomb.mines.params import Status
from gpucomb.progress_line import terminal_progress
from gpucomb.session.options import BoardOptions
from gpucomb.solver.play import solve

SCHEMA = 1
_BOARD_KEYS = ("grid", "start", "rows", "columns", "mines", "lives")


def run_solve(board: BoardOptions, games: int, guess: bool, json_target: str | None) -> None:
    """Play the games, print the results and, given a target, write them as JSON too."""
    if board.file and games > 1:
        raise ValueError(f"--games {games} contradicts {board.file}, which holds one game")
    with JsonOutput(json_target) as output:
        backend = board.open_backend()
        with terminal_progress():
            game = board.make_game(backend)
            results = play_games(game, games, guess)
        device = {"backend": backend.name, "name": device_name(backend)}
        output.update({"schema": SCHEMA, "device": device, "versions": versions(), **results})
        _print_results(game, results)


def play_games(game: Game, games: int, guess: bool) -> dict[str, Any]:
    """Play this game and those of the seeds after it, in its memory. It is left as the last."""
    first_seed = game.seed
    endings: Counter[Status] = Counter()
    guesses = 0
    revealed = 0
    began = time.perf_counter()
    for number in range(games):
        if number > 0:
            state_of(game).reset(((first_seed or 0) + number) % 2**64)
        with progress.part_of("Playing", number, games) if games > 1 else nullcontext():
            guesses += solve(game, guess).guesses
        endings[game.status] += 1
        revealed += game.revealed
    seconds = time.perf_counter() - began

    wins = endings[Status.WON]
    losses = endings[Status.LOST]
    safe_cells = game.rows * game.columns - game.mines
    return {key: getattr(game, key) for key in _BOARD_KEYS} | {
        "seed": first_seed,
        "guess": guess,
        "games": games,
        "wins": wins,
        "losses": losses,
        "stalled": games - wins - losses,
        "win_rate": wins / games,
        "confidence_interval": wilson_interval(wins, games),
        "guesses": guesses,
        "share_cleared": revealed / games / safe_cells,
        "seconds": seconds,
        "games_per_second": games / seconds,
    }


def wilson_interval(wins: int, games: int) -> tuple[float, float]:
    """Wilson's 95% interval for a win rate. Unlike the usual formula, it holds near 0 and 1."""
    z = NormalDist().inv_cdf(0.975)
    middle = (wins + z * z / 2) / (games + z * z)
    half_width = z * math.sqrt(wins * (games - wins) / games + z * z / 4) / (games + z * z)
    low = middle - half_width if wins > 0 else 0.0
    high = middle + half_width if wins < games else 1.0
    return low, high


def _print_results(game: Game, results: dict[str, Any]) -> None:
    games = results["games"]
    low, high = results["confidence_interval"]
    if game.seed is None:
        origin = "a given layout"
    elif games == 1:
        origin = f"seed {results['seed']}"
    else:
        origin = f"seeds from {results['seed']}"

    if games == 1:
        print(game)
    print(
        f"{game.rows:,} x {game.columns:,}, {game.mines:,} mines, grid {game.grid}, "
        f"start {game.start}, {'guessing' if results['guess'] else 'logic only'}, {origin}"
    )
    print(
        f"Won {results['wins']:,}, lost {results['losses']:,} and stalled {results['stalled']:,}: "
        f"a win rate of {results['win_rate']:.1%} (95% confidence interval {low:.1%} to {high:.1%})"
    )
    print(
        f"{results['share_cleared']:.2%} of the safe cells cleared, "
        f"{results['guesses'] / games:.3g} guesses a game, "
        f"{results['games_per_second']:.3g} games/s"
    )
