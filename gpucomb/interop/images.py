"""The adapters for VisPy's Image and Volume, each of which draws from one texture.

The visual is given a placeholder with the array's shape and dtype, so that VisPy itself sizes the
texture, chooses its format, and sets the shader's uniforms. Only the upload is then replaced.
"""

from abc import abstractmethod
from contextlib import suppress
from typing import Any

import numpy as np
from numpy.typing import NDArray
from OpenGL import platform
from vispy import gloo

from gpucomb.interop.adapter import Adapter, Styles, made_current
from gpucomb.interop.opengl import TEXEL_TYPES, GlContext, require_room_for
from gpucomb.interop.values import finite_range


class _TextureAdapter(Adapter):
    """What the adapters for Image and Volume share."""

    _NAME: str  # of the visual's class
    _SIDES: tuple[str, ...]  # the names of the array's axes, but for its channels

    def __init__(self, visual: Any) -> None:
        super().__init__(visual)
        self._fits: tuple[int, ...] = ()  # the last sides that OpenGL had room for
        self._limits_are_pending = False  # whether data that comes before the next draw sets them
        self._stock_set_clim = visual._texture.set_clim
        visual._texture.set_clim = self._set_clim

    def check(self, array: Any, styles: Styles) -> Styles:
        self._require_scaling_on_card()
        self._require_shape(array.shape)
        self._visual._texture.check_data_format(_placeholder_for(array))
        sides = array.shape[: len(self._SIDES)]
        canvas = self.canvas or gloo.get_current_canvas()
        if sides != self._fits and hasattr(canvas, "set_current"):
            with suppress(AttributeError, AssertionError), made_current(canvas):  # if it is closed
                if platform.GetCurrentContext():  # Qt makes none until the window is shown
                    require_room_for(sides)
                    self._fits = sides
        return styles

    def set_host_data(self, array: NDArray[Any], styles: Styles) -> None:
        limits = self._automatic_limits(array) if self._needs_limits() else None
        self._set_stock_data(array.astype(_placeholder_for(array).dtype, copy=False), limits)
        self.release()
        self._visual._bounds_changed()  # VisPy would keep those of the first shape
        self._visual.update()

    def set_device_data(self, array: Any, styles: Styles) -> None:
        placeholder = _placeholder_for(array)
        limits = self._automatic_limits(array) if self._needs_limits() else None
        self._set_stock_data(placeholder, limits)
        self._placeholder = placeholder
        self._cancel_stock_upload()
        self._visual._bounds_changed()
        self._upload(array, self._visual._texture, placeholder.dtype)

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
        return self._limits_are_pending or isinstance(limits, str) or bool(limits[0] == limits[1])

    def _automatic_limits(self, array: Any) -> object:
        """Return what VisPy would make of "auto" for this array, if it had it on the host."""
        from vispy.visuals._scalable_textures import get_default_clim_from_dtype

        if self._is_scalar(array):
            return finite_range(array)
        return get_default_clim_from_dtype(_placeholder_for(array).dtype)

    def _is_scalar(self, array: Any) -> bool:
        return bool(array.ndim == len(self._SIDES) or array.shape[2] == 1)  # VisPy's own test

    def _set_clim(self, limits: object) -> object:
        """Take "auto" to mean the limits of what is shown. This replaces the texture's method."""
        self._limits_are_pending = isinstance(limits, str) and limits == "auto"
        if self._limits_are_pending:
            shown = self._shown_data()
            limits = self._visual.clim if shown is None else self._automatic_limits(shown)
        return self._stock_set_clim(limits)

    def _prepare_draw(self, view: Any) -> object:
        """Settle "auto", as VisPy does when it draws. Its own `set_data` may have come since."""
        if self._limits_are_pending and not self._shows_device_data():
            self._visual.clim = self._automatic_limits(self._host_data())
        self._limits_are_pending = False
        return super()._prepare_draw(view)

    def _shown_data(self) -> Any:
        """Return the array that is shown, or None if it has gone with its canvas.

        One that came from the card is read back from OpenGL.
        """
        texture, on_host = self._visual._texture, self._host_data()
        if not (self._shows_device_data() and self._is_scalar(on_host)):
            return on_host
        if upload := self._waiting.get(texture):
            with upload.array.device, upload.stream:
                return upload.array.get()
        if self._uploader is None or not self._uploader.is_ready:
            return None
        context = GlContext()
        with made_current(self._uploader.canvas):
            context.make_current()
            return context.download_texture(texture, on_host.dtype)

    def _require_scaling_on_card(self) -> None:
        from vispy.visuals._scalable_textures import GPUScaledTextureMixin

        if not isinstance(self._visual._texture, GPUScaledTextureMixin):
            placeholder = f"np.zeros({(1,) * len(self._SIDES)}, np.float32)"
            raise ValueError(
                f"this {self._NAME} scales its data on the host, which an array on a card "
                f'cannot use. Build it as {self._NAME}({placeholder}, texture_format="auto")'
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

    def _host_data(self) -> Any:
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

    def _host_data(self) -> Any:
        return self._visual._last_data

    def _set_stock_data(self, array: NDArray[Any], limits: object) -> None:
        volume = self._visual
        old_shape = volume._vol_shape
        volume.set_data(array, clim=limits)
        if volume._vol_shape != old_shape:
            volume._need_interpolation_update = True  # or its filters would keep the old shape


def _placeholder_for(array: Any) -> NDArray[Any]:
    """Return zeros that take no memory, with an array's shape and the dtype that VisPy keeps."""
    if array.dtype.kind not in "biuf":
        raise TypeError(f"VisPy shows booleans, integers and floats, but not {array.dtype}")
    dtype = array.dtype if array.dtype in TEXEL_TYPES else np.float32
    return np.broadcast_to(np.zeros((), dtype), array.shape)
