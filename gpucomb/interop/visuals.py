"""`set_data`: showing an array, from the card or from the host, in one of VisPy's own visuals."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from gpucomb.interop.adapter import Adapter
from gpucomb.interop.images import ImageAdapter, VolumeAdapter
from gpucomb.interop.markers import MarkersAdapter
from gpucomb.system import dlpack


def set_data(visual: Any, array: Any) -> None:
    """Show an array in a VisPy Image, Volume or Markers. One on a card never visits the host.

    Example:
        placeholder = np.zeros((1, 1), np.float32)
        image = scene.Image(placeholder, texture_format="auto", clim=(0, 1), parent=view.scene)
        set_data(image, cupy_array)  # in every frame

    The array may be changed or freed as soon as the call returns. One on a card is read on CuPy's
    current stream. The call waits for the card only to find automatic colour limits, and for an
    array of another library that may use another stream. What it allocates is released when the
    visual's canvas closes.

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
    with dlpack.borrowed(array) as given:
        if dlpack.is_cupy(given):
            with given.device:
                adapter.set_device_data(given)
        else:
            adapter.set_host_data(_copy_on_host(given))


def _copy_on_host(array: Any) -> NDArray[Any]:
    """Copy an array that is on the host, since VisPy would read it only when it next draws."""
    if hasattr(array, "__dlpack_device__") and not isinstance(array, np.ndarray):
        device_type, _ = array.__dlpack_device__()
        if device_type not in dlpack.ON_HOST:
            raise TypeError(
                f"the array is on DLPack's device type {int(device_type)}, "
                "which is neither the host nor a CUDA card"
            )
        array = np.from_dlpack(array)
    return np.array(array)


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
