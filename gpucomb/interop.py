"""A VisPy vertex buffer that CuPy kernels write. See docs/interop.md.

This module stands alone: it imports no Qt, and nothing else of gpucomb.
"""

import math
import warnings
import weakref
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any, NoReturn, Self

import numpy as np
from numpy.typing import DTypeLike
from OpenGL import platform
from vispy import gloo

__all__ = ["SharedBuffer", "drawing_card"]

_MOST_CARDS = 16
_explained: set[str] = set()


class _DriverError(RuntimeError):
    """A call to the CUDA driver failed."""


class SharedBuffer(gloo.VertexBuffer):  # type: ignore[misc]
    """A vertex buffer that is a CuPy array inside `with buffer.map() as array`.

    Args:
        size: How many elements it holds, 1 or more.
        dtype: An element: a structured dtype, `np.float32`, or `(np.float32, 2 to 4)`.
        divisor: 1 for one element an instance. Unlike in VisPy, views keep it.
        discard: Promise to rewrite every element in every map, which saves the driver work.

    It lives on the card that is CuPy's current one now, and in the canvas that is current when
    it is first mapped. Close it, or use it in a `with`, before that canvas goes.
    """

    def __init__(
        self, size: int, dtype: DTypeLike, divisor: int | None = None, *, discard: bool = False
    ) -> None:
        import cupy

        size, self._element = _checked_size(size), _checked_dtype(dtype)
        self._card = int(cupy.cuda.Device().id)
        self._discard = discard
        self._canvas: Any = None
        self._gl_context: object = None
        self._resource: Any = None  # the registration with CUDA,
        self._staging: Any = None  # or else the device memory that is copied through the host
        self._mapped = self._closed = False
        self._fields: weakref.WeakSet[Any] = weakref.WeakSet()
        super().__init__(divisor=divisor)
        # VisPy learns a layout only from data, so show it one element, and then make room.
        sample = self._prepare_data(np.zeros(1, self._element))
        self._dtype, self._stride, self._itemsize = sample.dtype, *[self._element.itemsize] * 2
        super().resize_bytes(size * self._element.itemsize)

    @property
    def zero_copy(self) -> bool:
        """Whether kernels write the OpenGL buffer itself, rather than a copy through the host."""
        if self._resource is None and self._staging is None:
            with self._working("zero_copy"):
                self._share()
        return self._resource is not None

    @contextmanager
    def map(self) -> Iterator[Any]:
        """Lend the buffer to CUDA, as an array that is valid inside the block only.

        Work on the stream that is current at the start is finished before OpenGL draws.
        """
        import cupy

        with self._working("map"):
            if self._resource is None and self._staging is None:
                self._share()
            stream = cupy.cuda.get_current_stream()
            lend = self._lend_copy if self._resource is None else self._lend_itself
            self._mapped = True
            try:
                with lend(stream) as memory:
                    shape = self.size, *self._element.shape
                    yield cupy.ndarray(shape, self._element.base, memory)
            finally:
                self._mapped = False

    def resize(self, size: int) -> None:
        """Change how many elements are mapped and drawn. Programs that use the buffer follow.

        Up to the largest size so far this is free. Beyond it, the contents are lost.
        """
        size = _checked_size(size)
        self._require_idle("resize")
        if size * self.itemsize > self.nbytes:
            self._unshare()
            # Room to spare, since registering is slow.
            room = max(size, math.ceil(1.5 * self.nbytes / self.itemsize))
            super().resize_bytes(room * self.itemsize)
        self._size = size
        for view in self._fields:
            view._size, view._nbytes, view._valid = size, size * view.itemsize, True

    def close(self) -> None:
        """Give the buffer up. It is safe to call this twice, and after the canvas has gone."""
        if not self._closed:
            self._require_idle("close")
            self._closed = True
            with suppress(RuntimeError):  # a dead context or card has taken the registration along
                self._unshare()
            self._resource = None
            super().delete()

    delete = close

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __del__(self) -> None:
        # The collector runs with any context current, so it must not unregister. Nor may a
        # registered buffer be deleted, so that one is left to go with its context.
        if getattr(self, "_resource", None) is None:
            super().delete()
        else:
            warnings.warn("a SharedBuffer was never closed", ResourceWarning, stacklevel=2)

    def __getitem__(self, key: str | slice) -> Any:
        view = super().__getitem__(key)
        view.divisor = self.divisor
        if isinstance(key, str):
            if view.dtype.base != np.float32:
                raise TypeError(f"VisPy reads attributes as float32, and {key!r} is {view.dtype}")
            self._fields.add(view)
        return view

    def _refuse(self, *_: object, **__: object) -> NoReturn:
        raise RuntimeError("a SharedBuffer is written through map(), and sized by resize()")

    set_data = set_subdata = resize_bytes = _refuse

    def _require_idle(self, action: str) -> None:
        if self._closed or self._mapped:
            state = "closed" if self._closed else "mapped"
            raise RuntimeError(f"cannot use {action}: this SharedBuffer is {state}")

    @contextmanager
    def _working(self, action: str) -> Iterator[None]:
        """Make both contexts current, and run the commands that VisPy has queued."""
        import cupy

        self._require_idle(action)
        self._make_canvas_current()
        self._canvas.context.glir.associate(self.glir)
        self._canvas.context.flush_commands()
        with cupy.cuda.Device(self._card):
            yield

    def _make_canvas_current(self) -> None:
        canvas = self._canvas or gloo.get_current_canvas()
        current = platform.GetCurrentContext()
        if not current or current != (self._gl_context or current):
            with suppress(AttributeError, AssertionError):  # no canvas, or a closed one
                canvas.set_current()
            current = platform.GetCurrentContext()
        if canvas is None or not current or current != (self._gl_context or current):
            raise RuntimeError("a SharedBuffer needs its VisPy canvas to be open and current")
        self._canvas, self._gl_context = canvas, current

    def _share(self) -> None:
        import cupy

        cupy.cuda.Device().synchronize()  # which makes CuPy's context current for the driver
        try:
            if (card := _drawing_card()) != self._card:
                raise _DriverError(f"OpenGL draws on card {card}, and CuPy uses card {self._card}")
            name = self._canvas.context.shared.parser.get_object(self.id).handle
            flags = 2 if self._discard else 0  # WRITE_DISCARD, or NONE
            (self._resource,) = _call("cuGraphicsGLRegisterBuffer", int(name), flags)
        except _DriverError as error:
            self._staging = cupy.empty(self.nbytes, np.uint8)
            _explain_once(str(error))

    def _unshare(self) -> None:
        import cupy

        self._staging = None
        if self._resource is not None:
            self._make_canvas_current()
            with cupy.cuda.Device(self._card):
                _call("cuGraphicsUnregisterResource", self._resource)
            self._resource = None

    @contextmanager
    def _lend_itself(self, stream: Any) -> Iterator[Any]:
        import cupy

        _call("cuGraphicsMapResources", 1, self._resource, stream.ptr)
        try:
            # The address may differ from one map to the next.
            address, size = _call("cuGraphicsResourceGetMappedPointer", self._resource)
            if size < self.nbytes:  # CuPy would not notice
                raise _DriverError(f"OpenGL gave {size} bytes of the {self.nbytes} asked for")
            memory = cupy.cuda.UnownedMemory(int(address), size, self, self._card)
            yield cupy.cuda.MemoryPointer(memory, 0)
        finally:
            self._make_canvas_current()
            with cupy.cuda.Device(self._card):
                _call("cuGraphicsUnmapResources", 1, self._resource, stream.ptr)

    @contextmanager
    def _lend_copy(self, stream: Any) -> Iterator[Any]:
        import cupy

        yield self._staging.data
        with cupy.cuda.Device(self._card), stream:
            written = self._staging[: self.size * self.itemsize].get()
        self._make_canvas_current()
        gloo.buffer.Buffer.set_subdata(self, written)
        self._canvas.context.flush_commands()


def drawing_card() -> int | None:
    """The number of the CUDA card that the current OpenGL context draws on, if there is one."""
    try:
        return _drawing_card()
    except _DriverError:
        return None


def _drawing_card() -> int:
    _call("cuInit", 0)
    count, cards = _call("cuGLGetDevices", _MOST_CARDS, _driver().CUGLDeviceList(1))  # ALL
    if count == 0:
        raise _DriverError("OpenGL draws on no CUDA card")
    return int(cards[0])


def _driver() -> Any:
    try:
        from cuda.bindings import driver
    except ImportError as error:
        raise _DriverError("the package cuda-bindings is not installed") from error
    return driver


def _call(name: str, *arguments: object) -> list[Any]:
    """cuda.bindings returns a status and then the results; this raises instead."""
    function = getattr(_driver(), name)
    try:
        status, *results = function(*arguments)
    except RuntimeError as error:  # there is no driver, or it lacks the function
        raise _DriverError(f"{name} cannot be called: {error}") from error
    if status != 0:
        raise _DriverError(f"{name} failed with {status.name}")
    return list(results)


def _explain_once(cause: str) -> None:
    if cause not in _explained:
        _explained.add(cause)
        renderer = gloo.gl.glGetParameter(gloo.gl.GL_RENDERER)
        advice = (
            ""
            if "NVIDIA" in renderer
            else " On a Linux laptop, __NV_PRIME_RENDER_OFFLOAD=1 __GLX_VENDOR_LIBRARY_NAME=nvidia"
            " usually moves OpenGL to the NVIDIA card."
        )
        warnings.warn(
            f"CUDA cannot write to OpenGL ({renderer}) directly, because {cause}; "
            f"copying through the host instead.{advice}",
            RuntimeWarning,
            stacklevel=2,
        )


def _checked_size(size: object) -> int:
    if isinstance(size, bool) or not isinstance(size, int | np.integer):
        raise TypeError(f"size must be an integer, not {size!r}")
    if size < 1:
        raise ValueError(f"size must be 1 or more, not {size}: VisPy draws 0 instances as 1")
    return int(size)  # PyOpenGL would take a NumPy integer for the data, and allocate 8 bytes


def _checked_dtype(dtype: DTypeLike) -> np.dtype[Any]:
    element = np.dtype(dtype)
    plain = element.base == np.float32 and element.shape in ((), (2,), (3,), (4,))
    if not (plain or element.names) or element.hasobject:
        raise TypeError(f"dtype must be structured, float32 or (float32, 2 to 4), not {element}")
    return element
