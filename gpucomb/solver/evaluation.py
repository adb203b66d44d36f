"""Measuring how often a player wins."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from statistics import NormalDist
from typing import Any

import numpy as np

from gpucomb import validate
from gpucomb.mines.batch import Batch, batch_state_of
from gpucomb.system import progress


@dataclass(frozen=True)
class Evaluation:
    """How many of some games were won."""

    wins: int
    games: int

    @property
    def win_rate(self) -> float:
        """The share of the games that were won."""
        return self.wins / self.games

    @property
    def interval(self) -> tuple[float, float]:
        """Wilson's 95% interval for the win rate. Unlike the usual one, it holds near 0 and 1."""
        wins, games = self.wins, self.games
        z = NormalDist().inv_cdf(0.975)
        middle = (wins + z * z / 2) / (games + z * z)
        half_width = z * math.sqrt(wins * (games - wins) / games + z * z / 4) / (games + z * z)
        return middle - half_width if wins else 0.0, middle + half_width if wins < games else 1.0

    def __str__(self) -> str:
        low, high = self.interval
        return f"{self.win_rate:.1%} (95% confidence interval {low:.1%} to {high:.1%})"


def evaluate(policy: Callable[[Any], Any], batch: Batch) -> Evaluation:
    """Let a policy play every game of a batch to its end, in place and from where it stands.

    A game counts as lost once the policy has made as many moves in a row that open nothing as the
    board has cells. Each step waits for the card.

    Args:
        policy: Takes what `batch.symbols()` gives, and returns what `batch.reveal` takes.
        batch: The games. Those that are already won count as wins.

    Returns:
        An Evaluation, with `wins`, `games`, `win_rate` and Wilson's 95% `interval`.
    """
    if not callable(policy):
        raise TypeError(validate.error_text("policy", "a function of the symbols", policy))
    validate.instance("batch", batch, Batch)
    state = batch_state_of(batch)
    backend = state.backend
    patience = batch.rows * batch.columns
    with backend.device_context():
        idle = batch.won.astype(np.int64) * 0  # the moves in a row that have opened nothing
        while playing := np.count_nonzero(
            backend.to_host(~(batch.won | batch.lost) & (idle < patience))
        ):
            progress.report("Playing", batch.count - int(playing), batch.count)
            opened = batch.reveal(policy(batch.symbols()))
            idle = (idle + ~batch.won) * ((opened == 0) | (idle >= patience))
            state.raise_mistake()
        return Evaluation(
            int(np.count_nonzero(backend.to_host(batch.won & (idle < patience)))), batch.count
        )
