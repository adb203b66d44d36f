"""Minesweeper for Gymnasium. Importing this registers `gpucomb/Minesweeper-v0`."""

from gpucomb.errors import require_extra

require_extra("gymnasium", "gym", "gpucomb.gym")

import gymnasium  # noqa: E402 (only now, so that a missing one is named with its remedy)

from gpucomb.gym.episodes import EpisodeStatistics  # noqa: E402

__all__ = ["EpisodeStatistics"]

gymnasium.register(
    "gpucomb/Minesweeper-v0",
    entry_point="gpucomb.gym.single:MinesweeperEnv",
    vector_entry_point="gpucomb.gym.vector:MinesweeperVectorEnv",
)
