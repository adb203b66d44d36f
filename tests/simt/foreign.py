"""Another library on the stand-in's cards, which has streams of its own, as PyTorch and JAX do.

Each of its uses of some memory is a Fault, unless it is ordered after CuPy's.
"""

from functools import partial
from types import SimpleNamespace

import numpy as np

from tests.simt.array import DLPACK_CUDA, Device, result
from tests.simt.machine import POISON, Stream

_DLPACK_PINNED = 3


def _new_stream(card):
    with Device(card):
        return Stream(non_blocking=True)


class ForeignArray:
    """An array on a card, known only through DLPack. Its owner has only just queued its values."""

    def __init__(self, values, card=0, stream=None):
        self.stream = stream or _new_stream(card)
        with Device(card), self.stream:
            self._array = result(values)

    def __dlpack_device__(self):
        return DLPACK_CUDA, self._array.device.id

    def __dlpack__(self, *, stream=None, **_):
        self._array._memory.hand_over(self.stream, Stream.of(stream, self._array.device.id))
        return SimpleNamespace(exported=self._array)

    def reuse(self):
        """Overwrite the memory, as the owner may do as soon as a call has returned."""
        self._array._memory.use(self.stream)
        self._array._memory.bytes[:] = POISON


class PinnedArray(ForeignArray):
    """An array in pinned host memory, which a card reads only when its stream gets there."""

    def __init__(self, values):
        super().__init__(values)
        self.stream.synchronize()

    def __dlpack_device__(self):
        return _DLPACK_PINNED, 0

    def __dlpack__(self, **options):
        return self._array._values.__dlpack__(**options)


# Each way in which a caller may own an array.
OWNERS = {"card 0": ForeignArray, "card 1": partial(ForeignArray, card=1), "pinned": PinnedArray}


class Tensor(ForeignArray):
    """A ForeignArray that passes for PyTorch's while `torch_on` is the module `torch`."""


def torch_on(stream):
    """Return all that gpucomb uses of PyTorch, whose current stream is this one."""
    current = SimpleNamespace(cuda_stream=stream.ptr)
    return SimpleNamespace(Tensor=Tensor, cuda=SimpleNamespace(current_stream=lambda _: current))


def read(array):
    """Import a CuPy array, and read it on a stream of the reader's own."""
    _, card = array.__dlpack_device__()
    stream = _new_stream(card)
    imported = array.__dlpack__(stream=stream.ptr).exported
    imported._memory.use(stream)
    stream.synchronize()
    return np.array(imported._values)
