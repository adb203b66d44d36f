"""The middle level of detail: one quad a cell, painted from an atlas of the symbols."""

import numpy as np
from numpy.typing import NDArray
from vispy import gloo

from gpucomb.compute.draw_types import INSTANCE, GlyphGrid, Ripples
from gpucomb.compute.protocols import Backend
from gpucomb.compute.types import Array
from gpucomb.glyphs import CELL_GLYPHS
from gpucomb.grid import CELL_DEPTH, CELL_WIDTH, COLUMN_PITCH, ROW_PITCH
from gpucomb.render.camera import Camera
from gpucomb.render.gl import shaders
from gpucomb.render.gl.buffers import buffer_for
from gpucomb.render.quality import Quality
from gpucomb.render.themes import Theme, raised_blocks

_MEAN_BEVEL = 1 / 3  # the rim's share of a face, in shaders/blocks.frag.glsl


class Sprites:
    def __init__(self, backend: Backend, theme: Theme, quality: Quality) -> None:
        self._backend = backend
        self._instances = buffer_for(backend, INSTANCE, divisor=1)
        self._program = program = shaders.program("sprites", "sprites", quality)
        corners = np.array([(-1, -1), (1, -1), (-1, 1), (1, 1)]) * (COLUMN_PITCH, ROW_PITCH) / 2
        program["corner"] = corners.astype(np.float32)
        atlas = _atlas(theme)
        program["atlas"] = gloo.Texture2D(atlas, internalformat="rgba16f", interpolation="linear")
        program["atlas_size"], program["tint"] = atlas.shape[1::-1], theme.overview.tint

    def write(self, glyphs: Array, sheet: GlyphGrid, ripples: Ripples) -> None:
        self._instances.resize(glyphs.size)
        with self._instances.map() as instances:
            self._backend.draw.sprites(glyphs, sheet, ripples, instances)
        for field in ("position", "colour"):
            self._program[field] = self._instances[field]

    def draw(self, camera: Camera) -> None:
        self._program["world_to_clip"] = camera.matrix()
        self._program.draw("triangle_strip")

    def close(self) -> None:
        self._instances.close()


def _atlas(theme: Theme) -> NDArray[np.float32]:
    """Each symbol's blocks as seen from above. See shaders/sprites.vert.glsl."""
    styles = theme.styles()[:CELL_GLYPHS, None, None]
    raised = raised_blocks(styles).reshape(-1, CELL_DEPTH, CELL_WIDTH, 1)
    symbol = styles["raised"] * np.where(styles["glow"], 1, theme.top_light)[..., None]
    light = np.where(raised, symbol, styles["plain"] * theme.top_light)
    light *= 1 - _MEAN_BEVEL * theme.bevel
    pictures = np.empty((CELL_GLYPHS, CELL_DEPTH + 2, CELL_WIDTH + 2, 4), np.float32)
    pictures[...] = *theme.background, 0
    pictures[:, 1:-1, 1:-1, :3] = light / (1 + light.max(axis=-1, keepdims=True))
    pictures[:, 1:-1, 1:-1, 3:] = ~raised
    return np.hstack(list(pictures))
