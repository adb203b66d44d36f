"""`gpucomb solve`: the solver plays seeded games, and the results are summed up."""

import time
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from gpucomb.cli.json_output import json_output
from gpucomb.compute.select import check_backend_name
from gpucomb.experiment.chunks import play_in_chunks
from gpucomb.experiment.cluster import open_cluster
from gpucomb.experiment.games import Experiment, Tally, play_chunk, play_games
from gpucomb.experiment.processes import Processes
from gpucomb.mines.game import state_of
from gpucomb.mines.params import Status
from gpucomb.options.board import BoardOptions
from gpucomb.pictures.video import check_video_path, solve_on_video
from gpucomb.solver.evaluation import Evaluation
from gpucomb.solver.public import solve
from gpucomb.system.progress_line import terminal_progress
from gpucomb.system.versions import versions

SCHEMA = 1


class Workers(NamedTuple):
    """Where else the games are played, if anywhere."""

    jobs: int | None
    cluster: str | None


class Video(NamedTuple):
    """A video that is asked for."""

    path: Path
    theme: str


def run_solve(
    board: BoardOptions,
    games: int,
    guess: bool,
    json_target: str | None,
    workers: Workers,
    video: Video | None,
) -> None:
    """Play the games, print the results and, given a target, write them as JSON too."""
    jobs, cluster = workers
    has_workers = jobs is not None or cluster is not None
    if video is not None:
        if games > 1 or has_workers:
            raise ValueError("--video films one game, so it takes no --games, --jobs or --cluster")
        check_video_path(video.path)
    if board.file and games > 1:
        raise ValueError(f"--games {games} contradicts {board.file}, which holds one game")
    if board.file and has_workers:
        raise ValueError(f"--jobs and --cluster share out seeds, and {board.file} holds one game")
    with json_output(json_target) as publish_json:
        game = None
        with terminal_progress():
            if has_workers:
                results = _play_on_workers(_experiment(board, games, guess), jobs, cluster)
            elif games > 1:
                experiment = _experiment(board, games, guess)
                tally = play_chunk(experiment, range(games))
                results = _results(experiment, tally, tally.seconds)
            else:
                game = board.make_game(board.open_backend())
                state = state_of(game)
                experiment = Experiment(state.shape, state.params, games, guess, game.backend)
                tally = play_games(
                    game, games, guess, partial(solve_on_video, *video) if video else solve
                )
                results = _results(experiment, tally, tally.seconds)
        publish_json(results)
        if game is not None:
            print(game)
        _print_results(results)
        if has_workers:
            for device in results["devices"]:
                print(f"{device['games']:,} played on {device['name']} ({device['backend']})")


def _experiment(board: BoardOptions, games: int, guess: bool) -> Experiment:
    """This opens no backend: the workers may have cards that this machine lacks."""
    backend = check_backend_name("auto" if board.backend is None else board.backend)
    return Experiment(board.shape, board.params(), games, guess, backend)


def _play_on_workers(
    experiment: Experiment, jobs: int | None, cluster: str | None
) -> dict[str, Any]:
    began = time.perf_counter()
    if cluster is not None:
        tally = play_in_chunks(experiment, partial(open_cluster, cluster))
    else:
        tally = play_in_chunks(experiment, partial(Processes, min(jobs or 1, experiment.games)))
    return _results(experiment, tally, time.perf_counter() - began)


def _results(experiment: Experiment, tally: Tally, seconds: float) -> dict[str, Any]:
    """The JSON document."""
    shape, params, games = experiment.shape, experiment.params, experiment.games
    wins = tally.endings[Status.WON]
    losses = tally.endings[Status.LOST]
    devices = [
        {**device._asdict(), "games": played} for device, played in sorted(tally.devices.items())
    ]

    def shared(key: str) -> object:
        values = {device[key] for device in devices}
        return values.pop() if len(values) == 1 else "mixed"

    return {
        "schema": SCHEMA,
        "device": {"backend": shared("backend"), "name": shared("name")},
        "devices": devices,
        "versions": versions(),
        "grid": shape.grid,
        "start": params.start,
        "rows": shape.rows,
        "columns": shape.columns,
        "mines": params.mines,
        "lives": params.lives,
        "seed": params.seed,
        "guess": experiment.guess,
        "games": games,
        "wins": wins,
        "losses": losses,
        "stalled": games - wins - losses,
        "win_rate": wins / games,
        "confidence_interval": Evaluation(wins, games).interval,
        "guesses": tally.guesses,
        "share_cleared": tally.revealed / games / (shape.cells - params.mines),
        "seconds": seconds,
        "games_per_second": games / seconds,
    }


def _print_results(results: dict[str, Any]) -> None:
    games = results["games"]
    if results["seed"] is None:
        origin = "a given layout"
    elif games == 1:
        origin = f"seed {results['seed']}"
    else:
        origin = f"seeds from {results['seed']}"

    print(
        f"{results['rows']:,} x {results['columns']:,}, {results['mines']:,} mines, "
        f"grid {results['grid']}, start {results['start']}, "
        f"{'guessing' if results['guess'] else 'logic only'}, {origin}"
    )
    print(
        f"Won {results['wins']:,}, lost {results['losses']:,} and stalled {results['stalled']:,}: "
        f"a win rate of {Evaluation(results['wins'], games)}"
    )
    print(
        f"{results['share_cleared']:.2%} of the safe cells cleared, "
        f"{results['guesses'] / games:.3g} guesses a game, "
        f"{results['games_per_second']:.3g} games/s"
    )
