"""Playing the games of a row of seeds, and adding up how they went."""

import time
from collections import Counter
from collections.abc import Callable
from contextlib import nullcontext
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from gpucomb.compute.batch_types import MAX_SIDE
from gpucomb.compute.protocols import Backend
from gpucomb.compute.select import device_name, open_backend
from gpucomb.grid import Shape
from gpucomb.mines.batch import Batch, batch_state_of
from gpucomb.mines.batch_state import STARTS
from gpucomb.mines.game import Game, game_of, state_of
from gpucomb.mines.params import Params, Status
from gpucomb.mines.state import GameState
from gpucomb.solver.play import Report
from gpucomb.solver.public import solve
from gpucomb.system import progress

_MAX_GAMES_A_BATCH = 1 << 20


class Experiment(NamedTuple):
    """All that a worker needs to play any of the games, which are numbered from 0."""

    shape: Shape
    params: Params  # of game 0
    games: int
    guess: bool
    backend: str  # its name

    def is_batched_on(self, backend_name: str) -> bool:
        """Whether the games are played in batches: on a card, if a batch can hold them."""
        fits = max(self.shape.rows, self.shape.columns) <= MAX_SIDE and self.params.lives == 1
        is_card = backend_name.startswith("cuda")
        return is_card and fits and self.params.start in STARTS and self.games > 1


class Device(NamedTuple):
    """What games ran on: "cpu" or "cuda", and the model of the processor or card."""

    backend: str
    name: str


@dataclass
class Tally:
    """Sums over games. The results are integers, so the order of adding cannot change them."""

    endings: Counter[Status] = field(default_factory=Counter)
    devices: Counter[Device] = field(default_factory=Counter)
    guesses: int = 0
    revealed: int = 0
    seconds: float = 0.0  # spent in playing, by all workers together

    @property
    def games(self) -> int:
        """How many games have been counted."""
        return self.endings.total()

    def add(self, other: "Tally") -> None:
        """Count other games too."""
        self.endings += other.endings
        self.devices += other.devices
        self.guesses += other.guesses
        self.revealed += other.revealed
        self.seconds += other.seconds


def seed_of(params: Params, number: int) -> int:
    """The seed of the game that comes this many after the one of `params`."""
    return ((params.seed or 0) + number) % 2**64


def play_games(
    game: Game, games: int, guess: bool, play: Callable[[Game, bool], Report] = solve
) -> Tally:
    """Play this game and those of the seeds after it, in its memory. It is left as the last."""
    state = state_of(game)
    first = state.params
    tally = Tally()
    tally.devices[Device(state.backend.name, device_name(state.backend))] = games
    began = time.perf_counter()
    for number in range(games):
        if number > 0:
            state.reset(seed_of(first, number))
        with progress.part_of("Playing", number, games) if games > 1 else nullcontext():
            tally.guesses += play(game, guess).guesses
        tally.endings[game.status] += 1
        tally.revealed += game.revealed
    tally.seconds = time.perf_counter() - began
    return tally


def play_chunk(experiment: Experiment, chunk: range) -> Tally:
    """Play the games of these numbers. This is what a worker runs."""
    backend = open_backend(experiment.backend, make_current=True)
    if experiment.is_batched_on(backend.name):
        return _play_batches(experiment, chunk, backend)
    params = replace(experiment.params, seed=seed_of(experiment.params, chunk.start))
    game = game_of(GameState(backend, experiment.shape, params))
    return play_games(game, len(chunk), experiment.guess)


def auto_backend_name() -> str:
    """Tell what "auto" means on this machine: "cuda" or "cpu"."""
    return open_backend("auto").name


def _play_batches(experiment: Experiment, chunk: range, backend: Backend) -> Tally:
    shape, params = experiment.shape, experiment.params
    size = max(1, min(_MAX_GAMES_A_BATCH, backend.free_bytes() // (16 * shape.cells + 256)))
    tally = Tally()
    tally.devices[Device(backend.name, device_name(backend))] = len(chunk)
    began = time.perf_counter()
    for done in range(0, len(chunk), size):
        count = min(size, len(chunk) - done)
        seed = seed_of(params, chunk[done])
        options: Any = {"grid": shape.grid, "start": params.start, "backend": backend.full_name}
        batch = Batch(count, shape.rows, shape.columns, params.mines, seed=seed, **options)
        # The first batch reports for itself, so that it can say when it is compiling.
        with progress.part_of("Playing", done, len(chunk)) if done else nullcontext():
            report = solve(batch, experiment.guess)
        with batch_state_of(batch).reading() as games:
            arrays = games.won, games.lost, games.revealed, report.guesses
            won, lost, revealed, guesses = (int(backend.to_host(each).sum()) for each in arrays)
        endings = {Status.WON: won, Status.LOST: lost, Status.PLAYING: count - won - lost}
        tally.add(Tally(Counter(endings), Counter(), guesses, revealed))
    tally.seconds = time.perf_counter() - began
    return tally
