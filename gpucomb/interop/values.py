"""Checking and reading positions, colours and sizes, which may be on the host or on a card."""

import math
import sys
from typing import Any

import numpy as np
from vispy.color import ColorArray

from gpucomb.system.dlpack import is_cupy

RGBA = 4


def require_positions(visual_name: str, array: Any) -> None:
    """Refuse an array that is not a list of points in two or three dimensions."""
    if array.ndim != 2 or array.shape[1] not in (2, 3):
        raise ValueError(
            f"{visual_name} positions must have the shape (count, 2 or 3): got {array.shape}"
        )
    if array.dtype.kind not in "iuf":
        raise TypeError(f"{visual_name} positions must be integers or floats, not {array.dtype}")


def checked_colours(name: str, value: Any, count: int) -> Any:
    """Return one colour, or one for each of `count` points, as floats with 3 or 4 channels."""
    is_array = is_cupy(value) or isinstance(value, np.ndarray)
    colours = value if is_array else ColorArray(value).rgba
    if colours.ndim == 2 and len(colours) == 1:
        colours = colours[0]
    if colours.dtype.kind != "f":
        raise TypeError(f"{name} must be floats from 0 to 1, not {colours.dtype}")
    if colours.shape not in ((3,), (RGBA,), (count, 3), (count, RGBA)):
        raise ValueError(
            f"{name} must be one colour, or have the shape ({count}, 3 or 4): got {colours.shape}"
        )
    return colours


def checked_sizes(value: Any, count: int) -> Any:
    """Return one size, or one for each of `count` points."""
    sizes = value if is_cupy(value) else np.asarray(value)
    if sizes.dtype.kind not in "iuf":
        raise TypeError(f"size must be integers or floats, not {sizes.dtype}")
    if sizes.shape not in ((), (count,)):
        raise ValueError(
            f"size must be one number, or have the shape ({count},): got {sizes.shape}"
        )
    return sizes


def write_colours(rgba: Any, colours: Any) -> None:
    """Fill an array with 4 channels. Values are clipped, since refusing them would need a wait."""
    channels = colours.shape[-1]
    rgba[..., :channels] = module_of(rgba).asarray(colours).clip(0, 1)
    if channels < RGBA:
        rgba[..., channels:] = 1


def finite_range(array: Any) -> tuple[float, float]:
    """Return an array's least and greatest finite values, or (0, 0). It waits for a card."""
    least, greatest = float(array.min()), float(array.max())
    if not (math.isfinite(least) and math.isfinite(greatest)):
        module = module_of(array)
        is_finite = module.isfinite(array)
        least = float(module.where(is_finite, array, math.inf).min())
        greatest = float(module.where(is_finite, array, -math.inf).max())
    return (least, greatest) if least <= greatest else (0.0, 0.0)


def module_of(array: Any) -> Any:
    """Return CuPy or NumPy, whichever an array belongs to."""
    return sys.modules["cupy"] if is_cupy(array) else np
