"""The middle level of detail: one sprite for each cell, textured from an atlas of the glyphs."""

from functools import partial

import numpy as np
from numpy.typing import NDArray
from vispy import gloo

from gpucomb.compute.draw_types import INSTANCE, GlyphGrid, Ripples
from gpucomb.compute.glyphs import CELL_GLYPHS
from gpucomb.compute.protocols import Backend
from gpucomb.compute.types import Array
from gpucomb.grid import CELL_DEPTH, CELL_WIDTH, COLUMN_PITCH, ROW_PITCH
from gpucomb.render.camera import Camera
from gpucomb.render.gl import shaders
from gpucomb.render.gl.buffers import BufferWrite, buffer_for
from gpucomb.render.quality import Quality
from gpucomb.render.styles import Theme, raised_blocks

_MEAN_BEVEL = 1 / 3  # the mean over a face of the edge term in shaders/blocks.frag.glsl


class Sprites:
    """The instance buffer that the sprite kernel writes, and the program that draws it."""

    def __init__(self, backend: Backend, theme: Theme, quality: Quality) -> None:
        self._backend = backend
        self._instances = buffer_for(backend, INSTANCE, divisor=1)
        program = shaders.program("sprites", "sprites", quality)
        corners = np.array([(-1, -1), (1, -1), (-1, 1), (1, 1)]) * (COLUMN_PITCH, ROW_PITCH) / 2
        program["corner"] = corners.astype(np.float32)
        atlas = _atlas(theme)
        program["atlas"] = gloo.Texture2D(atlas, internalformat="rgba16f", interpolation="linear")
        program["atlas_size"] = atlas.shape[1], atlas.shape[0]
        program["tint"] = theme.overview.tint
        self._program = program

    def plan_write(self, glyphs: Array, grid: GlyphGrid, ripples: Ripples) -> BufferWrite:
        """Return the write of one instance for each glyph."""
        launch = partial(self._backend.draw.sprites, glyphs, grid, ripples)
        return BufferWrite(self._instances, glyphs.size, launch)

    def draw(self, camera: Camera) -> None:
        """Draw the sprites that were last written into the current framebuffer."""
        for field in ("position", "colour"):
            self._program[field] = self._instances[field]
        self._program["world_to_clip"] = camera.matrix()
        self._program.draw("triangle_strip")

    def close(self) -> None:
        """Release the instance buffer."""
        self._instances.close()


def _atlas(theme: Theme) -> NDArray[np.float32]:
    """The glyphs side by side as seen from above, a texel to a block.

    See shaders/sprites.vert.glsl for the layout, and sprites.frag.glsl for what a texel holds.
    """
    styles = theme.styles()[:CELL_GLYPHS, None, None]
    is_raised = raised_blocks(styles).reshape(-1, CELL_DEPTH, CELL_WIDTH, 1)
    raised_light = styles["raised"] * np.where(styles["glow"], 1, theme.top_light)[..., None]
    plain_light = styles["plain"] * theme.top_light
    light = np.where(is_raised, raised_light, plain_light)
    light *= 1 - _MEAN_BEVEL * theme.bevel

    sprites = np.empty((CELL_GLYPHS, CELL_DEPTH + 2, CELL_WIDTH + 2, 4), np.float32)
    sprites[...] = *theme.background, 0  # which remains as the border
    sprites[:, 1:-1, 1:-1, :3] = light / (1 + light.max(axis=-1, keepdims=True))
    sprites[:, 1:-1, 1:-1, 3:] = ~is_raised
    return np.hstack(list(sprites))
