"""The returns and lengths of episodes, kept on the environment's own device."""

from typing import Any

import numpy as np
from gymnasium.vector import AutoresetMode, VectorEnv, VectorWrapper

from gpucomb.compute.types import Array
from gpucomb.gym.vector import Info, MinesweeperVectorEnv
from gpucomb.mines.batch import batch_state_of


class EpisodeStatistics(VectorWrapper):
    """Like Gymnasium's RecordEpisodeStatistics, but it takes CuPy arrays too, and never waits.

    Every step's `info["episode"]` holds each game's return so far under "r", and its length under
    "l". `info["_episode"]` tells which episodes have just ended.
    """

    def __init__(self, env: VectorEnv[Any, Any, Any]) -> None:
        super().__init__(env)
        games = env.unwrapped
        if not isinstance(games, MinesweeperVectorEnv):
            raise TypeError(f"env must be gpucomb's own vector environment, not {games}")
        self._state = batch_state_of(games.batch)
        self._resets_take_a_step = games.autoreset_mode is AutoresetMode.NEXT_STEP
        self._returns, self._lengths, self._ended = (
            self._state.backend.asarray(np.zeros(env.num_envs, dtype), dtype)
            for dtype in (np.float64, np.int64, np.bool_)
        )

    def reset(self, *, seed: Any = None, options: Info | None = None) -> tuple[Array, Info]:
        """Reset the games, and forget the episodes that they were in."""
        given = (options or {}).get("reset_mask")
        observed = self.env.reset(seed=seed, options=options)
        with self._state.mask("reset_mask", given) as which, self._state.backend.device_context():
            goes_on = False if which is None else ~which
            self._returns = self._returns * goes_on
            self._lengths = self._lengths * goes_on
            self._ended = self._ended & goes_on
        return observed

    def step(self, actions: Array) -> tuple[Array, Array, Array, Array, Info]:
        """Take a step, and add it to each game's episode."""
        boards, rewards, terminated, truncated, info = self.env.step(actions)
        with self._state.backend.device_context():
            goes_on = ~self._ended
            self._returns = self._returns * goes_on + rewards
            self._lengths = self._lengths * goes_on + (goes_on if self._resets_take_a_step else 1)
            self._ended = terminated | truncated
        episodes = {"episode": {"r": self._returns, "l": self._lengths}, "_episode": self._ended}
        return boards, rewards, terminated, truncated, info | episodes
