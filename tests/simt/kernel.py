"""cupy.RawModule and cupy.RawKernel.

Arguments become bytes as they do in CuPy. Unlike CuPy, this then checks them against the kernel's
parameters, as the compiler reports them.
"""

import ctypes
import math
import re
import threading
from ctypes import c_bool, c_char, c_char_p, c_size_t, c_uint, c_uint64, c_void_p
from functools import cache

import numpy as np

from tests.simt import build
from tests.simt.array import grain_of, ndarray
from tests.simt.machine import CUDADriverError, Fault, machine

# The driver's error codes.
_NOT_FOUND = 500
_INVALID_VALUE = 1

_MOST_ARGUMENT_BYTES = 4096
_one_at_a_time = threading.Lock()  # ctypes lets go of the GIL, and the scheduler is global


class _Region(ctypes.Structure):
    """Memory that a launch may use. It mirrors the struct in native/runtime.h."""

    _fields_ = (
        ("base", c_void_p),
        ("size", c_size_t),
        ("grain", c_size_t),
        ("name", c_char_p),
        ("shared", c_bool),
    )


class _Launch(ctypes.Structure):
    """One launch, and what came of it. It mirrors the struct in native/runtime.h."""

    _fields_ = (
        ("kernel", c_void_p),
        ("arguments", ctypes.POINTER(c_void_p)),
        ("grid", c_uint * 3),
        ("block", c_uint * 3),
        ("regions", ctypes.POINTER(_Region)),
        ("region_count", c_size_t),
        ("seed", c_uint64),
        ("access_budget", c_uint64),
        ("metered", c_bool),
        ("asked", c_uint64 * 2),
        ("moved", c_uint64 * 2),
        ("fault", c_char * 512),
        ("sites", c_void_p * 2),
        ("switches_at_every_atomic", c_bool),
    )


class _Parameter(ctypes.Structure):
    """A kernel's parameter, as the compiler describes it."""

    _fields_ = (("pointer", c_bool), ("kind", c_char), ("size", c_size_t))

    def __str__(self):
        star = "*" if self.pointer else ""
        return f"{self.kind.decode()}{self.size}{star}"


class _Library:
    """A source's kernels, built for the CPU and loaded."""

    def __init__(self, source, options, checked):
        self.path = build.kernel_library(source, options, checked)
        self.code = ctypes.CDLL(str(self.path))
        symbols = re.findall(
            r"^(\w+) (\w+) (\w) (.+)$", build.run("nm", "-SC", self.path), re.MULTILINE
        )
        self.shared = []
        for offset, _, _, name in symbols:
            if name.startswith("simt_call_"):
                self.base = ctypes.cast(self.code[name], c_void_p).value - int(offset, 16)
        # A __shared__ variable is a function's static here, aligned to a page to tell it apart.
        for offset, size, section, name in symbols:
            if section in "bBvV" and int(offset, 16) % 4096 == 0 and "::" in name:
                place = self.base + int(offset, 16), int(size, 16)
                self.shared.append(_Region(*place, 1, f"shared {name}".encode(), True))

    @cache  # noqa: B019  (libraries are never unloaded)
    def function(self, name):
        """Return a kernel's entry point and its parameters."""
        if not hasattr(self.code, f"simt_call_{name}"):
            raise CUDADriverError(_NOT_FOUND)
        parameters = (_Parameter * 64)()
        count = self.code[f"simt_describe_{name}"](parameters)
        return ctypes.cast(self.code[f"simt_call_{name}"], c_void_p), parameters[:count]

    def source_line(self, site):
        """Return the file and the line of CUDA source for an address in the library."""
        inlined = build.run("addr2line", "-i", "-e", self.path, hex(site - self.base))
        match = re.search(r"[^/\n]+\.cuh?:\d+", inlined)
        return match[0] if match else "?"


_library = cache(_Library)


class RawModule:
    """cupy.RawModule: a source with several kernels."""

    def __init__(self, code=None, *, options=()):
        if not isinstance(code, str) or not isinstance(options, tuple):
            raise TypeError("code must be a str, and options a tuple")
        self.code = code
        self.options = options

    def get_function(self, name):
        machine.work()
        _library(self.code, self.options, machine.checked).function(name)
        return RawKernel(self.code, name, self.options)


class RawKernel:
    """cupy.RawKernel. A call runs the whole launch at once, and raises Fault if a check fails."""

    def __init__(self, code, name, options=()):
        self.code = code
        self.name = name
        self.options = options

    def __call__(self, grid, block, args):
        library = _library(self.code, self.options, machine.checked)
        entry, parameters = library.function(self.name)
        grid, block = self._dimensions(grid, block)
        if len(args) != len(parameters):
            raise Fault(f"{self.name} takes {len(parameters)} arguments, and got {len(args)}")
        regions = list(library.shared)
        values = [
            self._as_bytes(argument, parameter, f"argument {number}", regions)
            for number, (argument, parameter) in enumerate(zip(args, parameters, strict=True))
        ]
        sent = sum(value.nbytes for value in values)
        if sent > _MOST_ARGUMENT_BYTES:
            raise Fault(f"{self.name}: {sent} bytes of arguments are too many for older cards")
        machine.traffic.add(to_card=sent)
        machine.traffic.launches += 1

        pointers = (c_void_p * len(values))(*(value.ctypes.data for value in values))
        launch = _Launch(entry, pointers, grid, block, (_Region * len(regions))(*regions))
        launch.region_count = len(regions)
        launch.access_budget = machine.access_budget
        launch.seed = machine.order.getrandbits(64)
        launch.switches_at_every_atomic = machine.switches_at_every_atomic
        launch.metered = machine.meter is not None
        with _one_at_a_time:
            library.code.simt_launch(ctypes.byref(launch))
        if launch.metered:
            counts = machine.meter[self.name]
            counts.update(launches=1, read=launch.moved[0], read_used=launch.asked[0])
            counts.update(written=launch.moved[1], written_used=launch.asked[1])
        if launch.fault:
            lines = " against ".join(library.source_line(site) for site in launch.sites if site)
            where = f" ({lines})" if lines else ""
            raise Fault(f"{self.name}, {launch.fault.decode()}{where}")

    def _dimensions(self, grid, block):
        """Check a launch's sizes against CUDA's limits, and pad each to three dimensions."""
        if not isinstance(grid, tuple) or not isinstance(block, tuple):
            raise TypeError("grid and block must be tuples")
        grid = (*grid, 1, 1)[:3]
        block = (*block, 1, 1)[:3]
        if min(grid + block) < 1:
            raise Fault(f"{self.name}: CuPy would run this empty launch, {grid} x {block}, anyway")
        if grid[0] >= 2**31 or max(grid[1:]) > 65_535 or math.prod(block) > 1024 or block[2] > 64:
            raise CUDADriverError(_INVALID_VALUE)
        return grid, block

    def _as_bytes(self, argument, parameter, label, regions):
        """Return an argument as the kernel gets it. Any memory it points to joins `regions`."""
        is_array = isinstance(argument, ndarray)
        if isinstance(argument, np.ndarray) and argument.size != 1:
            raise TypeError("You are trying to pass a numpy.ndarray as a kernel parameter")
        value = argument if is_array else np.array(argument)  # int is int64, and float is double
        dtype = value.dtype
        if parameter.kind == b"V":  # a struct, which an array of plain numbers may fill too
            fits = parameter.size == dtype.itemsize or (is_array and not dtype.names)
        else:
            fits = (parameter.kind.decode(), parameter.size) == (dtype.kind, dtype.itemsize)
        if not fits or is_array != parameter.pointer:
            star = "*" if is_array else ""
            raise Fault(f"{self.name}: {label} must be {parameter}, not {dtype}{star}")

        if is_array:
            if not argument.flags.c_contiguous:
                raise Fault(f"{self.name}: {label} is strided, which a kernel cannot know")
            self._open(argument._memory, label)
            place = argument.data.ptr, argument.nbytes, grain_of(dtype)
            regions.append(_Region(*place, label.encode()))
            return np.array(argument.data.ptr, np.uint64)
        if parameter.kind == b"V" and dtype.itemsize % 8 == 0:
            # A word of a struct counts as a pointer if it holds the address of an allocation.
            for number, word in enumerate(np.frombuffer(value.tobytes(), np.uint64).tolist()):
                memory = machine.allocations.get(word)
                if memory is not None:
                    field = f"word {number} of {label}"
                    self._open(memory, field)
                    regions.append(_Region(memory.ptr, memory.size, memory.grain, field.encode()))
        return value

    def _open(self, memory, label):
        """Check that this launch may use an allocation."""
        if memory.device_id != machine.thread.device:
            raise Fault(f"{self.name}: {label} is on a card that is not the current one")
        memory.use()
