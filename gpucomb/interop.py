"""A VisPy vertex buffer that CuPy kernels write. See docs/interop.md.

CUDA and OpenGL can use the same memory on a card, but only in turn:

1. Register the OpenGL buffer with CUDA. This is slow, so it is done once, at the first map.
2. Map it. CUDA now has the buffer, and tells its address, which is wrapped as a CuPy array.
3. Unmap it. OpenGL has the buffer again, and draws only after the kernels have finished.
4. Unregister it, before it is reallocated or deleted.

Where the driver refuses step 1, a map lends ordinary device memory instead, and the unmap copies
that to OpenGL through the host. The caller's code is the same.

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

_MAX_CARDS = 16  # the room that cuGLGetDevices gets for its answer
_GROWTH_FACTOR = 1.5  # a buffer grows with room to spare, since registering is slow
# From cuda.h and cudaGL.h.
_REGISTER_FLAGS_NONE = 0
_REGISTER_FLAGS_WRITE_DISCARD = 2
_GL_DEVICE_LIST_ALL = 1

_warned_causes: set[str] = set()


class _DriverError(RuntimeError):
    """A call to the CUDA driver failed."""


class SharedBuffer(gloo.VertexBuffer):  # type: ignore[misc]
    """A vertex buffer that is a CuPy array inside `with buffer.map() as array`.

    Example:
        with SharedBuffer(1000, [("position", "f4", 2)]) as buffer:  # with a canvas current
            program["position"] = buffer["position"]
            with buffer.map() as array:  # in every frame
                kernel(grid, block, (array,))
            program.draw("points")

    Args:
        size: How many elements it holds, 1 or more.
        dtype: The type of one element: a structured dtype, `np.float32`, or `(np.float32, 2 to 4)`.
        divisor: 1 to use one element for each instance, or None for each vertex. Unlike in VisPy,
            `buffer["field"]` keeps it.
        discard: Promise to rewrite every element in every map, which saves the driver work.

    It lives on the card that is CuPy's current one now, and in the canvas that is current when
    it is first mapped. Close it, or use it in a `with`, before that canvas goes.
    """

    def __init__(
        self, size: int, dtype: DTypeLike, divisor: int | None = None, *, discard: bool = False
    ) -> None:
        """Check the arguments. Nothing is registered with CUDA until the buffer is first used."""
        import cupy

        size = _checked_size(size)
        self._element = _checked_dtype(dtype)
        self._card = int(cupy.cuda.Device().id)
        self._discard = discard
        self._canvas: Any = None
        self._gl_context: object = None
        # The first map sets one of these two.
        self._resource: Any = None  # the registration with CUDA
        self._fallback: Any = None  # device memory that is copied through the host
        self._mapped = False
        self._closed = False
        self._field_views: weakref.WeakSet[Any] = weakref.WeakSet()
        super().__init__(divisor=divisor)
        # VisPy learns a layout only from data, so show it one element, and then make room.
        sample = self._prepare_data(np.zeros(1, self._element))
        self._dtype = sample.dtype
        self._stride = self._element.itemsize
        self._itemsize = self._element.itemsize
        super().resize_bytes(size * self._element.itemsize)

    @property
    def zero_copy(self) -> bool:
        """Whether kernels write the OpenGL buffer itself, rather than a copy through the host."""
        if self._needs_registering:
            with self._contexts_current("zero_copy"):
                self._register()
        return self._resource is not None

    @contextmanager
    def map(self) -> Iterator[Any]:
        """Lend the buffer to CUDA, as a CuPy array that is valid inside the `with` only.

        Launch on the stream that is current at the start. Its work is finished before OpenGL
        draws, so no other synchronisation is needed. Do not draw from the buffer meanwhile.

        Raises:
            RuntimeError: It is closed or already mapped, or its canvas is not open.
        """
        import cupy

        with self._contexts_current("map"):
            if self._needs_registering:
                self._register()
            stream = cupy.cuda.get_current_stream()
            mapping = self._map_fallback if self._resource is None else self._map_registered
            self._mapped = True
            try:
                with mapping(stream) as memory:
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
            self._unregister()
            capacity = max(size, math.ceil(_GROWTH_FACTOR * self.nbytes / self.itemsize))
            super().resize_bytes(capacity * self.itemsize)
        self._size = size
        # VisPy invalidates a buffer's views when it is resized. Mend those that programs hold.
        for view in self._field_views:
            view._size = size
            view._nbytes = size * view.itemsize
            view._valid = True

    def close(self) -> None:
        """Unregister and delete the buffer. It may be called twice, or with the canvas gone."""
        if self._closed:
            return
        self._require_idle("close")
        self._closed = True
        with suppress(RuntimeError):  # a dead context or card has taken the registration along
            self._unregister()
        self._resource = None
        super().delete()

    delete = close

    def __enter__(self) -> Self:
        """Return the buffer, which the end of the `with` closes."""
        return self

    def __exit__(self, *_: object) -> None:
        """Close the buffer."""
        self.close()

    def __del__(self) -> None:
        """Warn if the buffer is still registered with CUDA, because it was never closed."""
        # The collector runs with any context current, so it must not unregister. Nor may a
        # registered buffer be deleted, so that one is left to go with its context.
        if getattr(self, "_resource", None) is None:
            super().delete()
        else:
            warnings.warn("a SharedBuffer was never closed", ResourceWarning, stacklevel=2)

    def __getitem__(self, key: str | slice) -> Any:
        """Return a field as an attribute for a gloo.Program. It follows a later `resize`."""
        view = super().__getitem__(key)
        view.divisor = self.divisor
        if isinstance(key, str):
            if view.dtype.base != np.float32:
                raise TypeError(f"VisPy reads attributes as float32, and {key!r} is {view.dtype}")
            self._field_views.add(view)
        return view

    def _refuse(self, *_: object, **__: object) -> NoReturn:
        """Raise RuntimeError: a SharedBuffer is written through `map`, and sized by `resize`."""
        raise RuntimeError("a SharedBuffer is written through map(), and sized by resize()")

    set_data = set_subdata = resize_bytes = _refuse

    @property
    def _needs_registering(self) -> bool:
        return self._resource is None and self._fallback is None

    def _require_idle(self, action: str) -> None:
        if self._closed or self._mapped:
            state = "closed" if self._closed else "mapped"
            raise RuntimeError(f"cannot use {action}: this SharedBuffer is {state}")

    @contextmanager
    def _contexts_current(self, action: str) -> Iterator[None]:
        """Make OpenGL's context and CUDA's current, and run the commands that VisPy has queued."""
        import cupy

        self._require_idle(action)
        self._make_canvas_current()
        self._canvas.context.glir.associate(self.glir)
        self._canvas.context.flush_commands()
        with cupy.cuda.Device(self._card):
            yield

    def _make_canvas_current(self) -> None:
        """Make the buffer's canvas current. The first call binds it to the current canvas."""
        canvas = self._canvas or gloo.get_current_canvas()
        if not self._is_own_context(platform.GetCurrentContext()):
            with suppress(AttributeError, AssertionError):  # no canvas, or a closed one
                canvas.set_current()
        context = platform.GetCurrentContext()
        if canvas is None or not self._is_own_context(context):
            raise RuntimeError("a SharedBuffer needs its VisPy canvas to be open and current")
        self._canvas = canvas
        self._gl_context = context

    def _is_own_context(self, context: object) -> bool:
        """Whether this is the buffer's OpenGL context. Until it has one, any context will do."""
        if not context:
            return False
        return not self._gl_context or context == self._gl_context

    def _register(self) -> None:
        """Register the buffer with CUDA. If that fails, warn, and allocate the fallback."""
        import cupy

        cupy.cuda.Device().synchronize()  # which makes CuPy's context current for the driver
        try:
            card = _drawing_card()
            if card != self._card:
                raise _DriverError(f"OpenGL draws on card {card}, and CuPy uses card {self._card}")
            # OpenGL's name for the buffer, which is not its VisPy id.
            name = self._canvas.context.shared.parser.get_object(self.id).handle
            flags = _REGISTER_FLAGS_WRITE_DISCARD if self._discard else _REGISTER_FLAGS_NONE
            (self._resource,) = _call("cuGraphicsGLRegisterBuffer", int(name), flags)
        except _DriverError as error:
            self._fallback = cupy.empty(self.nbytes, np.uint8)
            _warn_once(str(error))

    def _unregister(self) -> None:
        """Undo `_register`, whichever way it went."""
        import cupy

        self._fallback = None
        if self._resource is not None:
            self._make_canvas_current()
            with cupy.cuda.Device(self._card):
                _call("cuGraphicsUnregisterResource", self._resource)
            self._resource = None

    @contextmanager
    def _map_registered(self, stream: Any) -> Iterator[Any]:
        """Yield a pointer to the OpenGL buffer itself. This is the zero-copy path."""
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
            # The caller may have switched either context meanwhile.
            self._make_canvas_current()
            with cupy.cuda.Device(self._card):
                _call("cuGraphicsUnmapResources", 1, self._resource, stream.ptr)

    @contextmanager
    def _map_fallback(self, stream: Any) -> Iterator[Any]:
        """Yield a pointer to ordinary device memory, and then upload that through the host."""
        import cupy

        yield self._fallback.data
        with cupy.cuda.Device(self._card), stream:
            written = self._fallback[: self.size * self.itemsize].get()
        self._make_canvas_current()
        gloo.buffer.Buffer.set_subdata(self, written)
        self._canvas.context.flush_commands()


def drawing_card() -> int | None:
    """Return the number of the CUDA card that the current OpenGL context draws on, or None."""
    try:
        return _drawing_card()
    except _DriverError:
        return None


def _drawing_card() -> int:
    """Return the card that OpenGL draws on, or raise a _DriverError that says why none is."""
    _call("cuInit", 0)
    count, cards = _call(
        "cuGLGetDevices", _MAX_CARDS, _driver().CUGLDeviceList(_GL_DEVICE_LIST_ALL)
    )
    if count == 0:
        raise _DriverError("OpenGL draws on no CUDA card")
    return int(cards[0])


def _driver() -> Any:
    """Import the bindings of the CUDA driver API, which are optional."""
    try:
        from cuda.bindings import driver
    except ImportError as error:
        raise _DriverError("the package cuda-bindings is not installed") from error
    return driver


def _call(name: str, *arguments: object) -> list[Any]:
    """Call a driver function and return its results. A status other than success is raised."""
    function = getattr(_driver(), name)
    try:
        status, *results = function(*arguments)
    except RuntimeError as error:  # there is no driver, or it lacks the function
        raise _DriverError(f"{name} cannot be called: {error}") from error
    if status != 0:
        raise _DriverError(f"{name} failed with {status.name}")
    return list(results)


def _warn_once(cause: str) -> None:
    """Warn that buffers are copied through the host, once for each cause."""
    if cause in _warned_causes:
        return
    _warned_causes.add(cause)
    renderer = gloo.gl.glGetParameter(gloo.gl.GL_RENDERER)
    message = (
        f"CUDA cannot write to OpenGL ({renderer}) directly, because {cause}; "
        "copying through the host instead."
    )
    if "NVIDIA" not in renderer:
        message += (
            " On a Linux laptop, __NV_PRIME_RENDER_OFFLOAD=1 __GLX_VENDOR_LIBRARY_NAME=nvidia"
            " usually moves OpenGL to the NVIDIA card."
        )
    warnings.warn(message, RuntimeWarning, stacklevel=2)


def _checked_size(size: object) -> int:
    if isinstance(size, bool) or not isinstance(size, int | np.integer):
        raise TypeError(f"size must be an integer, not {size!r}")
    if size < 1:
        raise ValueError(f"size must be 1 or more, not {size}: VisPy draws 0 instances as 1")
    return int(size)  # PyOpenGL would take a NumPy integer for the data, and allocate 8 bytes


def _checked_dtype(dtype: DTypeLike) -> np.dtype[Any]:
    element = np.dtype(dtype)
    is_vector = element.base == np.float32 and element.shape in ((), (2,), (3,), (4,))
    if not (is_vector or element.names) or element.hasobject:
        raise TypeError(f"dtype must be structured, float32 or (float32, 2 to 4), not {element}")
    return element
