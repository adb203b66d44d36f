"""`set_data`: showing an array, from the card or from the host, in one of VisPy's own visuals."""

from contextlib import ExitStack
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gpucomb.interop.adapter import Adapter
from gpucomb.interop.images import ImageAdapter, VolumeAdapter
from gpucomb.interop.lines import LineAdapter
from gpucomb.interop.markers import MarkersAdapter
from gpucomb.system import dlpack


def set_data(visual: Any, array: Any, **styles: Any) -> None:
    """Show an array in an Image, Volume, Markers or Line. One on a card never visits the host.

    Example:
        placeholder = np.zeros((1, 1), np.float32)
        image = scene.Image(placeholder, texture_format="auto", clim=(0, 1), parent=view.scene)
        set_data(image, cupy_array)  # in every frame

    The array may be changed or freed as soon as the call returns. One on a card is read on CuPy's
    current stream. The call waits for the card to find automatic colour limits, to fetch a style
    that the host must know, and for an array of another library that may use another stream. What
    it allocates is released when the visual's canvas closes.

    Args:
        visual: An Image or a Volume that was built with `texture_format="auto"`, a Markers, or a
            Line with the method "gl". It need not have been drawn, or have a canvas yet.
        array: A CuPy array or any other DLPack array, with any strides. One on the host, such as
            NumPy's, is uploaded by VisPy as usual. Its shape may differ from call to call.
            For an Image it is (height, width), and for a Volume (depth, height, width), with or
            without a last axis of 1, 3 or 4 channels, of booleans, integers or floats.
            For Markers and a Line it is the positions, (count, 2 or 3).
        **styles: `face_color`, `edge_color` and `size` for Markers, and `color` for a Line. Each
            is one value, or an array with one for each position. A style that is not given is kept.

    Raises:
        TypeError: The visual is of another kind, or the array's dtype or device cannot be shown.
        ValueError: The array's shape does not suit the visual, or the visual must be built
            otherwise, as the message says.
    """
    adapter = _adapter_of(visual)
    if unknown := [name for name in styles if name not in adapter.STYLES]:
        takes = ", ".join(adapter.STYLES) or "no style"
        raise TypeError(f"set_data takes {takes} for this visual, and not {unknown[0]}")
    with ExitStack() as borrowed:

        def take(value: Any) -> Any:
            if getattr(value, "requires_grad", False):
                raise TypeError(
                    "a tensor that requires a gradient cannot be shown: pass tensor.detach()"
                )
            lent = borrowed.enter_context(dlpack.borrowed(value))
            return lent if dlpack.is_cupy(lent) else _copy_on_host(lent)

        array = take(array)
        given = {
            name: take(value) if _is_array(value) else value
            for name, value in styles.items()
            if value is not None
        }
        styles = adapter.check(array, given)
        on_card = [each for each in (array, *styles.values()) if dlpack.is_cupy(each)]
        if not on_card:
            adapter.set_host_data(array, styles)
            return
        with on_card[0].device:
            to_card = dlpack.import_cupy().asarray
            near = {
                name: dlpack.on_current_card(value) if dlpack.is_cupy(value) else value
                for name, value in styles.items()
            }
            adapter.set_device_data(to_card(array), near)


def _is_array(value: object) -> bool:
    return hasattr(value, "__dlpack_device__") or dlpack.is_on_card(value)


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

    if type(visual).__module__.partition(".")[0] == "napari":
        raise TypeError(
            "napari is not supported, since it sets its visuals' data itself. set_data takes an "
            "Image, a Volume, a Markers or a Line that you have made with VisPy"
        )
    if isinstance(visual, visuals.LineVisual):
        return LineAdapter.of(visual)
    if isinstance(visual, visuals.ImageVisual):
        return ImageAdapter.of(visual)
    if isinstance(visual, visuals.VolumeVisual):
        return VolumeAdapter.of(visual)
    if isinstance(visual, visuals.MarkersVisual):
        return MarkersAdapter.of(visual)
    raise TypeError(
        f"visual must be an Image, Volume, Markers or Line, not {type(visual).__name__}"
    )
