"""OpenGL with no display, through EGL."""

import ctypes
from collections.abc import Iterator
from contextlib import closing, contextmanager
from ctypes import c_int, c_void_p
from typing import Any

from gpucomb.errors import GraphicsError
from gpucomb.render.gl.canvas import Canvas

# From EGL/egl.h and EGL/eglext.h.
_PLATFORM_DEVICE = 0x313F
_PLATFORM_SURFACELESS = 0x31DD
_CUDA_DEVICE = 0x323A
_OPENGL_API = 0x30A2
_RENDERABLE_TYPE = 0x3040
_OPENGL_BIT = 0x0008
_SURFACE_TYPE = 0x3033
_NONE = 0x3038

# Any configuration that has desktop OpenGL will do, since no surface is made.
_CONFIG_ATTRIBUTES = (_RENDERABLE_TYPE, _OPENGL_BIT, _SURFACE_TYPE, 0, _NONE)
_MAX_DEVICES = 32


class _Egl:
    """Calls EGL through ctypes.

    PyOpenGL's bindings raise on a failure. Here that is routine, as each device is tried in turn.
    """

    def __init__(self) -> None:
        try:
            self._get_proc_address = ctypes.CDLL("libEGL.so.1").eglGetProcAddress
        except OSError:
            raise GraphicsError("there is no EGL (on Debian: libegl1 libgl1-mesa-dri)") from None
        self._get_proc_address.restype = c_void_p

    def __call__(self, name: str, *arguments: Any, returns: Any = c_int) -> Any:
        """Call an EGL function, and return its result. A missing function gives a false result."""
        address = self._get_proc_address(name.encode())
        result = ctypes.CFUNCTYPE(returns)(address)(*arguments) if address else None
        return c_void_p(result) if returns is c_void_p else result

    def displays(self, card: int | None) -> Iterator[c_void_p]:
        """Yield the displays to try: the CUDA card's, the other devices', and Mesa's fallback."""
        handles = (c_void_p * _MAX_DEVICES)()
        count = c_int(0)
        self("eglQueryDevicesEXT", _MAX_DEVICES, handles, ctypes.byref(count))
        devices = [c_void_p(handle) for handle in handles[: count.value]]
        devices.sort(key=lambda device: self._card_of(device) != card)  # a match sorts first
        for device in devices:
            yield self("eglGetPlatformDisplayEXT", _PLATFORM_DEVICE, device, None, returns=c_void_p)
        yield self("eglGetPlatformDisplayEXT", _PLATFORM_SURFACELESS, None, None, returns=c_void_p)

    def create_context(self, display: c_void_p) -> c_void_p | None:
        """Create an OpenGL context and make it current. Return None if this display cannot."""
        if not (display and self("eglInitialize", display, None, None)):
            return None
        attributes = (c_int * len(_CONFIG_ATTRIBUTES))(*_CONFIG_ATTRIBUTES)
        config = c_void_p()
        count = c_int(0)
        self("eglChooseConfig", display, attributes, ctypes.byref(config), 1, ctypes.byref(count))
        if not (count.value and self("eglBindAPI", _OPENGL_API)):
            return None
        context: c_void_p = self("eglCreateContext", display, config, None, None, returns=c_void_p)
        if not (context and self("eglMakeCurrent", display, None, None, context)):
            return None
        return context

    def _card_of(self, device: c_void_p) -> int:
        """The CUDA number of an EGL device, or -1 if it has none."""
        card = ctypes.c_ssize_t(-1)
        self("eglQueryDeviceAttribEXT", device, _CUDA_DEVICE, ctypes.byref(card))
        return card.value


@contextmanager
def headless_canvas(card: int | None = None) -> Iterator[Canvas]:
    """Yield a canvas that is current. It draws on CUDA card number `card`, if that card can."""
    egl = _Egl()
    for display in egl.displays(card):
        context = egl.create_context(display)
        if context:
            break
    else:
        raise GraphicsError("EGL found no device with OpenGL (on Debian: libgl1-mesa-dri)")

    def make_current() -> None:
        egl("eglBindAPI", _OPENGL_API)  # each thread has its own choice
        egl("eglMakeCurrent", display, None, None, context)

    def release() -> None:
        egl("eglMakeCurrent", display, None, None, None)

    try:
        with closing(Canvas(make_current, release)) as canvas:
            yield canvas
    finally:
        release()
        egl("eglDestroyContext", display, context)
