"""Starting Qt, and its OpenGL context with no window. Importing this loads neither Qt nor VisPy."""

import os
import sys
from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import TYPE_CHECKING

from gpucomb.errors import GraphicsError

if TYPE_CHECKING:
    from PySide6.QtWidgets import QApplication

    from gpucomb.render.gl.canvas import Canvas

_REMEDY = "on Debian or Ubuntu, `make setup` installs what is missing"
_PLATFORM_OF_VARIABLE = {"WAYLAND_DISPLAY": "wayland", "DISPLAY": "xcb"}


def start_qt() -> "QApplication":
    """Return Qt's application object, which the first call makes.

    Raises:
        GraphicsError: Qt cannot show a window. The message gives the cause.
    """
    platforms = _platforms()
    try:
        from PySide6.QtCore import qInstallMessageHandler
        from PySide6.QtGui import QSurfaceFormat
        from PySide6.QtWidgets import QApplication
    except ImportError as error:
        raise GraphicsError(f"Qt does not load ({error}; {_REMEDY})") from error
    running = QApplication.instance()
    if isinstance(running, QApplication):
        return running
    os.environ.setdefault("QT_QPA_UPDATE_IDLE_TIME", "1")  # Qt would rest 5 ms after each frame
    surface = QSurfaceFormat()
    surface.setRenderableType(QSurfaceFormat.RenderableType.OpenGL)  # not ES, as on Wayland
    surface.setDepthBufferSize(24)
    QSurfaceFormat.setDefaultFormat(surface)

    # Qt aborts the process if none of its platforms starts. "minimal" always does.
    complaints: list[str] = []
    qInstallMessageHandler(lambda _kind, _context, text: complaints.append(text))
    application = QApplication(["gpucomb", "-platform", f"{platforms};minimal"])
    qInstallMessageHandler(None)
    if application.platformName() in ("minimal", "offscreen"):
        application.shutdown()
        cause = f"{complaints[0].strip()}; {_REMEDY}" if complaints else f"it is set to {platforms}"
        raise GraphicsError(f"Qt shows no window ({cause})")
    return application


def _platforms() -> str:
    """Name the platforms for Qt to try, in order."""
    offered = [name for variable, name in _PLATFORM_OF_VARIABLE.items() if os.environ.get(variable)]
    usual = {"win32": "windows", "darwin": "cocoa"}.get(sys.platform, ";".join(offered))
    platforms = os.environ.get("QT_QPA_PLATFORM") or usual
    if not platforms:
        raise GraphicsError("there is no display")
    return platforms


@contextmanager
def hidden_canvas() -> Iterator["Canvas"]:
    """Make an OpenGL context like a window's current, but with no window."""
    start_qt()
    from PySide6.QtGui import QOffscreenSurface, QOpenGLContext

    context = QOpenGLContext()
    surface = QOffscreenSurface()
    surface.create()
    if not (context.create() and context.makeCurrent(surface)):
        raise GraphicsError("the display has no OpenGL")
    from gpucomb.render.gl.canvas import Canvas

    try:
        with closing(Canvas(lambda: context.makeCurrent(surface), context.doneCurrent)) as canvas:
            yield canvas
    finally:
        context.doneCurrent()
