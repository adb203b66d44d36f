"""Runs the command line, and answers questions about its window: one expression a line."""

import sys

from PySide6.QtCore import QPoint, QSocketNotifier, QTimer

from gpucomb.app.shell import Shell
from gpucomb.app.surface import Surface
from gpucomb.cli import main
from tests.render.scenes import pixel_of

frames, notifiers = [], []


def watch(window):
    def on_screen(x, y):
        corner = window.stage.mapToGlobal(QPoint(0, 0)) * window.devicePixelRatio()
        return int(corner.x() + x), int(corner.y() + y)

    def answer():
        names = {"window": window, "view": window.view, "game": window.table.game, "frames": frames}
        names["cell"] = lambda *cell: on_screen(*pixel_of(window.view, cell))
        names["at"], names["opened"] = on_screen, Shell.opened
        question = sys.stdin.readline()
        if question:
            print(repr(eval(question, names)), flush=True)
        else:
            notifiers[0].setEnabled(False)
            for each in Shell.opened:
                each.close()

    def start():
        notifiers.append(QSocketNotifier(0, QSocketNotifier.Type.Read, window))
        notifiers[0].activated.connect(answer)

    show(window)
    if len(Shell.opened) == 1:
        QTimer.singleShot(0, start)


def counted_paint(self):
    paint(self)
    frames.append(None)


show, Shell.show = Shell.show, watch
paint, Surface.paintGL = Surface.paintGL, counted_paint
sys.exit(main())
