"""SharedBuffer, and the map that lends one or several of them to CUDA."""

import math
import warnings
import weakref
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import Any, NoReturn, Self

import numpy as np
from numpy.typing import DTypeLike, NDArray
from vispy import gloo

from gpucomb.interop import driver
from gpucomb.interop.driver import DriverError
from gpucomb.interop.opengl import GlContext, keeping_canvas
from gpucomb.interop.warning import warn_of_copying

_GROWTH_FACTOR = 1.5  # a buffer grows with room to spare, since registering is slow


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
        on_host: Lend a NumPy array even if there is a card. CuPy is then not imported.

    It lives on the card that is CuPy's current one now, and in the canvas that is current when
    it is first mapped. Close it, or use it in a `with`, before that canvas goes.

    With no usable card it lends a NumPy array, which VisPy uploads after each map.
    """

    _NAME = "SharedBuffer"  # what messages call it

    def __init__(
        self,
        size: int,
        dtype: DTypeLike,
        divisor: int | None = None,
        *,
        discard: bool = False,
        on_host: bool = False,
    ) -> None:
        """Check the arguments. Nothing is registered with CUDA until the buffer is first used."""
        size = _checked_size(size)
        self._element = _checked_dtype(dtype)
        self._card = None if on_host else driver.current_card()
        self._discard = discard
        self._gl = GlContext()
        self._driver_refused = False  # once it has, it is not asked again
        # The first map sets one of these two, and so does the first after the buffer has grown.
        self._resource: driver.Resource | None = None  # the registration with CUDA
        self._fallback: Any = None  # bytes to upload: on the card, or with none, on the host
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
        """Whether kernels write the OpenGL buffer itself, rather than a copy through the host.

        It is False with no card, and turns False for good if a map fails.
        """
        if self._card is not None and self._resource is None and self._fallback is None:
            self._require_idle("zero_copy")
            with self.map():  # only a map can tell, and there are no contents yet to lose
                pass
        return self._resource is not None

    @contextmanager
    def map(self) -> Iterator[Any]:
        """Lend the buffer to CUDA, as a CuPy array that is valid inside the `with` only.

        Launch on the stream that is current at the start. Its work is finished before OpenGL
        draws, so no other synchronisation is needed. Do not draw from the buffer meanwhile.
        With no card, the array is NumPy's.

        Raises:
            RuntimeError: It is closed or already mapped, or its canvas is not open.
        """
        with map_together([self]) as (array,):
            yield array

    def resize(self, size: int) -> None:
        """Change how many elements are mapped and drawn. Programs that use the buffer follow.

        Up to the largest size so far this is free. Beyond it, the contents are lost.
        """
        size = _checked_size(size)
        self._require_idle("resize")
        if size == self.size:  # as in most frames
            return
        if size * self.itemsize > self.nbytes:
            self._unregister()
            self._fallback = None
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
        self._fallback = None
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
            warnings.warn(f"a {self._NAME} was never closed", ResourceWarning, stacklevel=2)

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

    def _require_idle(self, action: str) -> None:
        if self._closed or self._mapped:
            state = "closed" if self._closed else "mapped"
            raise RuntimeError(f"cannot use {action}: this {self._NAME} is {state}")

    def _prepare_to_map(self) -> None:
        """Make the OpenGL context current, and give the buffer a registration or a fallback."""
        import cupy

        self._gl.make_current()
        if self._resource is not None or self._fallback is not None:
            return
        self._gl.flush(self)
        with cupy.cuda.Device(self._card):
            if self._driver_refused:
                self._fall_back()
                return
            try:
                self._register()
            except DriverError as error:
                self._fall_back()
                warn_of_copying(str(error))

    def _register(self) -> None:
        """Register the buffer with CUDA, or raise a DriverError that says why it cannot be."""
        import cupy

        cupy.cuda.Device().synchronize()  # which makes CuPy's context current for the driver
        # A driver that cannot tell which card draws may still register, so None is no refusal.
        card = driver.drawing_card()
        if card is not None and card != self._card:
            raise DriverError(f"OpenGL draws on card {card}, and CuPy uses card {self._card}")
        self._resource = driver.register(self._gl.name_of(self), self.nbytes, self._discard)

    def _unregister(self) -> None:
        """Undo `_register`, if the buffer is registered."""
        if self._resource is not None:
            import cupy

            with keeping_canvas(), cupy.cuda.Device(self._card):
                self._gl.make_current()
                driver.unregister(self._resource)
            self._resource = None

    def _fall_back(self) -> None:
        """Lend ordinary device memory from now on. What earlier maps wrote is copied into it."""
        import cupy

        # A kernel that has crashed makes every later call fail, a map too. No copy mends that, so
        # this wait raises the card's own error.
        cupy.cuda.Device().synchronize()
        fallback = cupy.empty(self.nbytes, np.uint8)
        if self._resource is not None and not self._discard:
            fallback.set(self._gl.download(self))
        with suppress(DriverError):  # the driver may refuse this too, and the copy works anyway
            self._unregister()
        self._resource = None
        self._fallback = fallback
        self._driver_refused = True

    def _array(self, address: int | None) -> Any:
        """Return a CuPy array over the mapped address or, given None, over the fallback."""
        import cupy

        if address is None:
            pointer = self._fallback.data
        else:
            memory = cupy.cuda.UnownedMemory(address, self.nbytes, self, self._card)
            pointer = cupy.cuda.MemoryPointer(memory, 0)
        return cupy.ndarray(*self._shape_and_dtype(), pointer)

    def _host_array(self) -> NDArray[Any]:
        """Return the NumPy array that is lent where there is no card."""
        if self._fallback is None:
            self._fallback = np.zeros(self.nbytes, np.uint8)
        return np.ndarray(*self._shape_and_dtype(), self._fallback)

    def _shape_and_dtype(self) -> tuple[tuple[int, ...], np.dtype[Any]]:
        """Return the shape and the dtype of the array that a map lends."""
        return (self.size, *self._element.shape), self._element.base

    def _finish_on_card(self, stream: Any) -> None:
        """After a map that is not zero-copy, upload what was written on this stream."""
        if self._resource is None:
            with stream:
                written = self._fallback[: self.size * self.itemsize].get()
            self._gl.upload(self, written)

    def _finish_on_host(self) -> None:
        """Queue the upload of the NumPy array, which VisPy does before it next draws."""
        gloo.buffer.Buffer.set_subdata(self, self._fallback[: self.size * self.itemsize])


@contextmanager
def map_together(buffers: Sequence[SharedBuffer]) -> Iterator[list[Any]]:
    """Map several buffers with one driver call, and yield an array for each.

    The buffers must all differ, and must share a card and a canvas. This is for gpucomb's renderer,
    and is not public.
    """
    for buffer in buffers:
        buffer._require_idle("map")
    lend = _lend_on_host if buffers[0]._card is None else _lend_on_card
    with keeping_canvas(), lend(buffers) as arrays:
        try:
            for buffer in buffers:
                buffer._mapped = True
            yield arrays
        finally:
            for buffer in buffers:
                buffer._mapped = False


@contextmanager
def _lend_on_host(buffers: Sequence[SharedBuffer]) -> Iterator[list[Any]]:
    yield [buffer._host_array() for buffer in buffers]
    for buffer in buffers:
        buffer._finish_on_host()


@contextmanager
def _lend_on_card(buffers: Sequence[SharedBuffer]) -> Iterator[list[Any]]:
    import cupy

    for buffer in buffers:
        buffer._prepare_to_map()
    card = buffers[0]._card
    gl = buffers[0]._gl
    with cupy.cuda.Device(card):
        stream = cupy.cuda.get_current_stream()
        addresses = _map_or_fall_back(buffers, stream)
        try:
            yield [buffer._array(addresses.get(buffer)) for buffer in buffers]
        finally:
            # The caller may have switched either context meanwhile.
            gl.make_current()
            cupy.cuda.Device(card).use()
            if addresses:
                driver.unmap_resources(_resources_of(addresses), stream)
        for buffer in buffers:
            buffer._finish_on_card(stream)


def _map_or_fall_back(buffers: Sequence[SharedBuffer], stream: Any) -> dict[SharedBuffer, int]:
    """Map those of the buffers that are registered, and return the address of each.

    If that fails, they all fall back, since the driver does not say which one it refused.
    """
    registered = [buffer for buffer in buffers if buffer._resource is not None]
    if not registered:
        return {}
    try:
        addresses = driver.map_resources(_resources_of(registered), stream)
    except DriverError as error:
        for buffer in registered:
            buffer._fall_back()
        warn_of_copying(str(error))
        return {}
    return dict(zip(registered, addresses, strict=True))


def _resources_of(buffers: Iterable[SharedBuffer]) -> list[driver.Resource]:
    return [buffer._resource for buffer in buffers if buffer._resource is not None]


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
