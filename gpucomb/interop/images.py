"""The adapters for VisPy's Image and Volume, each of which draws from one texture.

The visual is given a placeholder with the array's shape and dtype, so that VisPy itself sizes the
texture, chooses its format, and sets the shader's uniforms. Only the upload is then replaced.
"""

import math
from abc import abstractmethod
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gpucomb.interop.adapter import Adapter
from gpucomb.interop.opengl import TEXEL_TYPES


class _TextureAdapter(Adapter):
    """What the adapters for Image and Volume share."""

    _NAME: str  # of the visual's class
    _SIDES: tuple[str, ...]  # the names of the array's axes, but for its channels

    def set_host_data(self, array: NDArray[Any]) -> None:
        self._set_stock_data(array, "auto" if self._needs_limits() else None)
        self._waiting = None
        self._visual._bounds_changed()  # VisPy would keep those of the first shape
        self._visual.update()

    def set_device_data(self, array: Any) -> None:
        texture = self._visual._texture
        self._require_scaling_on_card()
        self._require_shape(array.shape)
        dtype = _texel_dtype(array.dtype)
        placeholder = np.broadcast_to(np.zeros((), dtype), array.shape)  # it takes no memory
        texture.check_data_format(placeholder)
        limits = self._automatic_limits(array) if self._needs_limits() else None
        self._set_stock_data(placeholder, limits)
        self._placeholder = placeholder
        self._cancel_stock_upload()
        self._visual._bounds_changed()
        self._upload(array, texture, dtype)

    @abstractmethod
    def _set_stock_data(self, array: NDArray[Any], limits: object) -> None:
        """Call the visual's own `set_data`, with new colour limits unless they are None."""

    def _cancel_stock_upload(self) -> None:
        # VisPy drops the queued uploads of a texture that is then resized, even to the same shape.
        texture = self._visual._texture
        texture.resize(texture.shape)

    def _needs_limits(self) -> bool:
        """Whether the colour limits are yet to be taken from the data.

        VisPy replaces "auto" by the limits of the first data that it gets. If that was a blank
        placeholder, the two are equal, and every later picture would be of one colour.
        """
        limits = self._visual.clim
        return isinstance(limits, str) or bool(limits[0] == limits[1])

    def _automatic_limits(self, array: Any) -> object:
        """Return what VisPy would make of "auto" for this array, if it had it on the host."""
        is_scalar = array.ndim == len(self._SIDES) or array.shape[2] == 1  # VisPy's own test
        return finite_range(array) if is_scalar else "auto"  # colours go by their dtype alone

    def _require_scaling_on_card(self) -> None:
        from vispy.visuals._scalable_textures import GPUScaledTextureMixin

        if not isinstance(self._visual._texture, GPUScaledTextureMixin):
            placeholder = f"np.zeros({(1,) * len(self._SIDES)}, np.float32)"
            raise ValueError(
                f"this {self._NAME} scales its data on the host, so it cannot show an array on "
                f'the card. Build it as {self._NAME}({placeholder}, texture_format="auto")'
            )

    def _require_shape(self, shape: tuple[int, ...]) -> None:
        dimensions = len(self._SIDES)
        channels = shape[dimensions:]
        if len(shape) < dimensions or channels not in ((), (1,), (3,), (4,)) or 0 in shape:
            raise ValueError(
                f"{self._NAME} data must have the shape ({', '.join(self._SIDES)}), with or "
                f"without a last axis of 1, 3 or 4 channels, and must not be empty: got {shape}"
            )


class ImageAdapter(_TextureAdapter):
    """Sets the data of an Image."""

    _NAME = "Image"
    _SIDES = ("height", "width")

    def _host_data(self) -> object:
        return self._visual._data

    def _set_stock_data(self, array: NDArray[Any], limits: object) -> None:
        image = self._visual
        old_size = None if image._data is None else image.size
        image.set_data(array)
        if image.size != old_size:
            # VisPy leaves the old size in the uniforms of its filters and of "impostor" drawing.
            image._need_interpolation_update = True
            for view in image._vshare.views:
                view._need_method_update = True
        if limits is not None:
            image.clim = limits
            image._build_texture()  # so that the limits are this array's, and not a later one's

    def _cancel_stock_upload(self) -> None:
        self._visual._build_texture()  # which an Image would put off until it is drawn
        super()._cancel_stock_upload()


class VolumeAdapter(_TextureAdapter):
    """Sets the data of a Volume."""

    _NAME = "Volume"
    _SIDES = ("depth", "height", "width")

    def _host_data(self) -> object:
        return self._visual._last_data

    def _set_stock_data(self, array: NDArray[Any], limits: object) -> None:
        volume = self._visual
        old_shape = volume._vol_shape
        volume.set_data(array, clim=limits)
        if volume._vol_shape != old_shape:
            volume._need_interpolation_update = True  # or its filters would keep the old shape


def finite_range(array: Any) -> tuple[float, float]:
    """Return a CuPy array's least and greatest finite values, or (0, 0). It waits for the card."""
    import cupy

    least, greatest = float(array.min()), float(array.max())
    if not (math.isfinite(least) and math.isfinite(greatest)):
        is_finite = cupy.isfinite(array)
        least = float(cupy.where(is_finite, array, math.inf).min())
        greatest = float(cupy.where(is_finite, array, -math.inf).max())
    return (least, greatest) if least <= greatest else (0.0, 0.0)


def _texel_dtype(dtype: np.dtype[Any]) -> np.dtype[Any]:
    """Return the dtype in which VisPy keeps an array of this one."""
    if dtype == np.float64:
        return np.dtype(np.float32)
    if dtype not in TEXEL_TYPES:
        raise TypeError(
            f"VisPy shows float32, float64, uint8 and uint16, but not {dtype}: "
            "convert the array first, for example to float32"
        )
    return dtype
