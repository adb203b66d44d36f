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


@contextmanager
def set_aside() -> Iterator[None]:
    """Let another context be made current inside a `with`, and then put back the caller's."""
    with ExitStack() as restore:
        # VisPy and Qt each keep their own record of what is current.
        vispy = sys.modules.get("vispy.gloo.context")
        if vispy and (canvas := vispy.get_current_canvas()):
            restore.callback(vispy.set_current_canvas, canvas)
        qt = sys.modules.get("PySide6.QtGui")
        if qt and (context := qt.QOpenGLContext.currentContext()):
            current, surface = qt.QOpenGLContext.currentContext, context.surface()
            restore.callback(lambda: current() is context or context.makeCurrent(surface))
        _set_native_aside(restore)
        yield


def _set_native_aside(restore: ExitStack) -> None:
    """Release a GLX or EGL context, and have `restore` make any system's context current again."""
    if sys.platform == "win32":
        call = _caller("opengl32.dll")
        if context := call("wglGetCurrentContext"):
            restore.callback(call, "wglMakeCurrent", call("wglGetCurrentDC"), context)
    elif sys.platform == "darwin":
        call = _caller("/System/Library/Frameworks/OpenGL.framework/OpenGL")
        if context := call("CGLGetCurrentContext"):
            restore.callback(call, "CGLSetCurrentContext", context)
    else:
        call = _caller("libGL.so.1")
        if context := call("glXGetCurrentContext"):
            display = call("glXGetCurrentDisplay")
            drawables = call("glXGetCurrentDrawable"), call("glXGetCurrentReadDrawable")
            restore.callback(call, "glXMakeContextCurrent", display, *drawables, context)
            call("glXMakeContextCurrent", display, None, None, None)
        call = _caller("libEGL.so.1")
        if context := call("eglGetCurrentContext"):
            display = call("eglGetCurrentDisplay")
            surfaces = [call("eglGetCurrentSurface", role) for role in (_EGL_DRAW, _EGL_READ)]
            restore.callback(call, "eglMakeCurrent", display, *surfaces, context)
            restore.callback(call, "eglBindAPI", call("eglQueryAPI"))  # which runs first
            call("eglMakeCurrent", display, None, None, None)


@cache
def _caller(library_name: str) -> Callable[..., Any]:
    """Return `call(name, *arguments)` for a C library. With no such library, calls return None."""
    try:
        library = ctypes.CDLL(library_name)
    except OSError:
        return lambda *_: None

    def call(name: str, *arguments: Any) -> c_void_p:
        return c_void_p(ctypes.CFUNCTYPE(c_void_p)((name, library))(*arguments))

    return call
