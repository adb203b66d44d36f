"""What the single environment and the vector one share: their spaces, backend and rendering."""

from typing import Any

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

from gpucomb import validate
from gpucomb.compute.select import check_backend_name
from gpucomb.grid import Shape
from gpucomb.mines.text import board_text
from gpucomb.render.mines.flat_image import flat_image
from gpucomb.symbols import Symbol

Frame = str | NDArray[np.uint8]

RENDER_MODES = ("ansi", "rgb_array")


def metadata() -> dict[str, Any]:
    """Return a new copy, since Gymnasium's wrappers write to theirs."""
    return {"render_modes": list(RENDER_MODES), "render_fps": 4}


def observation_space(shape: Shape, *count: int) -> spaces.Box:
    """Return the space of one board's symbols or, given a count, of that many boards'."""
    return spaces.Box(0, int(max(Symbol)), (*count, shape.rows, shape.columns), np.uint8)


def backend_name(backend: object) -> str:
    """Check a backend's name. "auto" is the CPU, so that no machine changes the arrays' type."""
    name = check_backend_name(backend)
    return "cpu" if name == "auto" else name


def check_options(options: dict[str, Any] | None, *known: str) -> None:
    """Refuse an option of `reset` that would have no effect."""
    if unknown := [name for name in options or {} if name not in known]:
        takes = f"only {', '.join(map(repr, known))}" if known else "none"
        raise ValueError(f"reset has no option {unknown[0]!r}: it takes {takes}")


def check_render_mode(mode: object) -> str | None:
    """Check a render mode. None means that nothing is rendered."""
    return None if mode is None else validate.choice("render_mode", mode, RENDER_MODES)


def require_render_mode(mode: str | None) -> str:
    """Return an environment's render mode, or raise RuntimeError if it was made with none."""
    if mode is None:
        raise RuntimeError('make the environment with render_mode="ansi" or "rgb_array" first')
    return mode


def render(symbols: NDArray[np.uint8], grid: str, mode: str) -> Frame:
    """Show one board as text, or as an image."""
    return board_text(symbols, grid) if mode == "ansi" else flat_image(symbols, grid)
