"""Frames a second in the real window, while ripples run over the default board. It needs a display.

python -m benchmarks.window
"""

import os
import tempfile
import time

from PySide6.QtCore import QTimer

from gpucomb.compute.select import open_backend
from gpucomb.gui.application import Application
from gpucomb.options.board import BoardOptions
from gpucomb.render.gl.qt import hidden_canvas
from gpucomb.render.quality import quality_for

_CLICKS = 10
_FIRST_CLICK_MILLISECONDS = 1000
_MILLISECONDS_APART = 900
_WARM_UP_MILLISECONDS = 2500  # by then every shader is compiled


def main() -> None:
    """Click the default board every so often, and print the frame rate."""
    with hidden_canvas() as canvas:
        renderer = canvas.renderer
    quality = quality_for(renderer)
    application = Application(open_backend("auto"), quality)
    application.open_mines(BoardOptions(seed=3))
    (window,) = application.windows
    view = window.view
    window.session.game.reveal(3, 4)
    frames: list[float] = []

    def click() -> None:
        window.session.game.mark(0, 0)
        view.ripples.add(view.camera.focus, time.monotonic())
        window.viewport.update()

    for number in range(_CLICKS):
        QTimer.singleShot(_FIRST_CLICK_MILLISECONDS + number * _MILLISECONDS_APART, click)
    window.viewport.frameSwapped.connect(lambda: frames.append(time.monotonic()))
    QTimer.singleShot(_WARM_UP_MILLISECONDS, frames.clear)
    QTimer.singleShot(_FIRST_CLICK_MILLISECONDS + _CLICKS * _MILLISECONDS_APART, window.close)
    application.run()

    rate = (len(frames) - 1) / (frames[-1] - frames[0])
    width, height = view.camera.size
    print(f"{rate:.1f} frames/s at {width} x {height}, {quality.name} quality, on {renderer}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:  # away from the player's own settings and games
        os.environ.update(XDG_CONFIG_HOME=folder, XDG_DATA_HOME=folder)
        main()
