"""The interface of many small games on a backend, and its values. See kernels/batch.cuh."""

from dataclasses import dataclass
from enum import IntEnum
from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from gpucomb.compute.types import Array
from gpucomb.grid import Shape

MAX_SIDE = 64  # so that a game is one tile
SEED_STEP = 1 << 32  # what a reset adds to a game's seed
PASS = -1  # in place of a cell's number

# All that a game holds: two planes of a word a row, and then a value each.
PLANES = ("mine", "open")
VALUES: dict[str, type[np.generic]] = {
    "seeds": np.uint64,
    "first_cell": np.uint32,
    "revealed": np.uint32,
    "steps": np.uint32,
    "won": np.bool_,
    "lost": np.bool_,
}
# Those arrays by name, on the host. A plane has the shape (games, rows), and any unsigned type.
StoredGames = dict[str, NDArray[Any]]


class Start(IntEnum):
    """What the first reveal is promised."""

    OPENING = 0
    SAFE = 1
    ANY = 2
    GIVEN = 3  # nothing, since the layouts were given


@dataclass(frozen=True)
class BatchParams:
    """What the games of a batch have in common, and how many there are."""

    count: int
    shape: Shape
    mines: int
    start: Start
    max_steps: int = 0  # after which an episode is truncated; 0 for no limit

    @property
    def array_shape(self) -> tuple[int, int, int]:
        """The shape of an array with an entry for every cell."""
        return self.count, self.shape.rows, self.shape.columns


class StepResult(NamedTuple):
    """What a step did, with an entry for each game."""

    opened: Array  # int64: safe cells
    rewards: Array  # float64: the share of the safe cells that opened, or -1 for a mine
    terminated: Array  # whether it is now won or lost
    truncated: Array  # whether it has had its most steps


class Observation(NamedTuple):
    """What the games show."""

    symbols: Array  # uint8, of shape (games, rows, columns)
    mask: Array  # int8, of shape (games, cells): 1 for a hidden cell, or if its game is over


class Transition(NamedTuple):
    """What a trainer takes from a step: part of a StepResult, and then an Observation."""

    rewards: Array
    terminated: Array
    truncated: Array
    won: Array  # before any reset in this step
    symbols: Array
    mask: Array


class ResetTransition(NamedTuple):
    """A Transition whose games are reset as soon as they end, so that it shows the new ones."""

    rewards: Array
    terminated: Array
    truncated: Array
    won: Array  # before any reset in this step
    symbols: Array
    mask: Array
    final_symbols: Array  # the Observation before the resets
    final_mask: Array
    ended: Array  # which games were reset


class ExactSolver(Protocol):
    """A card's solver for one batch. See kernels/exact/solver.cu.

    Every method waits, and reports its progress. It returns its results, and then the numbers of
    the games that were too tangled for the card. The host must do those.
    """

    def probabilities(self) -> tuple[Array, list[int]]:
        """Return each cell's probability of being a mine, as float64."""

    def best_moves(self, first: int) -> tuple[Array, list[int]]:
        """Return a cell's number for each game: `first` if it is ready, and PASS if it is over."""

    def play(self, may_guess: bool) -> tuple[Array, Array, list[int]]:
        """Play the games that have begun, and return each one's rounds and guesses."""


class Games(Protocol):
    """Many small games of one kind. Arrays are on the backend's side, and results are new ones.

    A method runs the kernel that it is named after, and does not wait unless it says so.
    """

    params: BatchParams
    seeds: Array
    revealed: Array
    won: Array
    lost: Array

    def seed_games(self, first_seed: int) -> None:
        """Reset every game, and give them consecutive seeds."""

    def reset_games(self, which: Array | None) -> None:
        """Reset every game, or those of a boolean mask. Each goes on to its next seed."""

    def step_games(self, cells: Array, least: int, reset_ended: bool) -> StepResult:
        """Reveal a cell in each game or, with `reset_ended`, reset those that have ended instead.

        `cells` is int32 or int64. A game that is over may have PASS. Otherwise only on a card may a
        number be below `least` or past the last cell: see `take_mistake`.
        """

    def step_and_observe(self, cells: Array, least: int, reset_ended: bool) -> Transition:
        """Take a step as `step_games` does, and observe the games, in one launch."""

    def step_and_reset(self, cells: Array, least: int) -> ResetTransition:
        """Step and observe, reset the games that have ended, and observe again, in one launch."""

    def reveal_masks(self, mask: Array) -> Array:
        """Open every cell of a boolean mask. Return how many safe cells opened in each game."""

    def pack_games(self, mask: Array) -> Array:
        """Give every game its layout from a boolean mask. Return how many mines each has."""

    def three_bv_games(self) -> Array:
        """Return each game's 3BV, or 0 if its mines are not yet laid."""

    def exact_solver(self) -> ExactSolver | None:
        """Return the card's solver for these games. NumPy has none: the host's is its twin."""

    def takes_unchanged(self, cells: object) -> bool:
        """Whether `cells` is a CuPy array that a step can take with no other check or copy."""

    def symbols(self) -> Array:
        """Return what the cells show."""

    def observe_games(self) -> Observation:
        """Return what the cells show, and the action mask."""

    def unpack_games(self) -> Array:
        """Return where the mines are, as booleans."""

    def prove_games(self) -> Array:
        """Return a mask of the hidden cells that the two rules prove safe."""

    def take_mistake(self) -> int | None:
        """Return the lowest game that has been given a bad cell since the last call, or None.

        Waits for the card.
        """

    def read(self, games: slice) -> StoredGames:
        """Copy some consecutive games to the host. Waits for the card."""

    def write(self, stored: StoredGames) -> None:
        """Replace all the games with what `read` gave. Waits for the card."""
