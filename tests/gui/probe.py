"""Runs the command line, and answers questions about its window: one expression a line."""

import re
import sys

from PySide6.QtCore import QMimeData, QPoint, QPointF, QSocketNotifier, Qt, QTimer, QUrl
from PySide6.QtGui import QDropEvent, QNativeGestureEvent, QPointingDevice
from PySide6.QtWidgets import QApplication, QFileDialog, QLineEdit

from gpucomb.cli import main
from gpucomb.gui.viewport import Viewport
from gpucomb.gui.window import GameWindow
from tests.render.scenes import pixel_of

frames, notifiers = [], []


def drop(target, path):
    """Xvfb has no other program to drag from, nor a trackpad, so these two events are made here."""
    data, keys = QMimeData(), Qt.KeyboardModifier.NoModifier
    data.setUrls([QUrl.fromLocalFile(path)])
    event = QDropEvent(
        QPointF(9, 9), Qt.DropAction.CopyAction, data, Qt.MouseButton.LeftButton, keys
    )
    return target.event(event)


def pinch(target, amount):
    at, kind = QPointF(600, 300), Qt.NativeGestureType.ZoomNativeGesture
    device = QPointingDevice.primaryPointingDevice()
    return target.event(QNativeGestureEvent(kind, device, 2, at, at, at, amount, QPointF()))


def is_active(title):
    return (active := QApplication.activeWindow()) and re.search(title, active.windowTitle())


def choose_file(path):
    """Typed, it would race with the dialog's own list of completions."""
    if isinstance(dialog := QApplication.activeModalWidget(), QFileDialog):
        dialog.findChild(QLineEdit).setText(path)
        QTimer.singleShot(0, dialog.accept)
        return True
    return False


def watch(window):
    def on_screen(x, y):
        corner = window.stage.mapToGlobal(QPoint(0, 0)) * window.devicePixelRatio()
        return int(corner.x() + x), int(corner.y() + y)

    def answer():
        names = {"window": window, "view": window.view, "game": window.table.game, "frames": frames}
        names["cell"] = lambda *cell: on_screen(*pixel_of(window.view, cell))
        names |= {"at": on_screen, "opened": GameWindow.opened, "drop": drop, "pinch": pinch}
        names |= {"is_active": is_active, "choose_file": choose_file}
        question = sys.stdin.readline()
        if question:
            print(repr(eval(question, names)), flush=True)
        else:
            notifiers[0].setEnabled(False)
            for each in GameWindow.opened:
                each.close()

    def start():
        notifiers.append(QSocketNotifier(0, QSocketNotifier.Type.Read, window))
        notifiers[0].activated.connect(answer)

    show(window)
    if len(GameWindow.opened) == 1:
        QTimer.singleShot(0, start)


def counted_paint(self):
    paint(self)
    frames.append(None)


show, GameWindow.show = GameWindow.show, watch
paint, Viewport.paintGL = Viewport.paintGL, counted_paint
sys.exit(main())
