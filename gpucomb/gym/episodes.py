"""The returns and lengths of episodes, kept on the environment's own device."""

from typing import Any

import numpy as np
from gymnasium.vector import AutoresetMode, VectorEnv, VectorWrapper

from gpucomb.compute.types import Array
from gpucomb.gym.vector import Info, MinesweeperVectorEnv
from gpucomb.mines.batch import batch_state_of
from gpucomb.mines.batch_state import BatchState

_ARRAYS = "_returns", "_lengths", "_ended"


class EpisodeStatistics(VectorWrapper):
    """Like Gymnasium's RecordEpisodeStatistics, but it takes CuPy arrays too, and never waits.

    Every step's `info["episode"]` holds each game's return so far under "r", and its length under
    "l". `info["_episode"]` tells which episodes have just ended.
    """

    _returns: Array
    _lengths: Array
    _ended: Array

    def __init__(self, env: VectorEnv[Any, Any, Any]) -> None:
        super().__init__(env)
        games = env.unwrapped
        if not isinstance(games, MinesweeperVectorEnv):
            raise TypeError(f"env must be gpucomb's own vector environment, not {games}")
        self._games = games
        self._take(*(np.zeros(env.num_envs, dtype) for dtype in (np.float64, np.int64, np.bool_)))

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
        mode = self._games.autoreset_mode
        with self._state.backend.device_context():
            goes_on = ~self._ended
            ends = terminated | truncated
            if mode is AutoresetMode.DISABLED:  # an episode that has ended stays as it is
                ends &= goes_on
                self._returns = self._returns + rewards * goes_on
                self._lengths = self._lengths + goes_on
                self._ended = self._ended | ends
            else:
                # A step that only resets its game is no part of an episode.
                is_counted = goes_on if mode is AutoresetMode.NEXT_STEP else 1
                self._returns = self._returns * goes_on + rewards
                self._lengths = self._lengths * goes_on + is_counted
                self._ended = ends
        episodes = {"episode": {"r": self._returns, "l": self._lengths}, "_episode": ends}
        return boards, rewards, terminated, truncated, info | episodes

    def __getstate__(self) -> Info:
        """Return the attributes for pickle and copy, with nothing that is on a card."""
        to_host = self._state.backend.to_host
        return vars(self) | {name: to_host(vars(self)[name]) for name in _ARRAYS}

    def __setstate__(self, attributes: Info) -> None:
        vars(self).update(attributes)
        self._take(*(attributes[name] for name in _ARRAYS))

    @property
    def _state(self) -> BatchState:
        return batch_state_of(self._games.batch)

    def _take(self, *on_host: Array) -> None:
        """Put the returns, the lengths and the mask of ended episodes on the games' device."""
        self._returns, self._lengths, self._ended = (
            self._state.backend.asarray(array, array.dtype) for array in on_host
        )
