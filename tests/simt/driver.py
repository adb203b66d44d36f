"""A libcuda for the real cuda.bindings: it has the OpenGL interop calls, and checks their order.

Mapping a resource really maps its OpenGL buffer, so a kernel's writes are what is drawn.
Misuse returns the driver's error code, and is noted in `machine.violations`.
"""

import ctypes
import itertools
import traceback
from ctypes import POINTER, c_char_p, c_int, c_size_t, c_uint, c_uint64, c_void_p
from dataclasses import dataclass

from tests.simt import build
from tests.simt.machine import POISON, Allocation, Fault, Stream, machine

VERSION = 13_000
ERRORS = {
    1: b"CUDA_ERROR_INVALID_VALUE",
    3: b"CUDA_ERROR_NOT_INITIALIZED",
    100: b"CUDA_ERROR_NO_DEVICE",
    201: b"CUDA_ERROR_INVALID_CONTEXT",
    205: b"CUDA_ERROR_MAP_FAILED",
    206: b"CUDA_ERROR_UNMAP_FAILED",
    208: b"CUDA_ERROR_ALREADY_MAPPED",
    211: b"CUDA_ERROR_NOT_MAPPED",
    219: b"CUDA_ERROR_INVALID_GRAPHICS_CONTEXT",
    304: b"CUDA_ERROR_OPERATING_SYSTEM",
    400: b"CUDA_ERROR_INVALID_HANDLE",
    999: b"CUDA_ERROR_UNKNOWN",
}
_WRITE_DISCARD = 2


class _Misuse(Exception):
    """A call broke the driver's rules. Its arguments are the error code and a description."""


@dataclass
class Resource:
    """An OpenGL buffer that is registered with CUDA."""

    buffer: int
    size: int
    discard: bool
    card: int
    gl_context: int
    mapped: Allocation | None = None
    map_was_refused: bool = False  # if so, its owner cannot know whether it is mapped


class State:
    """What the driver remembers. Tests read `calls` and `maps`, and set how it goes wrong."""

    def __init__(self):
        self.initialised = False
        self.gl_card = 0  # None where OpenGL draws on no CUDA card
        self.failures = {}  # a call's name, and the code that it should fail with
        self.mapped_before_failure = 0  # CUDA does not promise that a failed map maps nothing
        self.missing_bytes = 0  # how much smaller than its buffer a mapping is said to be
        self.calls = []
        self.maps = []  # how many resources each cuGraphicsMapResources was given
        self.resources = {}


state = State()
_entries = {}
_handles = itertools.count(0x7000, 0x10)


def load():
    """Load the stand-in's libcuda, so that later requests for the real one get it."""
    library = ctypes.CDLL(str(build.driver_library()), ctypes.RTLD_GLOBAL)
    library.simt_set_finder(_find)


@ctypes.CFUNCTYPE(c_void_p, c_char_p)
def _find(name):
    """Return the address of a driver function, or None if the stand-in lacks it."""
    entry = _entries.get(name.decode())
    if entry is None:
        return None
    return ctypes.cast(entry, c_void_p).value


def _entry(*types, fails_midway=False):
    """Make a decorator that exports a driver function, whose parameters have these C types.

    If `state.failures` names it, it fails without being run, unless it `fails_midway` by itself.
    """

    def add(function):
        name = function.__name__

        def call(*arguments):
            state.calls.append(name)
            try:
                if state.failures.get(name) and not fails_midway:
                    return state.failures[name]
                return function(*arguments) or 0  # returning nothing means success
            except _Misuse as misuse:
                code, what = misuse.args
            except BaseException:  # ctypes would print it and return 0, which means success
                code = 999
                what = traceback.format_exc()
            machine.violations.append(f"{name}: {what}")
            return code

        _entries[name] = ctypes.CFUNCTYPE(c_int, *types)(call)

    return add


def _require(condition, code, what):
    if not condition:
        raise _Misuse(code, what)


def _gl():
    from OpenGL import GL

    return GL


def _gl_context():
    from OpenGL import platform

    return platform.GetCurrentContext()


def _require_contexts(cuda=True):
    _require(state.initialised, 3, "cuInit was not called")
    _require(_gl_context(), 219, "no OpenGL context is current")
    has_context = machine.thread.device in machine.thread.has_context
    _require(has_context or not cuda, 201, "no CUDA context is current")


def _resource(handle):
    """Look up a resource, which must belong to the current card and OpenGL context."""
    _require_contexts()
    _require(handle in state.resources, 400, "the resource is not registered")
    resource = state.resources[handle]
    _require(resource.card == machine.thread.device, 201, "another card is current")
    _require(resource.gl_context == _gl_context(), 219, "another OpenGL context is current")
    return resource


def _resources(handles, count):
    """Look up a C array of resources, none of which may be in it twice."""
    _require(count >= 1, 1, "there are no resources")
    _require(len(set(handles[:count])) == count, 400, "a resource is given twice")
    return [_resource(handle) for handle in handles[:count]]


def _bind(buffer):
    """Bind a buffer to a target that VisPy does not use. Return the target and the size."""
    GL = _gl()
    _require(GL.glIsBuffer(buffer), 1, f"OpenGL has no buffer {buffer}")
    GL.glBindBuffer(GL.GL_COPY_WRITE_BUFFER, buffer)
    size = GL.glGetBufferParameteriv(GL.GL_COPY_WRITE_BUFFER, GL.GL_BUFFER_SIZE)
    return GL.GL_COPY_WRITE_BUFFER, int(size)


@_entry(c_uint)
def cuInit(flags):
    state.initialised = True


@_entry(POINTER(c_int))
def cuDriverGetVersion(version):
    version[0] = VERSION


@_entry(c_int, POINTER(c_char_p))
def cuGetErrorName(code, name):
    name[0] = ERRORS[code]


@_entry(POINTER(c_uint), POINTER(c_int), c_uint, c_int)
def cuGLGetDevices(count, devices, room, which):
    _require_contexts(cuda=False)
    _require(room >= 1, 1, "there is no room for the answer")
    if state.gl_card is None:
        return 100
    count[0] = 1
    devices[0] = state.gl_card
    return 0


@_entry(POINTER(c_void_p), c_uint, c_uint)
def cuGraphicsGLRegisterBuffer(handle, buffer, flags):
    _require_contexts()
    if machine.thread.device != state.gl_card:
        return 999
    size = _bind(buffer)[1]
    _require(size > 0, 1, "the buffer has no storage")
    _require(_registered(buffer) is None, 1, "the buffer is registered already")
    _watch_vispy()
    handle[0] = next(_handles)
    state.resources[handle[0]] = Resource(
        buffer, size, flags == _WRITE_DISCARD, machine.thread.device, _gl_context()
    )
    return 0


@_entry(c_uint, POINTER(c_void_p), c_void_p, fails_midway=True)
def cuGraphicsMapResources(count, handles, stream):
    GL = _gl()
    state.maps.append(count)
    resources = _resources(handles, count)
    failure = state.failures.get("cuGraphicsMapResources")
    for resource in resources:
        resource.map_was_refused = bool(failure)
    for resource in resources[: state.mapped_before_failure] if failure else resources:
        _require(resource.mapped is None, 208, "the resource is mapped already")
        target, size = _bind(resource.buffer)
        _require(size == resource.size, 205, "the buffer was resized while registered")
        address = GL.glMapBufferRange(target, 0, size, GL.GL_MAP_READ_BIT | GL.GL_MAP_WRITE_BIT)
        resource.mapped = Allocation(size, ctypes.cast(address, c_void_p).value)
        resource.mapped.use(Stream.of(stream, machine.thread.device))
        if resource.discard:
            resource.mapped.bytes[:] = POISON
    return failure


@_entry(POINTER(c_uint64), POINTER(c_size_t), c_void_p)
def cuGraphicsResourceGetMappedPointer(pointer, size, handle):
    memory = _resource(handle).mapped
    _require(memory, 211, "the resource is not mapped")
    pointer[0] = memory.ptr
    size[0] = memory.size - state.missing_bytes


@_entry(c_uint, POINTER(c_void_p), c_void_p)
def cuGraphicsUnmapResources(count, handles, stream):
    for resource in _resources(handles, count):
        memory = resource.mapped
        resource.mapped = None
        if memory is None and resource.map_was_refused:
            return 211  # an error, but no misuse
        _require(memory, 211, "the resource is not mapped")
        _gl().glUnmapBuffer(_bind(resource.buffer)[0])
        try:
            memory.use(Stream.of(stream, machine.thread.device))
        except Fault:
            raise _Misuse(206, "work on another stream may still be writing") from None
        finally:
            memory.lost = "its buffer was unmapped"
    return 0


@_entry(c_void_p)
def cuGraphicsUnregisterResource(handle):
    _require(_resource(handle).mapped is None, 208, "the resource is still mapped")
    del state.resources[handle]


def _registered(buffer):
    """Return the resource for a buffer of the current OpenGL context, or None."""
    here = (r for r in state.resources.values() if r.gl_context == _gl_context())
    return next((resource for resource in here if resource.buffer == buffer), None)


def _watch_vispy():
    """Make VisPy raise Fault for misuse that Mesa allows, but NVIDIA leaves undefined."""
    from vispy.gloo import glir

    def guard(owner, method, is_misuse, what):
        original = getattr(owner, method)

        def guarded(self, *arguments):
            if is_misuse(self, *arguments):
                raise Fault(f"OpenGL {what}")
            return original(self, *arguments)

        if original.__name__ != "guarded":
            setattr(owner, method, guarded)

    def is_mapped(buffer):
        return getattr(_registered(buffer), "mapped", None)

    guard(
        glir.GlirProgram,
        "_pre_draw",
        lambda program: any(is_mapped(attribute[0]) for attribute in program._attributes.values()),
        "draws from a buffer that CUDA has mapped",
    )
    guard(
        glir.GlirBuffer,
        "set_size",
        lambda buffer, size: _registered(buffer.handle) and size != buffer._buffer_size,
        "resizes a registered buffer",
    )
    guard(
        glir.GlirBuffer,
        "delete",
        lambda buffer: _registered(buffer.handle),
        "deletes a registered buffer",
    )
