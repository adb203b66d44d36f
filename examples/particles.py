"""A million coloured particles, on CuPy if there is a card and otherwise on NumPy."""

import sys

import numpy as np
from vispy import app, scene
from vispy.util.event import Event

from gpucomb.interop import set_data

try:
    import cupy as xp

    xp.cuda.runtime.getDeviceCount()  # which raises if there is no driver or no card
except (ImportError, RuntimeError):
    xp = np

count = int(sys.argv[1]) if sys.argv[1:] else 1_000_000
index = xp.arange(count, dtype=np.float64)
radius = xp.sqrt(index / count)

canvas = scene.SceneCanvas(title="particles", size=(720, 720), keys="interactive", show=True)
view = canvas.central_widget.add_view(camera=scene.PanZoomCamera((-1, -1, 2, 2), aspect=1))
markers = scene.Markers(pos=np.zeros((1, 2)), edge_width=0, antialias=0, parent=view.scene)


def move(event: Event) -> None:
    """Turn the particles, faster inside, and colour and size each by a wave that runs outwards."""
    angle = 2.39996 * index + event.elapsed * (1.2 - radius)
    wave = (1 + xp.sin(20 * radius - 3 * event.elapsed)) / 2
    positions = xp.stack([radius * xp.cos(angle), radius * xp.sin(angle)], axis=1)
    colours = xp.stack([wave, radius, 1 - wave], axis=1)
    set_data(markers, positions, face_color=colours, size=1 + wave)


timer = app.Timer("auto", move, start=True)
app.run()
