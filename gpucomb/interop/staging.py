"""The buffer through which an array on the card reaches a texture, or a buffer of VisPy's."""

import math
import weakref
from typing import Any

import numpy as np
from vispy import gloo

from gpucomb.interop.buffer import SharedBuffer
from gpucomb.interop.opengl import require_room_for

_BYTE = np.dtype([("byte", np.uint8)])


class StagingBuffer(SharedBuffer):
    """A SharedBuffer whose contents OpenGL copies to a destination after each map.

    CUDA can register a texture too, but maps it in an opaque layout that no CuPy array can wrap.
    """

    _NAME = "SharedTexture"

    def __init__(self, *, discard: bool, on_host: bool = False) -> None:
        super().__init__(1, _BYTE, discard=discard, on_host=on_host)
        self._fits: tuple[int, ...] = ()  # the last shape of a texture that OpenGL has room for

    def set_destination(
        self, destination: Any, shape: tuple[int, ...], dtype: np.dtype[Any]
    ) -> None:
        """Make each map lend an array of this shape and dtype, which must fill the destination."""
        self.resize(math.prod(shape) * dtype.itemsize)
        self._destination = weakref.ref(destination)  # which may itself hold this buffer
        self._array_shape = shape
        self._array_dtype = dtype

    def _shape_and_dtype(self) -> tuple[tuple[int, ...], np.dtype[Any]]:
        return self._array_shape, self._array_dtype

    def _prepare_to_map(self) -> None:
        destination = self._destination()
        if isinstance(destination, gloo.texture.BaseTexture) and destination.shape != self._fits:
            self._gl.make_current()
            require_room_for(destination.shape[:-1])
            self._fits = destination.shape
        super()._prepare_to_map()

    def _finish_on_card(self, stream: Any) -> None:
        super()._finish_on_card(stream)
        destination = self._destination()
        if isinstance(destination, gloo.texture.BaseTexture):
            self._gl.copy_to_texture(self, destination, self._array_dtype)
        else:
            self._gl.copy_to_buffer(self, destination)

    def _finish_on_host(self) -> None:
        # The array goes straight to the texture, since a pixel buffer would only add a copy.
        gloo.texture.BaseTexture.set_data(self._destination(), self._host_array())
