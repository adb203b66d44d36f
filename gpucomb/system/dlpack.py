"""Reading other libraries' arrays on a card, such as PyTorch's and JAX's, in the right order.

DLPack orders our read after the owner's earlier work. It does not order the owner's later work
after our read, which is only queued when a call returns. An owner with a stream of its own may free
or overwrite the array by then, and keeping the import alive stops only the first. So every such
array is taken through `borrowed`, which waits for the card where it must.

This imports nothing else of gpucomb, and imports CuPy only for an array that is on a card.
"""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

# DLPack's numbers for where an array is, from dlpack.h.
ON_HOST = (1, 3)  # ordinary and pinned memory
ON_CARD = (2, 13)  # CUDA's device and managed memory


def is_cupy(value: object) -> bool:
    """Whether a value is a CuPy array."""
    cupy = sys.modules.get("cupy")
    return cupy is not None and isinstance(value, cupy.ndarray)


def is_on_card(value: Any) -> bool:
    """Whether a value is an array of any library on a CUDA card."""
    if hasattr(value, "__dlpack_device__"):
        return value.__dlpack_device__()[0] in ON_CARD
    return hasattr(value, "__cuda_array_interface__")


@contextmanager
def borrowed(value: Any) -> Iterator[Any]:
    """Yield another library's array on a card as a CuPy array, and any other value as it is.

    Inside the `with`, work that reads the array may be queued on CuPy's current stream. Afterwards
    the owner may free or overwrite it. To make that so, the end of the `with` waits for the card,
    unless the owner is known to use the same stream.

    Raises:
        ImportError: The array is on a card, and CuPy is not installed.
    """
    if is_cupy(value) or not is_on_card(value):
        yield value
        return
    cupy = import_cupy()
    if hasattr(value, "__dlpack_device__"):
        with cupy.cuda.Device(value.__dlpack_device__()[1]):
            array = cupy.from_dlpack(value)
    else:
        array = cupy.asarray(value)
    card = array.data.device_id
    stream = cupy.cuda.get_current_stream(card)
    try:
        yield array
    finally:
        if _owners_stream(value, card) != stream.ptr:
            with cupy.cuda.Device(card):
                stream.synchronize()


def on_host(array: Any) -> Any:
    """Return a CuPy array as NumPy's, which waits for the card. Any other value stays as it is."""
    return array.get() if is_cupy(array) else array


def on_current_card(array: Any) -> Any:
    """Return a CuPy array if it is on the current card, and otherwise a copy there.

    Only a wait orders one card's work after another's. So a copy waits before it reads the array,
    and again before the array may be reused.
    """
    import cupy

    card = array.data.device_id
    if card == cupy.cuda.runtime.getDevice():
        return array
    with cupy.cuda.Device(card):
        array = cupy.ascontiguousarray(array).reshape(array.shape)
        cupy.cuda.get_current_stream().synchronize()
    copy = cupy.asarray(array)
    cupy.cuda.get_current_stream().synchronize()
    return copy


def _owners_stream(value: object, card: int) -> int | None:
    """The stream on which an array's owner will go on. Only PyTorch tells it."""
    torch = sys.modules.get("torch")
    if torch is None or not isinstance(value, torch.Tensor):
        return None
    return int(torch.cuda.current_stream(card).cuda_stream)


def import_cupy() -> Any:
    """Import CuPy, or raise an ImportError that says how to install it."""
    try:
        import cupy
    except ImportError as error:
        raise ImportError(
            'an array on a card needs CuPy: `pip install ".[cuda13]"` in the checkout, '
            "or cuda12 for an older driver or card"
        ) from error
    return cupy
