"""`gpucomb solve`: the solver plays seeded games, and the results are summed up."""

import json
import math
import time
from contextlib import nullcontext
from pathlib import Path
from statistics import NormalDist
from typing import Any

from gpucomb import progress
from gpucomb.atomic_write import atomic_write
from gpucomb.cli.info import device_name, versions
from gpucomb.mines.game import Game, state_of
from gpucomb.mines.params import Status
from gpucomb.progress_line import terminal_progress
from gpucomb.session.options import BoardOptions
from gpucomb.solver.play import solve

SCHEMA = 1


def run_games(board: BoardOptions, games: int, guess: bool, json_path: Path | None) -> None:
    if board.file and games > 1:
        raise ValueError(f"--games {games} contradicts {board.file}, which holds one game")
    with atomic_write(json_path) if json_path else nullcontext() as draft:
        game = board.make_game(board.open_backend())
        with terminal_progress():
            results = play_games(game, games, guess)
        _print(game, results)
        if draft:
            device = {"backend": game.backend, "name": device_name(state_of(game).backend)}
            report = {"schema": SCHEMA, "device": device, "versions": versions(), **results}
            draft.write_text(json.dumps(report, indent=1) + "\n", encoding="utf-8")


def play_games(game: Game, games: int, guess: bool) -> dict[str, Any]:
    """From the game's own seed onward. It is left holding the last."""
    seed, began = game.seed or 0, time.perf_counter()
    endings, guesses, revealed = dict.fromkeys(Status, 0), 0, 0
    for number in range(games):
        if number:
            state_of(game).reset((seed + number) % 2**64)
        with progress.part_of("Playing", number, games) if games > 1 else nullcontext():
            guesses += solve(game, guess).guesses
        endings[game.status] += 1
        revealed += game.revealed
    seconds, wins, losses = time.perf_counter() - began, endings[Status.WON], endings[Status.LOST]
    return {
        **{
            name: getattr(game, name)
            for name in ("grid", "start", "rows", "columns", "mines", "lives")
        },
        "seed": None if game.seed is None else seed,
        "guess": guess,
        "games": games,
        "wins": wins,
        "losses": losses,
        "stalled": games - wins - losses,
        "win_rate": wins / games,
        "confidence_interval": wilson_interval(wins, games),
        "guesses": guesses,
        "share_cleared": revealed / games / (game.rows * game.columns - game.mines),
        "seconds": seconds,
        "games_per_second": games / seconds,
    }


def wilson_interval(wins: int, games: int) -> tuple[float, float]:
    """At 95%. Unlike the usual formula, it holds near a rate of 0 or 1."""
    z = NormalDist().inv_cdf(0.975)
    middle = (wins + z * z / 2) / (games + z * z)
    half = z * math.sqrt(wins * (games - wins) / games + z * z / 4) / (games + z * z)
    return (middle - half if wins else 0.0), (middle + half if wins < games else 1.0)


def _print(game: Game, results: dict[str, Any]) -> None:
    games, (low, high) = results["games"], results["confidence_interval"]
    origin = f"{'seed' if games == 1 else 'seeds from'} {results['seed']}"
    origin = "a given layout" if game.seed is None else origin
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
