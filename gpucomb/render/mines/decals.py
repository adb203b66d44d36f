"""Decals: smooth pictures that lie on cells, one instanced quad each, and ripple with them."""

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from OpenGL import GL
from vispy import gloo

from gpucomb.compute.draw_types import INSTANCE, GlyphGrid, Ripples
from gpucomb.compute.tiling import ceil_div
from gpucomb.compute.types import Array
from gpucomb.render.gl import shaders
from gpucomb.render.gl.blending import blending
from gpucomb.render.gl.buffers import BufferWrite, buffer_for
from gpucomb.render.gl.canvas import Canvas
from gpucomb.render.mines.artwork import Atlas
from gpucomb.render.mines.view import MinesView
from gpucomb.render.styles import Theme

_PICTURES_A_ROW = 16
_LEAST_PICTURE_PIXELS = 8  # in the coarsest mipmap; with fewer, neighbours would bleed in
_LIFT = 1.5  # in blocks, which clears a raised block beside a rippling cell


class DecalBatch(NamedTuple):
    """The inputs of one launch of the sprite kernel."""

    pictures: Array  # the number of each cell's
    grid: GlyphGrid
    ripples: Ripples


class Decals:
    """One atlas, and the cells that show its pictures. The atlas is painted at its first use.

    An overlay is drawn over blocks and symbols, and its picture number 0 is empty.
    """

    def __init__(
        self,
        canvas: Canvas,
        view: MinesView,
        make_atlas: Callable[[Theme, str], Atlas],
        is_overlay: bool,
    ) -> None:
        self._canvas = canvas
        self.view = view
        self._make_atlas = make_atlas
        self._is_overlay = is_overlay
        self._backend = view.cells.backend
        self._instances = buffer_for(self._backend, INSTANCE, divisor=1)
        self._programs: dict[bool, Any] = {}
        self._is_shown = False

    def plan_writes(self, batches: Sequence[DecalBatch]) -> list[BufferWrite]:
        """Return a list with the one write of these batches. With no batches, draw nothing."""
        self._is_shown = bool(batches)

        def launch(instances: Array) -> None:
            start = 0
            for pictures, grid, ripples in batches:
                end = start + pictures.size
                self._backend.draw.sprites(pictures, grid, ripples, instances[start:end])
                start = end

        size = sum(batch.pictures.size for batch in batches)
        return [BufferWrite(self._instances, size, launch)] if batches else []

    def draw(self, on_screen: bool = False) -> None:
        """Blend what was last written into the HDR target or, tone mapped, into the picture."""
        if not self._is_shown:
            return
        if on_screen not in self._programs:
            self._programs[on_screen] = self._new_program(on_screen)
        program = self._programs[on_screen]
        for field in ("position", "colour"):
            program[field] = self._instances[field]
        program["world_to_clip"] = self.view.camera.matrix()
        with blending():
            program.draw("triangle_strip")

    def close(self) -> None:
        """Release the instance buffer."""
        self._instances.close()

    @cached_property
    def _atlas(self) -> Atlas:
        return self._make_atlas(self.view.theme, self.view.cells.shape.grid)

    @cached_property
    def _texture(self) -> Any:
        count, side, *_ = self._atlas.pictures.shape
        rows = ceil_div(count, _PICTURES_A_ROW)
        pictures = np.zeros((rows, _PICTURES_A_ROW, side, side, 4), np.uint8)
        pictures.reshape(-1, side, side, 4)[:count] = self._atlas.pictures
        texels = pictures.swapaxes(1, 2).reshape(rows * side, -1, 4)
        texture = gloo.Texture2D(texels, interpolation="linear")
        # VisPy has no mipmaps.
        GL.glBindTexture(GL.GL_TEXTURE_2D, self._canvas.gl_handle(texture))
        last_level = (side // _LEAST_PICTURE_PIXELS).bit_length() - 1
        GL.glTexParameteri(GL.GL_TEXTURE_2D, GL.GL_TEXTURE_MAX_LEVEL, last_level)
        GL.glTexParameteri(GL.GL_TEXTURE_2D, GL.GL_TEXTURE_MIN_FILTER, GL.GL_LINEAR_MIPMAP_NEAREST)
        GL.glGenerateMipmap(GL.GL_TEXTURE_2D)
        return texture

    def _new_program(self, on_screen: bool) -> Any:
        view = self.view
        macros = {"TONE_MAP": view.theme.tone_map, "ON_SCREEN": int(on_screen)}
        program = shaders.program("decals", "decals", view.quality, **macros)
        program["corner"] = np.array([(-1, -1), (1, -1), (-1, 1), (1, 1)], np.float32) / 2
        program["atlas"] = self._texture
        program["size"] = self._atlas.size
        program["pictures"] = _PICTURES_A_ROW, ceil_div(len(self._atlas.pictures), _PICTURES_A_ROW)
        program["first_drawn"] = float(self._is_overlay)
        program["lift"] = _LIFT * self._is_overlay
        program["tint"] = (0, 0, 0) if self._is_overlay else view.theme.ripple_tint
        return program
