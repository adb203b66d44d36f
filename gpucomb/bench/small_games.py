"""Timing many small games: the step of the vector environment, with its resets and observation.

The moves are chosen beforehand, by playing on NumPy, so that no player's time is counted. A larger
batch repeats those games, and so every one of its results has a known answer.
"""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from gpucomb.bench.error_log import require
from gpucomb.bench.timing import Timing, measure
from gpucomb.compute.batch_types import PASS, SEED_STEP, BatchParams, Start
from gpucomb.compute.cpu.backend import CpuBackend
from gpucomb.compute.protocols import Backend
from gpucomb.compute.tiling import ceil_div
from gpucomb.compute.types import Array
from gpucomb.grid import Shape
from gpucomb.mines.batch_state import BatchState
from gpucomb.mines.game import Game
from gpucomb.mines.params import Status

MOST_GAMES = {"cpu": 4096, "cuda": 1 << 20}  # by backend
_MOST_RECORDED = 4096
_GAMES_A_WORD = 8  # results are compared as 64-bit words
_GAMES_REPLAYED = 2  # by the engine, to check the recording itself
_STEPS = 24
_BYTES_A_CELL = 2  # its symbol, and its entry in the mask


class Recording(NamedTuple):
    """Moves for games with the seeds from 0 up, and what came of them."""

    params: BatchParams
    moves: NDArray[np.int64]  # of shape (steps, games)
    rewards: NDArray[np.float64]  # the same
    symbols: NDArray[np.uint8]  # after the last step


def record(params: BatchParams, steps: int, avoids_mines: bool = False) -> Recording:
    """Play random hidden cells, or random safe ones. A game that has ended resets at its next."""
    games = CpuBackend().new_games(params)
    games.seed_games(0)
    rng = np.random.default_rng(0)
    moves = np.empty((steps, params.count), np.int64)
    rewards = np.empty(moves.shape)
    for step in range(steps):
        choices = games.observe_games().mask.view(bool)
        if avoids_mines:
            choices &= ~games.unpack_games().reshape(choices.shape)
        moves[step] = (rng.integers(1, 2**16, choices.shape, np.uint16) * choices).argmax(axis=1)
        rewards[step] = games.step_games(moves[step], PASS, reset_ended=True).rewards
    return Recording(params, moves, rewards, games.symbols())


def time_small_games(backend: Backend, grid: str, cells: int, room: int) -> Timing:
    """Time random moves on 10 x 10 with 10 mines, in about as many `cells` as a board has."""
    shape = Shape(grid, 10, 10)
    # Each step's results are kept for the check, beside the moves and the answers.
    bytes_a_game = 8 * shape.cells + 5 * 8 * _STEPS
    count = min(MOST_GAMES[backend.name], cells // shape.cells, room // bytes_a_game)
    recorded = max(1, min(count, _MOST_RECORDED) // _GAMES_A_WORD) * _GAMES_A_WORD
    recording = record(BatchParams(recorded, shape, 10, Start.OPENING), _STEPS)
    for game in range(_GAMES_REPLAYED):
        _check_against_the_engine(recording, game)
    return time_recording(backend, recording, ceil_div(max(count, 1), recorded))


def time_recording(backend: Backend, recording: Recording, repeats: int = 1) -> Timing:
    """Time the replay of a recording, with each game repeated, and check all of its results."""

    def repeated(array: NDArray[Any]) -> Array:
        return backend.asarray(np.concatenate([array] * repeats), array.dtype)

    count = recording.params.count
    params = replace(recording.params, count=count * repeats)
    state = BatchState(backend, params)
    seeds = repeated(np.arange(count, dtype=np.uint64))
    moves = [repeated(cells) for cells in recording.moves]
    answers = [repeated(answer) for answer in (*recording.rewards, recording.symbols)]
    results: list[Array] = []

    def prepare() -> None:
        results.clear()
        with state.changing() as games:
            games.seed_games(0)
            backend.copyto(games.seeds, seeds)

    def work() -> None:
        for cells in moves:
            step = state.step_and_observe(cells, reset_ended=True)
            results.append(step.rewards)
        results.append(step.symbols)

    def check() -> None:
        for result, answer in zip(results, answers, strict=True):
            words = result.reshape(-1).view(np.uint64)
            findings = backend.verify.check_equal(words, answer.reshape(-1).view(np.uint64))
            require(findings.wrong == 0, "small games went otherwise than they were recorded")
            require(findings.checked == words.size, "the check of the small games did not run")

    seconds = measure(backend, work, check, prepare)
    steps = len(moves) * params.count
    name = f"Small games, {params.count:,}"
    return Timing("batch", name, seconds, steps * params.shape.cells, _BYTES_A_CELL, steps)


def _check_against_the_engine(recording: Recording, index: int) -> None:
    """Play one game's moves on a Game, which shares no code with the recording's steps."""
    shape = recording.params.shape

    def new_game(seed: int) -> Game:
        mines = recording.params.mines
        return Game(shape.rows, shape.columns, mines, grid=shape.grid, seed=seed, backend="cpu")

    seed = index
    game = new_game(seed)
    for cell in recording.moves[:, index].tolist():
        if game.status in (Status.WON, Status.LOST):
            seed += SEED_STEP
            game = new_game(seed)
        else:
            game.reveal(*divmod(cell, shape.columns))
    is_same = np.array_equal(game.symbols(), recording.symbols[index])
    require(is_same, "a small game differs from the Game of its seed")
