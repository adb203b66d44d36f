"""Time `interop.set_data` against `.get()` and VisPy's own `set_data`. A miss makes it fail.

python -m benchmarks.bridge [--side N] [--no-target]
"""

import argparse
import os
import sys
from collections.abc import Iterator
from contextlib import closing
from typing import Any
from unittest.mock import patch

import numpy as np
from vispy import app, gloo, scene

from benchmarks.scoring import Row, ratio, report, time_alternately
from gpucomb import interop

_TARGET = 10  # times as fast, on a card
_FRAMES = 21
# The canvas is small, so that the time is the array's way to the texture and not the drawing.
_CANVAS_SIZE = (64, 64)


def headless_scene_canvas(size: tuple[int, int]) -> Any:
    """Open a SceneCanvas with no display: on EGL's default device, or else on Mesa's."""
    from vispy.ext import egl

    variables = {}
    try:
        egl.eglInitialize(egl.eglGetDisplay())
    except RuntimeError:  # Mesa's default needs a display, and NVIDIA's does not
        variables["EGL_PLATFORM"] = "surfaceless"
    with patch.dict(os.environ, variables):
        application = app.Application("egl")
    return scene.SceneCanvas(size=size, app=application)


def rows(canvas: Any, side: int, target: float) -> Iterator[Row]:
    """Measure a scalar image, which has the target, and an RGBA one of as many bytes."""
    random = np.random.default_rng(0)
    scalars = random.random((side, side), np.float32)
    colours = random.integers(0, 256, (side, side, 4), np.uint8)
    what = f"A frame of {side} x {side}"
    ways = ".get() and VisPy's set_data / ours"
    yield ratio(f"{what}, float32: {ways}", _time_frames(canvas, scalars), at_least=target)
    yield ratio(f"{what}, RGBA uint8: {ways}", _time_frames(canvas, colours))


def _time_frames(canvas: Any, values: Any) -> tuple[float, float]:
    """Return the seconds of a frame through the host, and through the bridge.

    A frame sets the data, draws, and waits for OpenGL. Both ways must give the same picture.
    """
    import cupy

    array = cupy.asarray(values)
    image = scene.Image(np.zeros_like(values), texture_format="auto", parent=canvas.scene)
    image.clim = (0, 255 if values.dtype == np.uint8 else 1)
    scale = _CANVAS_SIZE[0] / len(values)
    image.transform = scene.STTransform(scale=(scale, scale))

    def draw() -> None:
        canvas.on_draw(None)
        canvas.context.finish()

    def through_host() -> None:
        image.set_data(array.get())
        draw()

    def through_bridge() -> None:
        interop.set_data(image, array)
        draw()

    blank = canvas.render()
    through_bridge()
    ours = canvas.render()
    through_host()
    if np.array_equal(ours, blank) or not np.array_equal(ours, canvas.render()):
        sys.exit("The bridge does not draw the picture that VisPy draws from the host")
    seconds = time_alternately(through_host, through_bridge, _FRAMES)
    image.parent = None
    return seconds


def main() -> int:
    """Print the table, and return the exit status."""
    import cupy

    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--side", type=int, default=4096, help="of the square image")
    parser.add_argument("--no-target", action="store_true", help="for a card that is emulated")
    options = parser.parse_args()
    with closing(headless_scene_canvas(_CANVAS_SIZE)) as canvas:
        card = cupy.cuda.Device(interop.drawing_card() or 0)
        card.use()
        name = cupy.cuda.runtime.getDeviceProperties(card.id)["name"].decode()
        print(f"CUDA on {name}, OpenGL on {gloo.gl.glGetParameter(gloo.gl.GL_RENDERER)}\n")
        return report(rows(canvas, options.side, 0 if options.no_target else _TARGET))


if __name__ == "__main__":
    sys.exit(main())
