"""The single environment, which plays one Game."""

from typing import Any

import gymnasium
import numpy as np
from gymnasium.error import ResetNeeded
from numpy.typing import NDArray

from gpucomb import validate
from gpucomb.compute.batch_types import SEED_STEP
from gpucomb.compute.types import Array
from gpucomb.grid import Cell
from gpucomb.gym import common
from gpucomb.mines import arguments
from gpucomb.mines.game import Game, state_of
from gpucomb.mines.params import Status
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
        # On NumPy: the last observation with the board's revision, and this episode's layout.
        self._last: tuple[int | None, Array] = None, None
        self._mines: NDArray[np.bool_] | None = None

    def reset(self, *, seed: int | None = None, options: Info | None = None) -> tuple[Array, Info]:
        """Start the Game of a seed. With none, it adds 2**32 to the last, or draws the first."""
        common.check_options(options)
        if seed is not None:
            game_seed = seed = validate.seed(seed)
        else:
            assert self.game.seed is not None
            game_seed = (self.game.seed + SEED_STEP) % 2**64
        super().reset(seed=seed)
        state_of(self.game).reset(game_seed)
        self._has_been_reset = True
        blank = np.full(self.game.shape, Symbol.HIDDEN, np.uint8)
        return self._observe(blank if self.game.backend == "cpu" else None)

    def step(self, action: Any) -> tuple[Array, float, bool, bool, Info]:
        """Reveal a cell. An open cell, and a game that is over, ignore that."""
        if not self._has_been_reset:
            raise ResetNeeded("call reset() before step()")
        game = self.game
        state = state_of(game)
        cell = divmod(self._cell_number(action), game.columns)
        exploded_before = game.exploded
        is_as_observed = self._last_symbols is not None
        if not is_as_observed or game.revealed == 0:
            self._mines = None
        opened = game.reveal(*cell)
        safe_cells = state.shape.cells - game.mines
        reward = -1.0 if game.exploded > exploded_before else opened / safe_cells
        has_one_change = is_as_observed and opened == 1 and not state.is_over
        symbols, info = self._observe(self._with_open(cell) if has_one_change else None)
        return symbols, reward, state.is_over, False, info

    def action_masks(self) -> Array:
        """Return `info["action_mask"]` for the game as it is now, as booleans."""
        symbols = self._last_symbols
        return self._mask_of(self.game.symbols(on_device=True) if symbols is None else symbols)

    def render(self) -> Any:
        """Return the board as text or as an RGB image, as `render_mode` says."""
        mode = common.require_render_mode(self.render_mode)
        return common.render(self.game.symbols(), self.game.grid, mode)

    @property
    def _last_symbols(self) -> Array | None:
        """The last observation, if it was kept and the board has not changed since."""
        revision, symbols = self._last
        return symbols if revision == state_of(self.game).revision else None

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

    def _with_open(self, cell: Cell) -> Array:
        """Return the last observation with one more cell open, which saves reading the board."""
        if self._mines is None:
            self._mines = self.game.mine_mask()
        symbols = self._last[1]
        symbols[cell] = sum(map(self._mines.item, state_of(self.game).shape.neighbours(*cell)))
        return symbols

    def _observe(self, symbols: Array | None = None) -> tuple[Array, Info]:
        """Return an observation and its info. The symbols are read, unless they are given."""
        state = state_of(self.game)
        if symbols is None:
            symbols = self.game.symbols(on_device=True)
        if not state.backend.is_cuda:
            self._last = state.revision, symbols.copy()
        mask = self._mask_of(symbols)
        return symbols, {
            "action_mask": mask.view(np.int8),
            "is_success": self.game.status == Status.WON,
        }

    def _mask_of(self, symbols: Array) -> Array:
        state = state_of(self.game)
        with state.backend.device_context():
            mask = symbols.reshape(-1) == int(Symbol.HIDDEN)
            if state.is_over:  # a mask of zeros would give a softmax NaN
                mask.fill(True)
        return mask
