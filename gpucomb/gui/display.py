"""Getting Qt and OpenGL started, or saying why they cannot be.

Qt aborts the whole process if it has no display or lacks a library, so those are checked first.
Nothing here imports Qt or VisPy until it is called, so that terminal play needs neither.
"""

import ctypes
import os
import socket
import sys
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from gpucomb.compute.cuda.discovery import card_present
from gpucomb.errors import GraphicsError
from gpucomb.render.quality import Quality, quality_for

if TYPE_CHECKING:
    from PySide6.QtWidgets import QApplication

    from gpucomb.render.gl.canvas import Canvas

_REMEDY = "on Debian or Ubuntu, `make setup` installs what is missing"


def start_qt() -> "QApplication":
    """Return Qt's application object, which the first call makes."""
    platform = _working_platform() if sys.platform not in ("win32", "darwin") else None
    try:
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
    platform_options = ["-platform", platform] if platform else []
    return QApplication(["gpucomb", *platform_options])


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


@contextmanager
def offscreen_canvas(card: int | None) -> Iterator["Canvas"]:
    """Make an OpenGL context current that needs no display.

    It is EGL's, on this card if that can draw. Windows and macOS have no EGL, and get Qt's.
    """
    try:
        from gpucomb.render.gl.headless import headless_canvas
    except (ImportError, OSError, RuntimeError, AttributeError) as error:  # as each library puts it
        remedy = "on Debian or Ubuntu, install libgl1 libegl1 libgl1-mesa-dri"
        raise GraphicsError(f"OpenGL does not load ({error}); {remedy}") from error

    with ExitStack() as stack:
        try:
            canvas = stack.enter_context(headless_canvas(card))
        except GraphicsError as first:
            try:
                canvas = stack.enter_context(hidden_canvas())
            except GraphicsError as second:
                raise GraphicsError(
                    f"there is nothing to draw with: {first}, and {second}"
                ) from None
        yield canvas


class WindowSupport(NamedTuple):
    """How a window would draw: at what quality, and on which CUDA card, if any."""

    quality: Quality
    card: int | None


def window_support(wants_card: bool) -> WindowSupport:
    """Try the OpenGL that a window would get. GraphicsError says why there can be no window."""
    with hidden_canvas() as canvas:
        card = card_behind_opengl() if wants_card else None
        return WindowSupport(quality_for(canvas.renderer), card)


def card_behind_opengl() -> int | None:
    """The CUDA card that the current context draws on, or None, which leaves the choice to CuPy."""
    from gpucomb.interop import drawing_card

    return drawing_card() if card_present() else None


def _working_platform() -> str | None:
    """The first of Qt's platforms that will start. One that the user names is left to Qt."""
    checks = {"wayland": _check_wayland, "xcb": _check_x11}
    variables = {"wayland": "WAYLAND_DISPLAY", "xcb": "DISPLAY"}
    offered = [platform for platform, variable in variables.items() if os.environ.get(variable)]
    named = os.environ.get("QT_QPA_PLATFORM", "")
    wanted = [name.partition(":")[0] for name in named.split(";") if name]
    problem = "there is no display"
    for platform in wanted or offered:
        try:
            if platform in ("offscreen", "minimal"):
                raise GraphicsError(f"QT_QPA_PLATFORM is {platform}, which shows no window")
            if platform in checks:
                checks[platform]()
            _check_plugin(platform)
        except GraphicsError as error:
            problem = str(error)
        else:
            return None if wanted else platform
    raise GraphicsError(problem)


def _check_x11() -> None:
    try:
        xcb = ctypes.CDLL("libxcb.so.1")
    except OSError as error:
        raise GraphicsError(f"a system library is missing ({error}; {_REMEDY})") from error
    xcb.xcb_connect.restype = ctypes.c_void_p
    connection = ctypes.c_void_p(xcb.xcb_connect(None, None))
    failed = xcb.xcb_connection_has_error(connection)
    xcb.xcb_disconnect(connection)
    if failed:
        raise GraphicsError(f"the display {os.environ.get('DISPLAY', '')!r} does not answer")


def _check_wayland() -> None:
    name = os.environ.get("WAYLAND_DISPLAY", "wayland-0")
    with socket.socket(socket.AF_UNIX) as connection:
        if connection.connect_ex(str(Path(os.environ.get("XDG_RUNTIME_DIR", ""), name))):
            raise GraphicsError(f"the display {name!r} does not answer")


def _check_plugin(platform: str) -> None:
    """Load Qt's plugin for a platform, which names any library that it lacks."""
    try:
        from PySide6.QtCore import QLibraryInfo

        folder = Path(QLibraryInfo.path(QLibraryInfo.LibraryPath.PluginsPath), "platforms")
        plugin = min(folder.glob(f"libq{platform}*.so"), default=None)
        if plugin is None:
            raise GraphicsError(f"Qt has no platform named {platform!r}")
        ctypes.CDLL(str(plugin))
    except (ImportError, OSError) as error:
        raise GraphicsError(f"a system library is missing ({error}; {_REMEDY})") from error
