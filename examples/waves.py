"""Waves from two sources, simulated on the card if there is one, and shown in a stock Image."""

import numpy as np
from vispy import app, scene
from vispy.util.event import Event

from gpucomb.interop import set_data

try:
    import cupy as xp

    xp.cuda.runtime.getDeviceCount()  # which raises if there is no driver or no card
except (ImportError, RuntimeError):
    xp = np

SIDE = 384
canvas = scene.SceneCanvas(title="waves", size=(768, 768), keys="interactive", show=True)
view = canvas.central_widget.add_view(camera=scene.PanZoomCamera((0, 0, SIDE, SIDE), aspect=1))
blank = np.zeros((1, 1), np.float32)
image = scene.Image(blank, texture_format="auto", clim=(-1, 1), cmap="RdBu", parent=view.scene)
height, speed = xp.zeros((2, SIDE, SIDE), np.float32)


def advance(event: Event) -> None:
    """Take a few steps of the damped wave equation, and show the result."""
    for step in range(4 * event.count, 4 * event.count + 4):
        height[SIDE // 2, SIDE // 2 - 30] = height[SIDE // 2, SIDE // 2 + 30] = 5 * np.sin(step / 6)
        around = sum(xp.roll(height, shift, axis) for shift in (-1, 1) for axis in (0, 1))
        speed[...] = 0.997 * speed + 0.25 * (around - 4 * height)
        height[...] += speed
    set_data(image, height)


timer = app.Timer("auto", advance, start=True)
app.run()
