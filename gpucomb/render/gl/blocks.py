"""The near level of detail, and all lettering: cubes, in one instanced draw."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from vispy import gloo

from gpucomb.compute.draw_types import INSTANCE, GlyphGrid, Ripples
from gpucomb.compute.glyphs import GLYPH_BLOCKS
from gpucomb.compute.protocols import Backend
from gpucomb.compute.types import Array
from gpucomb.render.camera import Camera
from gpucomb.render.gl import shaders
from gpucomb.render.gl.buffers import BufferWrite, buffer_for
from gpucomb.render.quality import Quality
from gpucomb.render.styles import TO_SUN, Theme

# The mesh's three faces, by the axis of each one's normal. The top is first, since it hides most
# of the others. See shaders/blocks.vert.glsl.
_FACE_AXES = (1, 2, 0)
_SQUARE = np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)], np.float32)
_TWO_TRIANGLES = np.array([0, 1, 2, 0, 2, 3], np.uint16)


class GlyphBatch(NamedTuple):
    """The inputs of one launch of the block kernel."""

    glyphs: Array
    styles: Array
    grid: GlyphGrid
    ripples: Ripples


class Blocks:
    """The instance buffer that the block kernel writes, and the program that draws it."""

    def __init__(self, backend: Backend, theme: Theme, quality: Quality) -> None:
        self._backend = backend
        self.instances = buffer_for(backend, INSTANCE, divisor=1)

        faces = [np.insert(_SQUARE, axis, values=1, axis=1) / 2 for axis in _FACE_AXES]
        program = shaders.program("blocks", "blocks", quality)
        program["corner"] = np.concatenate(faces)
        program["normal"] = np.eye(3, dtype=np.float32)[np.repeat(_FACE_AXES, 4)]
        program["on_face"] = np.tile(_SQUARE, (3, 1))
        program["to_sun"] = TO_SUN
        program["sun"] = theme.sun
        program["ambient"] = theme.ambient
        program["bevel"] = theme.bevel
        self._program = program

        indices = [_TWO_TRIANGLES + first_vertex for first_vertex in (0, 4, 8)]
        self._triangles = gloo.IndexBuffer(np.concatenate(indices))

    def plan_write(self, batches: Sequence[GlyphBatch]) -> BufferWrite:
        """Return the write of these glyphs' blocks, one batch after another."""

        def launch(instances: Array) -> None:
            start = 0
            for glyphs, styles, grid, ripples in batches:
                end = start + GLYPH_BLOCKS * glyphs.size
                self._backend.draw.blocks(glyphs, styles, grid, ripples, instances[start:end])
                start = end

        size = GLYPH_BLOCKS * sum(batch.glyphs.size for batch in batches)
        return BufferWrite(self.instances, size, launch)

    def draw(self, camera: Camera) -> None:
        """Draw the blocks that were last written into the current framebuffer."""
        program = self._program
        program["position"] = self.instances["position"]
        program["colour"] = self.instances["colour"]
        program["world_to_clip"] = camera.matrix()
        program["eye"] = camera.eye
        program.draw("triangles", self._triangles)

    def close(self) -> None:
        """Release the instance buffer."""
        self.instances.close()
