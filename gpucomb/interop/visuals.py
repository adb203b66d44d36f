"""`set_data`: showing an array, from the card or from the host, in one of VisPy's own visuals."""

from typing import Any

import numpy as np

from gpucomb.interop.adapter import Adapter
from gpucomb.interop.images import ImageAdapter, VolumeAdapter
from gpucomb.interop.markers import MarkersAdapter

# DLPack's numbers for where an array is, from dlpack.h.
_ON_HOST = (1, 3)  # ordinary and pinned memory
_ON_CARD = (2, 13)  # CUDA's device and managed memory


def set_data(visual: Any, array: Any) -> None:
    """Show an array in a VisPy Image, Volume or Markers. One on a card never visits the host.

    Example:
        placeholder = np.zeros((1, 1), np.float32)
        image = scene.Image(placeholder, texture_format="auto", clim=(0, 1), parent=view.scene)
        set_data(image, cupy_array)  # in every frame

    An array on a card is read on CuPy's current stream, and later work on that stream may change
    it. The call waits for the card only to find automatic colour limits. What it allocates is
    released when the visual's canvas closes.

    Args:
        visual: An Image or a Volume that was built with `texture_format="auto"`, or a Markers. It
            need not have been drawn, or have a canvas yet.
        array: A CuPy array or any other DLPack array, with any strides. One on the host, such as
            NumPy's, is uploaded by VisPy as usual. Its shape may differ from call to call.
            For an Image it is (height, width), and for a Volume (depth, height, width), with or
            without a last axis of 1, 3 or 4 channels, in float32, float64, uint8 or uint16.
            For Markers it is the positions, (count, 2 or 3), and they keep their style.

    Raises:
        TypeError: The visual is of another kind, or the array's dtype or device cannot be shown.
        ValueError: The array's shape does not suit the visual, or the visual must be built
            otherwise, as the message says.
    """
    adapter = _adapter_of(visual)
    if not hasattr(array, "__dlpack_device__") or isinstance(array, np.ndarray):
        adapter.set_host_data(np.asarray(array))
        return
    device_type, card = array.__dlpack_device__()
    if device_type in _ON_HOST:
        adapter.set_host_data(np.from_dlpack(array))
    elif device_type in _ON_CARD:
        cupy = _import_cupy()
        with cupy.cuda.Device(card):
            is_cupy = isinstance(array, cupy.ndarray)
            adapter.set_device_data(array if is_cupy else cupy.from_dlpack(array))
    else:
        raise TypeError(
            f"the array is on DLPack's device type {int(device_type)}, "
            "which is neither the host nor a CUDA card"
        )


def _adapter_of(visual: Any) -> Adapter:
    """Return the visual's adapter, which the first call makes."""
    from vispy import visuals  # which is slow to import, and which SharedBuffer does not need

    if isinstance(visual, visuals.ImageVisual):
        return ImageAdapter.of(visual)
    if isinstance(visual, visuals.VolumeVisual):
        return VolumeAdapter.of(visual)
    if isinstance(visual, visuals.MarkersVisual):
        return MarkersAdapter.of(visual)
    raise TypeError(f"visual must be an Image, a Volume or a Markers, not {type(visual).__name__}")


def _import_cupy() -> Any:
    try:
        import cupy
    except ImportError as error:
        raise ImportError(
            'an array on a card needs CuPy: `pip install ".[cuda13]"` in the checkout, '
            "or cuda12 for an older driver or card"
        ) from error
    return cupy
