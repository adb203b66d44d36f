"""The state of the emulated machine: two cards, their memory, their streams and the bus."""

import ctypes
import itertools
import mmap
import random
import threading
import weakref
from dataclasses import dataclass
from typing import ClassVar

import numpy as np
import psutil

from tests.simt.pool import Pool

CARDS = 2
POISON = 0xA5  # fills new memory, so that code which counts on zeros fails
_MOST_POISONED = 1 << 26  # in bytes
_NO_RESERVE = 0x4000  # Linux's MAP_NORESERVE: a card may be larger than the host
_GAP = 1 << 16  # around an allocation, so that an overrun does not land in the next


class Fault(AssertionError):
    """Something that a real card would get wrong, perhaps silently."""


class CUDARuntimeError(RuntimeError):
    """CuPy's exception for an error code of the CUDA runtime."""

    def __init__(self, status):
        names = {2: "MemoryAllocation", 35: "InsufficientDriver", 100: "NoDevice"}
        super().__init__(f"cudaError{names.get(status, status)}")
        self.status = status


class CUDADriverError(RuntimeError):
    """CuPy's exception for an error code of the driver."""

    def __init__(self, status):
        super().__init__(f"CUDA_ERROR_{status}")
        self.status = status


class OutOfMemoryError(MemoryError):
    """CuPy's exception for an allocation that does not fit."""

    def __init__(self, size, total, limit=0):
        super().__init__(f"Out of memory allocating {size:,} bytes (allocated so far: {total:,})")


@dataclass
class Traffic:
    """What has crossed the bus. A launch's arguments count as sent."""

    to_card: int = 0
    to_host: int = 0
    launches: int = 0
    largest: int = 0
    waits: int = 0  # of the host, for a stream
    array_operations: int = 0  # the kernels and memsets that CuPy itself would launch
    reductions: int = 0  # those of them that CuPy would take seconds to compile

    def add(self, to_card=0, to_host=0):
        """Count one transfer, in bytes."""
        self.to_card += to_card
        self.to_host += to_host
        self.largest = max(self.largest, to_card, to_host)


class _PerThread(threading.local):
    """What CUDA keeps for each thread of the host."""

    def __init__(self):
        self.device = 0
        self.has_context = set()  # the cards on which this thread has done real work
        self.streams = {}


class Machine:
    """The stand-in's settings and counters, which tests may change and read."""

    def __init__(self):
        self.installed = False
        self.checked = True  # whether kernels are checked for overruns and races
        self.access_budget = 2_000_000_000  # a launch with more memory accesses counts as hung
        self.switches_at_every_atomic = False  # if kernels are checked; otherwise at none
        self.multiprocessors = 1
        self.capacity = psutil.virtual_memory().total // 3
        self.pool_limit = 0
        self.pools = [Pool() for _ in range(CARDS)]
        self.opened_cards = set()  # those on which the process has a context
        self.allocations = weakref.WeakValueDictionary()
        self.traffic = Traffic()
        self.meter = None  # or a Counter for each kernel: see native/meter.cpp
        self.violations = []
        self.child_setup = ""  # code that a spawned process runs first, to plant a fault there
        self.order = random.Random(0)  # seeds the order in which each launch's threads run
        self.thread = _PerThread()

    def work(self):
        """Note some real work, which gives this thread a context on the current card."""
        self.thread.has_context.add(self.thread.device)
        self.opened_cards.add(self.thread.device)

    def stream(self, device_id=-1):
        """Return this thread's current stream on a card, which is by default its current one."""
        card = self.thread.device if device_id == -1 else device_id
        return self.thread.streams.get(card, Stream.nulls[card])


machine = Machine()


class Stream:
    """Work is done at once, but counts as pending until its stream is waited for."""

    _handles = itertools.count(0x1000, 0x10)
    by_handle: ClassVar = weakref.WeakValueDictionary()

    def __init__(self, null=False, non_blocking=False, ptds=False):
        self.ptr = 0 if null else next(self._handles)
        self.is_non_blocking = non_blocking
        self.device_id = machine.thread.device
        self.waits = 0
        self._outer = []
        if not null:
            self.by_handle[self.ptr] = self

    @classmethod
    def of(cls, handle, card):
        """Return the stream that a handle means on a card. DLPack calls the null stream 1."""
        return cls.by_handle[handle] if handle and handle != 1 else cls.nulls[card]

    def is_ordered_with(self, other):
        """Only a card's null stream orders itself with others, and only with blocking ones."""
        has_null = 0 in (self.ptr, other.ptr) and self.device_id == other.device_id
        return self is other or (has_null and not (self.is_non_blocking or other.is_non_blocking))

    def synchronize(self):
        machine.work()
        self.waits += 1
        machine.traffic.waits += 1

    def __enter__(self):
        if self.device_id != machine.thread.device:
            raise RuntimeError("This stream was not created on the current device")
        self._outer.append(machine.stream())
        machine.thread.streams[machine.thread.device] = self
        return self

    def __exit__(self, *_):
        machine.thread.streams[machine.thread.device] = self._outer.pop()


Stream.nulls = [Stream(null=True) for _ in range(CARDS)]
for _card, _null in enumerate(Stream.nulls):
    _null.device_id = _card
Stream.null = Stream.nulls[0]


class Allocation:
    """Memory on a card. It is new and poisoned or, given an address, a mapped OpenGL buffer."""

    def __init__(self, size, address=None):
        self.size = size
        self.device_id = machine.thread.device
        self.grain = 4  # the checker looks for races in pieces of this many bytes
        self.lost = None  # why it may no longer be used
        self._pending = None
        machine.work()
        if address is None:
            address = self._reserve()
        self.ptr = address
        self.bytes = np.frombuffer((ctypes.c_uint8 * size).from_address(address), np.uint8)
        self.is_zero = hasattr(self, "_pages")
        if self.is_zero and size <= _MOST_POISONED:  # larger ones stay untouched, and cost nothing
            self.bytes[:] = POISON
            self.is_zero = False
        machine.allocations[address] = self

    def _reserve(self):
        """Map pages for this allocation, within the card's capacity, and return their address."""
        pool = machine.pools[self.device_id]
        chunk = pool.take(self.size, min(machine.capacity, machine.pool_limit or machine.capacity))
        if chunk is None:
            raise OutOfMemoryError(self.size, pool.total_bytes)
        weakref.finalize(self, pool.give_back, chunk, self.size)
        self._pages = mmap.mmap(-1, self.size + 2 * _GAP, flags=mmap.MAP_PRIVATE | _NO_RESERVE)
        return ctypes.addressof(ctypes.c_char.from_buffer(self._pages)) + _GAP

    def use(self, stream=None):
        """Note work on this memory, and refuse it if it could overlap work on another stream."""
        if self.lost:
            raise Fault(f"device memory used after {self.lost}")
        machine.work()
        stream = stream or machine.stream()
        if self._pending:
            other, waits = self._pending
            if other.waits == waits and not stream.is_ordered_with(other):
                raise Fault("device memory used on two streams, with no wait between them")
        self._pending = stream, stream.waits
        self.is_zero = False

    def hand_over(self, source, target):
        """Have one stream wait for an event on another, as far as this memory is concerned."""
        if self._pending == (source, source.waits):
            self._pending = target, target.waits
