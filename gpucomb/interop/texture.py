"""SharedTexture: a VisPy texture, in 2-D or 3-D, that kernels write."""

from collections.abc import Sequence
from contextlib import AbstractContextManager
from typing import Any, NoReturn, Self

import numpy as np
from numpy.typing import DTypeLike
from vispy import gloo

from gpucomb.interop.opengl import TEXEL_TYPES
from gpucomb.interop.staging import StagingBuffer

# VisPy's names for a texture's format: by its channels, and by the dtype that it keeps unchanged.
_FORMATS = {1: "red", 2: "rg", 3: "rgb", 4: "rgba"}
_BITS = {"float32": "32f", "uint8": "8", "uint16": "16"}


class SharedTexture(gloo.texture.BaseTexture):  # type: ignore[misc]
    """A texture that is a CuPy array inside `with texture.map() as array`.

    Example:
        with SharedTexture((480, 640), (np.uint8, 3)) as texture:  # with a canvas current
            program["picture"] = texture
            with texture.map() as array:  # in every frame; its shape is (480, 640, 3)
                kernel(grid, block, (array,))
            program.draw("triangle_strip")

    Args:
        shape: (height, width) for a sampler2D, or (depth, height, width) for a sampler3D.
        dtype: The type of one texel: float32, uint8 or uint16, or `(one of them, 1 to 4)` for that
            many channels. A shader reads the integers as 0 to 1.
        internalformat: How OpenGL stores a texel, such as "rgba16f". By default, as the dtype does.
        interpolation: "nearest" or "linear".
        wrapping: "clamp_to_edge", "repeat" or "mirrored_repeat".
        discard: Promise to rewrite every texel in every map, which saves the driver work.
        on_host: Lend a NumPy array even if there is a card. CuPy is then not imported.

    Its card, its canvas and its closing are as for a SharedBuffer, and like one, it lends a NumPy
    array where there is no usable card.
    """

    def __init__(
        self,
        shape: Sequence[int],
        dtype: DTypeLike = np.float32,
        *,
        internalformat: str | None = None,
        interpolation: str = "nearest",
        wrapping: str = "clamp_to_edge",
        discard: bool = False,
        on_host: bool = False,
    ) -> None:
        """Check the arguments. Nothing is registered with CUDA until the texture is first used."""
        shape = _checked_shape(shape, dimensions=(2, 3))
        self._texel = _checked_dtype(dtype)
        # VisPy has a class for each number of dimensions, and these two are how they differ.
        self._ndim = len(shape)
        self._GLIR_TYPE = f"Texture{self._ndim}D"
        (channels,) = self._texel.shape or (1,)
        super().__init__(
            shape=(*shape, channels),
            format=_FORMATS[channels],
            internalformat=internalformat or "rgba"[:channels] + _BITS[self._texel.base.name],
            interpolation=interpolation,
            wrapping=wrapping,
        )
        # For gpucomb's renderer, which maps it along with other buffers. It is not public.
        self.staging_buffer = StagingBuffer(discard=discard, on_host=on_host)
        self.resize(shape)

    @property
    def zero_copy(self) -> bool:
        """Whether what kernels write reaches the texture with no copy through the host."""
        return self.staging_buffer.zero_copy

    @property
    def glsl_sampler_type(self) -> str:
        """The texture's type in GLSL. VisPy's visuals ask for all three `glsl_` properties."""
        return f"sampler{self._ndim}D"

    @property
    def glsl_type(self) -> tuple[str, str]:
        """The texture's storage qualifier and type in GLSL."""
        return "uniform", self.glsl_sampler_type

    @property
    def glsl_sample(self) -> str:
        """The GLSL function that samples the texture."""
        return f"texture{self._ndim}D"

    def map(self) -> AbstractContextManager[Any]:
        """Lend the texels as an array, on the terms of `SharedBuffer.map`.

        The array has the texture's shape, and a last axis of channels if the dtype has one. The
        texture changes when the `with` ends, unless an exception ends it.

        Raises:
            RuntimeError: It is closed or already mapped, or its canvas is not open.
        """
        return self.staging_buffer.map()

    def resize(self, shape: Sequence[int]) -> None:
        """Change the shape, but not the number of dimensions. A new shape loses the contents."""
        shape = _checked_shape(shape, dimensions=(self._ndim,))
        self.staging_buffer.set_destination(self, shape + self._texel.shape, self._texel.base)
        if shape != self.shape[:-1]:
            super().resize((*shape, self.shape[-1]))

    def close(self) -> None:
        """Unregister and delete the texture. It may be called twice, or with the canvas gone."""
        self.staging_buffer.close()
        super().delete()

    delete = close

    def __enter__(self) -> Self:
        """Return the texture, which the end of the `with` closes."""
        return self

    def __exit__(self, *_: object) -> None:
        """Close the texture."""
        self.close()

    def __del__(self) -> None:
        """Delete the texture alone. The staging buffer warns if it was never closed."""
        super().delete()

    def _refuse(self, *_: object, **__: object) -> NoReturn:
        """Raise RuntimeError: a SharedTexture is written through `map`."""
        raise RuntimeError("a SharedTexture is written through map()")

    set_data = __setitem__ = _refuse


def _checked_shape(shape: object, dimensions: tuple[int, ...]) -> tuple[int, ...]:
    if not isinstance(shape, tuple | list) or any(
        isinstance(side, bool) or not isinstance(side, int | np.integer) for side in shape
    ):
        raise TypeError(f"shape must be a tuple of integers, not {shape!r}")
    if len(shape) not in dimensions or min(shape) < 1:
        count = " or ".join(map(str, dimensions))
        raise ValueError(
            f"shape must have {count} sides of 1 or more, not {shape}: channels go in the dtype"
        )
    return tuple(map(int, shape))


def _checked_dtype(dtype: DTypeLike) -> np.dtype[Any]:
    texel = np.dtype(dtype)
    if texel.base not in TEXEL_TYPES or texel.shape not in ((), (1,), (2,), (3,), (4,)):
        raise TypeError(
            f"dtype must be float32, uint8 or uint16, or (one of them, 1 to 4), not {texel}"
        )
    return texel
