"""The part of CuPy's namespace that the stand-in has. Any other name is an AttributeError."""

from importlib.machinery import ModuleSpec
from types import ModuleType, SimpleNamespace
from uuid import UUID

import numpy as np

from tests.simt import array as arrays
from tests.simt import driver, kernel
from tests.simt.array import Device, ndarray, on_card, result
from tests.simt.build import CompileException
from tests.simt.machine import (
    CARDS,
    CUDADriverError,
    CUDARuntimeError,
    OutOfMemoryError,
    Stream,
    machine,
)

CARD_NAME = b"CPU stand-in (emulated)"
CARD_UUIDS = "GPU-5f1c9a3e-7b24-4d86-9e51-c2a8d7f3b610", "GPU-a47e2c91-d358-4b6f-8c13-19e6b5d4f272"
CARD_PCI_BUSES = 0xAF, 0x3B  # NVML sorts by bus, so its order is not CUDA's
_MULTIPROCESSOR_COUNT = 16

# The functions that only pass their work on to NumPy.
_COMPUTED = """
    abs all any arange argwhere array_equal broadcast_arrays concatenate cos count_nonzero divmod
    exp flatnonzero full isfinite linspace maximum minimum nonzero ones roll sin sqrt stack sum
    where zeros_like
"""
_DTYPES = "bool_ dtype float32 float64 int8 int16 int32 int64 uint8 uint16 uint32 uint64"


def empty(shape, dtype=float):
    return ndarray(shape, dtype)


def zeros(shape, dtype=float):
    array = ndarray(shape, dtype)
    machine.traffic.array_operations += 1
    if not array._memory.is_zero:
        array._here().reshape(-1).view(np.uint8)[:] = 0
    return array


def asarray(a, dtype=None, order=None):
    if not isinstance(a, ndarray):
        values = np.asarray(a, dtype)
        array = empty(values.shape, values.dtype.newbyteorder("="))
        array.set(values.astype(array.dtype))
        return array
    if a.device != Device():
        if not a.flags.c_contiguous:
            with a.device:
                a = a.copy()
        a._memory.use()  # the copy between cards is on the current card's stream
        a = result(a._values)
    if (dtype is None or a.dtype == dtype) and (order != "C" or a.flags.c_contiguous):
        return a
    return a.astype(dtype or a.dtype)


def array(obj, dtype=None):
    return asarray(obj, dtype).copy()


def ascontiguousarray(a, dtype=None):
    return asarray(_device_only(a), dtype, order="C")


def asnumpy(a):
    return a.get() if isinstance(a, ndarray) else np.asarray(a)


def broadcast_to(array, shape):
    return _device_only(array)._view(np.broadcast_to(array._values, shape))


def copyto(dst, src):
    machine.traffic.array_operations += 1
    np.copyto(_device_only(dst)._here(), arrays.operand(src))


def matmul(a, b, out):
    machine.traffic.array_operations += 1
    np.matmul(arrays.operand(a), arrays.operand(b), out=_device_only(out)._here())


def _add_at(array, indices, values):
    machine.traffic.array_operations += 1
    np.add.at(_device_only(array)._here(), arrays.operand(indices), arrays.operand(values))


def from_dlpack(array):
    if array.__dlpack_device__()[0] != arrays.DLPACK_CUDA:
        raise TypeError("CPU arrays cannot be directly imported to CuPy")
    return array.__dlpack__(stream=machine.stream().ptr or 1).exported


def _device_only(value):
    if not isinstance(value, ndarray):
        raise TypeError(f"Expected cupy.ndarray, got {type(value)}")
    return value


class _DefaultPool:
    """CuPy's default memory pool, which answers for the current card."""

    @property
    def _pool(self):
        return machine.pools[machine.thread.device]

    def free_all_blocks(self):
        machine.work()
        self._pool.free_all_blocks()

    def get_limit(self):
        return machine.pool_limit

    def set_limit(self, size=None):
        machine.pool_limit = size or 0

    def total_bytes(self):
        return self._pool.total_bytes

    def used_bytes(self):
        return self._pool.used_bytes

    def free_bytes(self):
        return self.total_bytes() - self.used_bytes()


def _memory_info():
    machine.work()
    return machine.capacity - _DefaultPool().total_bytes(), machine.capacity


def _set_device(device):
    Device(device).use()


def _attribute(attribute, device):
    return {_MULTIPROCESSOR_COUNT: machine.multiprocessors}[attribute]


def _properties(device):
    if device not in range(CARDS):
        Device(device).use()  # raises CUDA's error for a card that is not there
    return {
        "name": CARD_NAME,
        "major": 0,
        "minor": 0,
        "totalGlobalMem": machine.capacity,
        "uuid": UUID(CARD_UUIDS[device].removeprefix("GPU-")).bytes,
        "pciDomainID": 0,
        "pciBusID": CARD_PCI_BUSES[device],
        "pciDeviceID": 0,
    }


def modules():
    """Build the `cupy` package and its submodules, by their names in sys.modules."""
    tree = {
        "cupy.cuda.runtime": {
            "CUDARuntimeError": CUDARuntimeError,
            "cudaDevAttrMultiProcessorCount": _MULTIPROCESSOR_COUNT,
            "deviceGetAttribute": _attribute,
            "deviceSynchronize": lambda: Device().synchronize(),
            "driverGetVersion": lambda: driver.VERSION,
            "getDevice": lambda: machine.thread.device,
            "getDeviceCount": lambda: CARDS,
            "getDeviceProperties": _properties,
            "memGetInfo": _memory_info,
            "runtimeGetVersion": lambda: driver.VERSION,
            "setDevice": _set_device,
        },
        "cupy.cuda.driver": {"CUDADriverError": CUDADriverError},
        "cupy.cuda.memory": {"OutOfMemoryError": OutOfMemoryError},
        "cupy.cuda.compiler": {"CompileException": CompileException},
        "cupy.cuda": {
            "Device": Device,
            "MemoryPointer": arrays.MemoryPointer,
            "Stream": Stream,
            "UnownedMemory": arrays.UnownedMemory,
            "alloc_pinned_memory": bytearray,
            "get_current_stream": machine.stream,
        },
        "cupy": {
            **{name: on_card(getattr(np, name)) for name in _COMPUTED.split()},
            **{name: getattr(np, name) for name in _DTYPES.split()},
            **{f.__name__: f for f in (array, asarray, ascontiguousarray, asnumpy, broadcast_to)},
            **{f.__name__: f for f in (copyto, empty, from_dlpack, matmul, ndarray, zeros)},
            "add": SimpleNamespace(at=_add_at),
            "RawKernel": kernel.RawKernel,
            "RawModule": kernel.RawModule,
            "get_default_memory_pool": _DefaultPool,
            "__version__": "stand-in",
        },
    }
    built = {name: ModuleType(name) for name in tree}
    for name, contents in tree.items():
        vars(built[name]).update(contents, __path__=[], __spec__=ModuleSpec(name, None))
        parent, _, child = name.rpartition(".")
        if parent:
            setattr(built[parent], child, built[name])
    return built
