"""Setting the caller's own OpenGL context aside, while ours is current.

A thread has one current context, and one window system's call cannot replace another's. So
whichever is current is released, and made current again through the same system afterwards.
"""

import ctypes
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from ctypes import c_void_p
from functools import cache
from typing import Any

# From EGL/egl.h.
_EGL_DRAW = 0x3059
_EGL_READ = 0x305A

Restore = Callable[[], object]


@contextmanager
def set_aside() -> Iterator[None]:
    """Let another context be made current inside a `with`, and then put back the caller's."""
    by_system = {"win32": [_note_wgl], "darwin": [_note_cgl]}
    native = by_system.get(sys.platform, [_release_glx, _release_egl])
    with ExitStack() as stack:
        for release in (_note_vispy, _note_qt, *native):
            restore = release()
            if restore is not None:
                stack.callback(restore)
        yield


def _note_vispy() -> Restore | None:
    """VisPy keeps its own record of the current canvas, to which its objects attach."""
    context = sys.modules.get("vispy.gloo.context")
    canvas = context and context.get_current_canvas()
    return (lambda: context.set_current_canvas(canvas)) if context and canvas else None


def _note_qt() -> Restore | None:
    """So does Qt, and where there is no EGL our context is one of Qt's."""
    gui = sys.modules.get("PySide6.QtGui")
    context = gui and gui.QOpenGLContext.currentContext()
    if not (gui and context):
        return None
    surface = context.surface()
    return lambda: gui.QOpenGLContext.currentContext() is context or context.makeCurrent(surface)


def _release_egl() -> Restore | None:
    call = _caller("libEGL.so.1")
    context = call("eglGetCurrentContext")
    if not context:
        return None
    display = call("eglGetCurrentDisplay")
    surfaces = call("eglGetCurrentSurface", _EGL_DRAW), call("eglGetCurrentSurface", _EGL_READ)
    api = call("eglQueryAPI")
    call("eglMakeCurrent", display, None, None, None)

    def restore() -> None:
        call("eglBindAPI", api)
        call("eglMakeCurrent", display, *surfaces, context)

    return restore


def _release_glx() -> Restore | None:
    call = _caller("libGL.so.1")
    context = call("glXGetCurrentContext")
    if not context:
        return None
    display = call("glXGetCurrentDisplay")
    drawables = call("glXGetCurrentDrawable"), call("glXGetCurrentReadDrawable")
    call("glXMakeContextCurrent", display, None, None, None)
    return lambda: call("glXMakeContextCurrent", display, *drawables, context)


def _note_wgl() -> Restore | None:
    call = _caller("opengl32.dll")
    context = call("wglGetCurrentContext")
    device = call("wglGetCurrentDC")
    return (lambda: call("wglMakeCurrent", device, context)) if context else None


def _note_cgl() -> Restore | None:
    call = _caller("/System/Library/Frameworks/OpenGL.framework/OpenGL")
    context = call("CGLGetCurrentContext")
    return (lambda: call("CGLSetCurrentContext", context)) if context else None


@cache
def _caller(library_name: str) -> Callable[..., Any]:
    """Return a way to call a library's functions. With no such library, nothing is current."""
    try:
        library = ctypes.CDLL(library_name)
    except OSError:
        return lambda *_: None

    def call(name: str, *arguments: Any) -> c_void_p:
        return c_void_p(ctypes.CFUNCTYPE(c_void_p)((name, library))(*arguments))

    return call
