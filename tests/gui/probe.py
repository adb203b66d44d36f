"""Runs the command line, and answers questions about its windows: one expression a line."""

import re
import signal
import sys
import weakref
from unittest import mock

from PySide6.QtCore import QMimeData, QPoint, QPointF, QSocketNotifier, Qt, QTimer, QUrl
from PySide6.QtGui import QDropEvent, QNativeGestureEvent, QPointingDevice
from PySide6.QtWidgets import (
    QApplication,
    QFileDialog,
    QLabel,
    QLineEdit,
    QMenu,
    QMessageBox,
    QTextBrowser,
)

import gpucomb.gui.application
import gpucomb.storage.autosave
from gpucomb.cli import main
from gpucomb.formats import dispatch
from gpucomb.gui.application import Application
from gpucomb.gui.viewport import Viewport
from gpucomb.system import progress
from tests.render.scenes import pixel_of

frames = []  # for each one drawn, whether it asked for the next
saves = []
may_finish = []
remembered = weakref.WeakSet()  # for tests to see what has been freed


def drop(target, path):
    """Xvfb has no other program to drag from, so the event is made here."""
    data = QMimeData()
    data.setUrls([QUrl.fromLocalFile(path)])
    button, keys = Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier
    return target.event(QDropEvent(QPointF(9, 9), Qt.DropAction.CopyAction, data, button, keys))


def pinch(target, amount):
    """Nor has it a trackpad."""
    at = QPointF(600, 300)
    kind = Qt.NativeGestureType.ZoomNativeGesture
    device = QPointingDevice.primaryPointingDevice()
    return target.event(QNativeGestureEvent(kind, device, 2, at, at, at, amount, QPointF()))


def is_active(title):
    active = QApplication.activeWindow()
    return active and re.search(title, active.windowTitle())


def window_id(title):
    """The X id of a window that is on the screen and has such a title, or None."""
    for window in QApplication.topLevelWindows():
        if window.isExposed() and re.search(title, window.title()):
            return int(window.winId())
    return None


def open_menus():
    """How many menus are on the screen."""
    menus = (widget for widget in QApplication.topLevelWidgets() if isinstance(widget, QMenu))
    return sum(menu.isVisible() and menu.windowHandle().isExposed() for menu in menus)


def choose_file(path):
    """Answer a file dialog. Typed, the name would race with the dialog's own completions."""
    dialog = QApplication.activeModalWidget()
    if not isinstance(dialog, QFileDialog):
        return False
    dialog.findChild(QLineEdit).setText(path)
    QTimer.singleShot(0, dialog.accept)
    return True


def set_default_difficulty(difficulty):
    gpucomb.gui.application.DEFAULT_DIFFICULTY = difficulty


def call_every_save_huge():
    gpucomb.storage.autosave.HUGE_BYTES = 0


def slow_down_saves(seconds_between=1000):
    """Make every save report its progress until `may_finish` holds something."""
    save = dispatch.save

    def slow_save(*arguments):
        saves.append(None)
        while not may_finish:
            progress.report("Saving", 0, 1)
        save(*arguments)

    gpucomb.storage.autosave.AutosaveFile.seconds_to_store = lambda *_: 0.9
    gpucomb.storage.autosave.AutosaveFile.seconds_between_stores = lambda *_: seconds_between
    dispatch.save = slow_save


def names_for_questions(application):
    """What an expression may use. `window` is the newest one."""
    window = application.windows[-1]

    def on_screen(x, y):
        corner = window.viewport.mapToGlobal(QPoint(0, 0)) * window.devicePixelRatio()
        return int(corner.x() + x), int(corner.y() + y)

    return {
        "windows": application.windows,
        "window": window,
        "view": window.view,
        "game": window.session.game,
        "status": window.status_bar.text,
        "message_box": window.findChild(QMessageBox),
        "page": window.findChild(QTextBrowser),
        "frames": frames,
        "remembered": remembered,
        "at": on_screen,
        "cell": lambda *cell: on_screen(*pixel_of(window.view, cell)),
        "set_default_difficulty": set_default_difficulty,
        "call_every_save_huge": call_every_save_huge,
        "slow_down_saves": slow_down_saves,
        "saves": saves,
        "may_finish": may_finish,
        "drop": drop,
        "pinch": pinch,
        "is_active": is_active,
        "window_id": window_id,
        "open_menus": open_menus,
        "choose_file": choose_file,
        "QApplication": QApplication,
        "QLabel": QLabel,
    }


def run_and_answer(application):
    def answer():
        question = sys.stdin.readline()
        if question:
            print(repr(eval(question, names_for_questions(application))), flush=True)
        else:
            notifier.setEnabled(False)
            for window in list(application.windows):
                window.close()

    notifier = QSocketNotifier(0, QSocketNotifier.Type.Read)
    notifier.activated.connect(answer)
    run(application)


def paint_and_count(viewport):
    with mock.patch.object(viewport, "update", wraps=viewport.update) as update:
        paint(viewport)
    frames.append(update.called)


signal.signal(signal.SIGHUP, signal.SIG_DFL)  # which the tests inherit as ignored under nohup
run = Application.run
Application.run = run_and_answer
paint = Viewport.paintGL
Viewport.paintGL = paint_and_count
sys.exit(main())
