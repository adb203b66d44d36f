"""Playing the games of a row of seeds, and adding up how they went."""

import time
from collections import Counter
from collections.abc import Callable
from contextlib import nullcontext
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from gpucomb.compute.select import device_name, open_backend
from gpucomb.grid import Shape
from gpucomb.mines.game import Game, game_of, state_of
from gpucomb.mines.params import Params, Status
from gpucomb.mines.state import GameState
from gpucomb.solver.play import Report, solve
from gpucomb.system import progress


class Experiment(NamedTuple):
    """All that a worker needs to play any of the games, which are numbered from 0."""

    shape: Shape
    params: Params  # of game 0
    games: int
    guess: bool
    backend: str  # its name, which each worker resolves on its own machine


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
    params = replace(experiment.params, seed=seed_of(experiment.params, chunk.start))
    game = game_of(GameState(backend, experiment.shape, params))
    return play_games(game, len(chunk), experiment.guess)
