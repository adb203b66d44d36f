"""The single environment, which plays one Game."""

from typing import Any

import gymnasium
import numpy as np
from gymnasium.error import ResetNeeded

from gpucomb import validate
from gpucomb.compute.batch_types import SEED_STEP
from gpucomb.compute.types import Array
from gpucomb.gym import common
from gpucomb.mines import arguments
from gpucomb.mines.game import Game, state_of
from gpucomb.symbols import Symbol
from gpucomb.system.dlpack import borrowed

Info = dict[str, Any]


class MinesweeperEnv(gymnasium.Env[Array, Any]):
    """One game of Minesweeper, with one life. See docs/training.md.

    The observation is the symbols, and an action is a cell's number. The reward is the share of
    the safe cells that a step opened, or -1 for a mine. The arguments are those of Game().

    Attributes:
        game: The Game being played, for `gpucomb.hint` or `save`. A reset reuses it.
    """

    metadata = common.metadata()

    def __init__(
        self,
        rows: int = arguments.DEFAULT_ROWS,
        columns: int = arguments.DEFAULT_COLUMNS,
        mines: int | str | None = None,
        *,
        level: str | None = None,
        density: float | None = None,
        grid: str = "hex",
        start: str = "opening",
        backend: str = "cpu",
        render_mode: str | None = None,
    ) -> None:
        self.metadata = common.metadata()
        self.render_mode = common.check_render_mode(render_mode)
        self.game = Game(
            rows,
            columns,
            mines,
            level=level,
            density=density,
            grid=grid,
            start=start,
            lives=1,  # at any level, since an episode ends at its first mine
            backend=common.backend_name(backend),
        )
        shape = state_of(self.game).shape
        self.observation_space = common.observation_space(shape)
        self.action_space = gymnasium.spaces.Discrete(shape.cells)
        self._has_been_reset = False

    def reset(self, *, seed: int | None = None, options: Info | None = None) -> tuple[Array, Info]:
        """Start the Game of a seed. With none, it adds 2**32 to the last, or draws the first."""
        if seed is not None:
            game_seed = seed = validate.seed(seed)
        else:
            assert self.game.seed is not None
            game_seed = (self.game.seed + SEED_STEP) % 2**64
        super().reset(seed=seed)
        state_of(self.game).reset(game_seed)
        self._has_been_reset = True
        return self._observe()

    def step(self, action: Any) -> tuple[Array, float, bool, bool, Info]:
        """Reveal a cell. An open cell, and a game that is over, ignore that."""
        if not self._has_been_reset:
            raise ResetNeeded("call reset() before step()")
        game = self.game
        exploded_before = game.exploded
        opened = game.reveal(*divmod(self._cell_number(action), game.columns))
        safe_cells = game.rows * game.columns - game.mines
        reward = -1.0 if game.exploded > exploded_before else opened / safe_cells
        symbols, info = self._observe()
        return symbols, reward, state_of(game).is_over, False, info

    def render(self) -> Any:
        """Return the board as text or as an RGB image, as `render_mode` says."""
        mode = common.require_render_mode(self.render_mode)
        return common.render(self.game.symbols(), self.game.grid, mode)

    def _cell_number(self, action: object) -> int:
        with borrowed(action) as given:
            numbers = arguments.indices("action", given)
            if numbers.shape:
                raise ValueError(f"action must be one cell's number, not of shape {numbers.shape}")
            number = int(numbers)
        cells = self.game.rows * self.game.columns
        if not 0 <= number < cells:
            raise IndexError(
                f"action {number} is off the board: a cell's number runs from 0 to {cells - 1}"
            )
        return number

    def _observe(self) -> tuple[Array, Info]:
        symbols = self.game.symbols(on_device=True)
        with state_of(self.game).backend.device_context():
            is_hidden = symbols.reshape(-1) == int(Symbol.HIDDEN)
        return symbols, {"action_mask": is_hidden.view(np.int8)}
