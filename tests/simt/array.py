"""A strict cupy.ndarray. NumPy does the arithmetic.

This refuses what CuPy would refuse, and counts the bytes that cross the bus.
"""

import math
import operator
from enum import Enum
from types import SimpleNamespace

import numpy as np

from tests.simt.machine import CARDS, Allocation, CUDARuntimeError, Fault, Stream, machine

DLPACK_CUDA = 2
_REDUCTIONS = {"all", "any", "argmax", "argmin", "count_nonzero", "max", "mean", "min", "sum"}


class Device:
    """cupy.cuda.Device: one of the emulated cards."""

    def __init__(self, device=None):
        self.id = machine.thread.device if device is None else int(device)
        self._outer = []

    def __int__(self):
        return self.id

    def __eq__(self, other):
        return isinstance(other, Device) and other.id == self.id

    def use(self):
        if not 0 <= self.id < CARDS:
            raise CUDARuntimeError(101)
        machine.thread.device = self.id
        machine.opened_cards.add(self.id)  # since CUDA 12, setting a card opens its context
        return self

    def __enter__(self):
        outer = machine.thread.device
        self.use()
        self._outer.append(outer)
        return self

    def __exit__(self, *_):
        Device(self._outer.pop()).use()

    def synchronize(self):
        with self:
            for stream in [*Stream.nulls, *Stream.by_handle.values()]:
                if stream.device_id == self.id:
                    stream.synchronize()

    @property
    def attributes(self):
        raise Fault("Device.attributes asks for 108, and CUDA 13 refuses four of them")


class UnownedMemory:
    """cupy.cuda.UnownedMemory, which here must lie in an allocation that exists."""

    def __init__(self, ptr, size, owner, device_id=-1):
        self.ptr = operator.index(ptr)
        self.size = operator.index(size)
        self.allocation = machine.allocations.get(self.ptr)
        if self.allocation is None or self.size > self.allocation.size:
            raise Fault("UnownedMemory over memory that no card has")
        if device_id not in (-1, self.allocation.device_id):
            raise Fault(f"UnownedMemory names card {device_id} for memory on another")


class MemoryPointer:
    """cupy.cuda.MemoryPointer: an offset into some memory on a card."""

    def __init__(self, mem, offset):
        self.allocation = getattr(mem, "allocation", mem)
        self.mem = mem
        self.ptr = mem.ptr + offset
        self.device_id = self.allocation.device_id


class ndarray:
    """cupy.ndarray: a NumPy array over an Allocation, which the host may not read directly."""

    __array_ufunc__ = None  # so that host + device comes here, and is refused
    __hash__ = None

    def __init__(self, shape, dtype=float, memptr=None):
        shape = tuple(map(operator.index, shape if np.iterable(shape) else (shape,)))
        dtype = np.dtype(dtype)
        if dtype.kind not in "biufcV" or dtype.shape or not dtype.isnative:
            raise ValueError(f"Unsupported dtype {dtype}")
        size = math.prod(shape) * dtype.itemsize
        if memptr is None:
            memptr = MemoryPointer(Allocation(size), 0)
            memptr.allocation.grain = grain_of(dtype)
        offset = memptr.ptr - memptr.mem.ptr
        if offset + size > memptr.mem.size:
            raise Fault(f"an array of {size} bytes over only {memptr.mem.size - offset}")
        self._memory = memptr.allocation
        self._values = self._memory.bytes[offset : offset + size].view(dtype).reshape(shape)

    shape, dtype, size, ndim, nbytes, itemsize, strides = (
        property(operator.attrgetter(f"_values.{name}"))
        for name in ("shape", "dtype", "size", "ndim", "nbytes", "itemsize", "strides")
    )

    @property
    def flags(self):
        flags = self._values.flags
        return SimpleNamespace(c_contiguous=flags.c_contiguous, f_contiguous=flags.f_contiguous)

    @property
    def data(self):
        return MemoryPointer(self._memory, self._values.ctypes.data - self._memory.ptr)

    @property
    def device(self):
        return Device(self._memory.device_id)

    @property
    def T(self):
        return self._view(self._values.T)

    def __len__(self):
        return len(self._values)

    def __array__(self, *args, **kwargs):
        raise TypeError("Implicit conversion to a NumPy array is not allowed. Please use `.get()`")

    def __dlpack_device__(self):
        return DLPACK_CUDA, self._memory.device_id

    def __dlpack__(self, *, stream=None, max_version=None, dl_device=None, copy=None):
        # As in CuPy, the reader is ordered after the current card's stream, wherever the array is.
        self._memory.hand_over(machine.stream(), Stream.of(stream, self._memory.device_id))
        return SimpleNamespace(exported=self)  # opaque to NumPy, as device memory is

    # Copies between the host and the card

    def get(self, out=None):
        with self.device:
            values = self._here().copy()
            machine.traffic.add(to_host=values.nbytes)
            machine.stream().synchronize()
        if out is not None:
            np.copyto(out, values, casting="no")
        return values if out is None else out

    def set(self, arr):
        if not isinstance(arr, np.ndarray):
            raise TypeError("Only numpy.ndarray can be set to cupy.ndarray")
        if arr.dtype != self.dtype:
            raise TypeError(f"{arr.dtype} array cannot be set to {self.dtype} array")
        if arr.shape != self.shape:
            raise ValueError(f"Shape mismatch. Old shape: {self.shape}, new shape: {arr.shape}")
        if not self.flags.c_contiguous:
            raise RuntimeError("Cannot set to non-contiguous array")
        with self.device:
            self._here()[...] = arr
            if pinned := machine.allocations.get(arr.ctypes.data):  # the copy is only queued
                pinned.use()
        machine.traffic.add(to_card=arr.nbytes)

    def item(self):
        return self.get().item()

    def tolist(self):
        return self.get().tolist()

    def __bool__(self):
        return bool(self.get())

    def __int__(self):
        return int(self.get())

    def __float__(self):
        return float(self.get())

    def __repr__(self):
        return repr(self.get())

    # Work on the card

    def fill(self, value):
        machine.traffic.array_operations += 1
        if not (value == 0 and self._memory.is_zero):
            self._here()[...] = operand(value)

    def reshape(self, *shape):
        return self._view_or_copy(self._values.reshape(*shape))

    def ravel(self):
        return self._view_or_copy(self._values.ravel())

    def view(self, dtype):
        return self._view(self._values.view(dtype))

    def __getitem__(self, key):
        if isinstance(key, str) and self.dtype[key].shape:
            raise ValueError("CuPy does not yet support accessing nested subarrays")
        if isinstance(key, str):
            return self._view(self._values[key])
        parts = key if isinstance(key, tuple) else (key,)
        # An Ellipsis makes NumPy return a 0-d array, as CuPy does, and not a scalar.
        keep_array = () if any(part is Ellipsis for part in parts) else (Ellipsis,)
        return self._view_or_copy(self._values[(*map(_index, parts), *keep_array)])

    def __setitem__(self, key, value):
        key = tuple(map(_index, key)) if isinstance(key, tuple) else _index(key)
        self._here()[key] = operand(int(value) if isinstance(value, Enum) else value)

    def _here(self):
        """Return the values, after checking that the current card and stream may use them."""
        if self._memory.device_id != machine.thread.device:
            raise ValueError(
                f"The device where the array resides ({self._memory.device_id}) is different "
                f"from the current device ({machine.thread.device})"
            )
        self._memory.use()
        return self._values

    def _view(self, values):
        view = object.__new__(ndarray)
        view._memory = self._memory
        view._values = values
        return view

    def _view_or_copy(self, values):
        if values.size == 0 or np.may_share_memory(values, self._values):
            return self._view(values)
        self._here()
        return result(values)


def grain_of(dtype):
    """Return the size of the smallest piece of an element that a thread could write alone."""
    if dtype.names:
        return min(grain_of(dtype[name].base) for name in dtype.names)
    return dtype.itemsize


def operand(value):
    """Unwrap an argument for NumPy. Like CuPy, this refuses a host array, and an enum."""
    if isinstance(value, ndarray):
        return value._here()
    if isinstance(value, np.ndarray | Enum):
        raise TypeError(f"Unsupported type {type(value)}")
    if isinstance(value, tuple | list):
        return type(value)(map(operand, value))
    return value


def result(values):
    """Put what NumPy computed on the card."""
    if isinstance(values, tuple | list):
        return tuple(map(result, values))
    values = np.asarray(values)
    array = ndarray(values.shape, values.dtype)
    array._here()[...] = values
    return array


def on_card(function):
    """Turn a NumPy function into one that takes and returns arrays on the card."""

    def call(*args, **kwargs):
        machine.traffic.array_operations += 1
        machine.traffic.reductions += function.__name__ in _REDUCTIONS
        kwargs = {name: operand(value) for name, value in kwargs.items()}
        return result(function(*map(operand, args), **kwargs))

    return call


def _index(part):
    if isinstance(part, np.ndarray | list):  # CuPy uploads host indices
        machine.traffic.add(to_card=np.asarray(part).nbytes)
        return part
    return operand(part)


def _operator(function):
    """Make an operator's method. As in CuPy, an enum works only if it has `__array_ufunc__`.

    CuPy's reflected and in-place operators never ask for that, so they refuse every enum.
    """
    call = on_card(function)

    def as_number(value):
        converts_itself = isinstance(value, Enum) and hasattr(value, "__array_ufunc__")
        return np.int64(value) if converts_itself else value

    return lambda self, *others: call(self, *map(as_number, others))


def _in_place(name):
    """Make the method for an in-place operator, such as `__iadd__`."""

    def update(self, other):
        getattr(self._here(), name)(operand(other))
        return self

    return update


# The methods and operators that only pass their work on to NumPy.
for _name in "all any argmax argmin astype clip copy max mean min nonzero sum take".split():  # noqa: SIM905
    setattr(ndarray, _name, on_card(getattr(np.ndarray, _name)))
for _name in ("eq", "ne", "lt", "le", "gt", "ge", "neg", "abs", "invert"):
    setattr(ndarray, f"__{_name}__", _operator(getattr(operator, _name)))
for _name in "add sub mul truediv floordiv mod pow and or xor lshift rshift".split():  # noqa: SIM905
    setattr(ndarray, f"__{_name}__", _operator(getattr(np.ndarray, f"__{_name}__")))
    setattr(ndarray, f"__r{_name}__", on_card(getattr(np.ndarray, f"__r{_name}__")))
    setattr(ndarray, f"__i{_name}__", _in_place(f"__i{_name}__"))
