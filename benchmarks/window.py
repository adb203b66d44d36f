"""Frames a second in the real window, while ripples run over the default board. It needs a display.

python -m benchmarks.window
"""

import os
import tempfile
import time

from PySide6.QtCore import QTimer

from gpucomb import Game
from gpucomb.gui.display import hidden_canvas, start_qt
from gpucomb.gui.mines.window import MinesWindow
from gpucomb.render.quality import quality_for
from gpucomb.render.themes import NEON
from gpucomb.session.mines import MinesSession
from gpucomb.storage.autosave import AutosaveFile
from gpucomb.storage.settings import Settings

_CLICKS, _MILLISECONDS_APART = 10, 900


def main() -> None:
    with hidden_canvas() as canvas:
        quality, renderer = quality_for(canvas.renderer), canvas.renderer
    game, frames = Game(seed=3), []
    game.reveal(3, 4)
    window = MinesWindow(
        MinesSession(game, seed_was_chosen=True), NEON, quality, Settings(print), AutosaveFile()
    )

    def click() -> None:
        game.mark(0, 0)
        window.view.ripples.add(window.view.camera.focus, time.monotonic())
        window.stage.update()

    for number in range(_CLICKS):
        QTimer.singleShot(1000 + number * _MILLISECONDS_APART, click)
    window.stage.frameSwapped.connect(lambda: frames.append(time.monotonic()))
    QTimer.singleShot(2500, frames.clear)  # by then every shader is compiled
    QTimer.singleShot(1000 + _CLICKS * _MILLISECONDS_APART, window.close)
    window.show()
    start_qt().exec()
    rate, (width, height) = (len(frames) - 1) / (frames[-1] - frames[0]), window.view.camera.size
    print(f"{rate:.1f} frames/s at {width} x {height}, {quality.name} quality, on {renderer}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:  # away from the player's own settings and games
        os.environ.update(XDG_CONFIG_HOME=folder, XDG_DATA_HOME=folder)
        main()
