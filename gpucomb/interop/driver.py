"""The CUDA driver's calls for OpenGL interop, through `cuda.bindings`. CuPy has none of them.

Every driver call needs the OpenGL context to be current, and all but those of `drawing_card` need
its card to be current too.
"""

import ctypes
from collections.abc import Sequence
from contextlib import suppress
from typing import Any, NamedTuple

_MAX_CARDS = 16  # the room that cuGLGetDevices gets for its answer
# From cuda.h and cudaGL.h.
_REGISTER_FLAGS_NONE = 0
_REGISTER_FLAGS_WRITE_DISCARD = 2
_GL_DEVICE_LIST_ALL = 1


class DriverError(RuntimeError):
    """A call to the CUDA driver failed."""


class Resource(NamedTuple):
    """An OpenGL buffer that is registered with CUDA."""

    handle: Any  # the driver's CUgraphicsResource
    nbytes: int


def current_card() -> int | None:
    """Return the number of CuPy's current card, or None if there is no CuPy, driver or card."""
    try:
        import cupy
    except ImportError:
        return None
    try:
        count = cupy.cuda.runtime.getDeviceCount()
    except cupy.cuda.runtime.CUDARuntimeError:
        return None
    return int(cupy.cuda.Device().id) if count else None


def drawing_card() -> int | None:
    """Return the number of the CUDA card that the current OpenGL context draws on.

    None means that the driver names no card. A SharedBuffer may work all the same.
    """
    try:
        _call("cuInit", 0)
        which = _bindings().CUGLDeviceList(_GL_DEVICE_LIST_ALL)
        count, cards = _call("cuGLGetDevices", _MAX_CARDS, which)
    except DriverError:
        return None
    return int(cards[0]) if count else None  # the list is padded to the room that it was given


def register(gl_name: int, nbytes: int, discard: bool) -> Resource:
    """Register an OpenGL buffer. With `discard`, a map need not keep what the buffer held."""
    flags = _REGISTER_FLAGS_WRITE_DISCARD if discard else _REGISTER_FLAGS_NONE
    (handle,) = _call("cuGraphicsGLRegisterBuffer", gl_name, flags)
    return Resource(handle, nbytes)


def map_resources(resources: Sequence[Resource], stream: Any) -> list[int]:
    """Hand buffers to CUDA, and return the address of each.

    Later work on the CuPy stream waits for all that OpenGL was asked to do so far. That wait is
    paid for each call, however many buffers it has. An address may differ from one map to the next.

    Raises:
        DriverError: The map failed, or an address is not known. No buffer is left mapped.
    """
    try:
        _call_on_all("cuGraphicsMapResources", resources, stream)
        return [_mapped_address(resource) for resource in resources]
    except DriverError:
        # CUDA does not say which buffers a failed call has mapped, so each is tried by itself.
        for resource in resources:
            with suppress(DriverError):
                unmap_resources([resource], stream)
        raise


def unmap_resources(resources: Sequence[Resource], stream: Any) -> None:
    """Hand buffers back. Later work in OpenGL waits for all that is on the CuPy stream so far."""
    _call_on_all("cuGraphicsUnmapResources", resources, stream)


def unregister(resource: Resource) -> None:
    """Undo `register`. The buffer must not be mapped."""
    _call("cuGraphicsUnregisterResource", resource.handle)


def _mapped_address(resource: Resource) -> int:
    address, size = _call("cuGraphicsResourceGetMappedPointer", resource.handle)
    if size < resource.nbytes:  # CuPy would not notice
        raise DriverError(f"CUDA mapped {size} bytes of the {resource.nbytes} asked for")
    return int(address)


def _call_on_all(name: str, resources: Sequence[Resource], stream: Any) -> None:
    """Call a driver function that takes a count, an array of resources and a stream."""
    # The bindings refuse a list. They take one resource, or the address of a C array of handles.
    handles = (ctypes.c_void_p * len(resources))(*(int(resource.handle) for resource in resources))
    _call(name, len(handles), ctypes.addressof(handles), stream.ptr)


def _call(name: str, *arguments: object) -> list[Any]:
    """Call a driver function and return its results. A status other than success is raised."""
    function = getattr(_bindings(), name)
    try:
        status, *results = function(*arguments)
    except RuntimeError as error:  # there is no driver, or it lacks the function
        raise DriverError(f"{name} cannot be called: {error}") from error
    if status != 0:
        raise DriverError(f"{name} failed with {status.name}")
    return list(results)


def _bindings() -> Any:
    """Import the bindings of the CUDA driver API, which are optional."""
    try:
        from cuda.bindings import driver
    except ImportError as error:
        raise DriverError("the package cuda-bindings is not installed") from error
    return driver
