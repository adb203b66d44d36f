"""OpenGL with no display, through EGL."""

import ctypes
from collections.abc import Iterator
from contextlib import closing, contextmanager
from ctypes import c_int, c_void_p
from typing import Any

from gpucomb.errors import GraphicsError
from gpucomb.render.gl.canvas import Canvas

_PLATFORM_DEVICE, _PLATFORM_SURFACELESS, _CUDA_DEVICE = 0x313F, 0x31DD, 0x323A
_OPENGL_API = 0x30A2
# A configuration for OpenGL: RENDERABLE_TYPE, OPENGL_BIT, SURFACE_TYPE, any, and the end.
_WANTED = (0x3040, 0x0008, 0x3033, 0, 0x3038)
_MOST_DEVICES = 32


class _Egl:
    """Bare calls, since trying one device after another goes by results, and PyOpenGL raises."""

    def __init__(self) -> None:
        try:
            self._find = ctypes.CDLL("libEGL.so.1").eglGetProcAddress
        except OSError:
            raise GraphicsError("there is no EGL (on Debian: libegl1 libgl1-mesa-dri)") from None
        self._find.restype = c_void_p

    def __call__(self, name: str, *arguments: Any, returns: Any = c_int) -> Any:
        """The call's result. An extension that is missing gives 0, as a failure does."""
        address = self._find(name.encode())
        result = address and ctypes.CFUNCTYPE(returns)(address)(*arguments)
        return c_void_p(result) if returns is c_void_p else result

    def displays(self, card: int | None) -> Iterator[c_void_p]:
        """The CUDA card's own first, then any other device's, and then Mesa's fallback."""
        devices, count = (c_void_p * _MOST_DEVICES)(), c_int(0)
        self("eglQueryDevicesEXT", _MOST_DEVICES, devices, ctypes.byref(count))
        found = sorted(
            map(c_void_p, devices[: count.value]), key=lambda d: self._card_of(d) != card
        )
        for device in found:
            yield self("eglGetPlatformDisplayEXT", _PLATFORM_DEVICE, device, None, returns=c_void_p)
        yield self("eglGetPlatformDisplayEXT", _PLATFORM_SURFACELESS, None, None, returns=c_void_p)

    def context(self, display: c_void_p) -> c_void_p | None:
        config, count = c_void_p(), c_int(0)
        if not (display and self("eglInitialize", display, None, None)):
            return None
        wanted = (c_int * len(_WANTED))(*_WANTED)
        self("eglChooseConfig", display, wanted, ctypes.byref(config), 1, ctypes.byref(count))
        if not (count.value and self("eglBindAPI", _OPENGL_API)):
            return None
        context: c_void_p = self("eglCreateContext", display, config, None, None, returns=c_void_p)
        return context if context and self("eglMakeCurrent", display, None, None, context) else None

    def _card_of(self, device: c_void_p) -> int:
        card = ctypes.c_ssize_t(-1)
        self("eglQueryDeviceAttribEXT", device, _CUDA_DEVICE, ctypes.byref(card))
        return card.value


@contextmanager
def headless_canvas(card: int | None = None) -> Iterator[Canvas]:
    """A current canvas, on this CUDA card if that can draw."""
    egl = _Egl()
    for display in egl.displays(card):
        if context := egl.context(display):
            break
    else:
        raise GraphicsError("EGL found no device with OpenGL (on Debian: libgl1-mesa-dri)")
    try:
        canvas = Canvas(lambda: egl("eglMakeCurrent", display, None, None, context))
        with closing(canvas):
            yield canvas
    finally:
        egl("eglMakeCurrent", display, None, None, None)
        egl("eglDestroyContext", display, context)
