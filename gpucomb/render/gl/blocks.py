"""The near level of detail, and all lettering: cubes, in one instanced draw."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from vispy import gloo

from gpucomb.compute.draw_types import INSTANCE, GlyphGrid, Ripples
from gpucomb.compute.protocols import Backend
from gpucomb.compute.types import Array
from gpucomb.glyphs import GLYPH_BLOCKS
from gpucomb.render.camera import Camera
from gpucomb.render.gl import shaders
from gpucomb.render.gl.buffers import buffer_for
from gpucomb.render.quality import Quality
from gpucomb.render.themes import TO_SUN, Theme

_FACES = (1, 2, 0)  # by their axes; the top is first, since it hides most of the others
_SQUARE = np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)], np.float32)
_TWO_TRIANGLES = np.array([0, 1, 2, 0, 2, 3], np.uint16)


class GlyphBatch(NamedTuple):
    """The arguments of one launch of the block kernel, but for where it writes."""

    glyphs: Array
    styles: Array
    sheet: GlyphGrid
    ripples: Ripples


class Blocks:
    def __init__(self, backend: Backend, theme: Theme, quality: Quality) -> None:
        self._backend = backend
        self.instances = buffer_for(backend, INSTANCE, divisor=1)
        self._program = program = shaders.program("blocks", "blocks", quality)
        program["corner"] = np.concatenate([np.insert(_SQUARE, axis, 1, 1) / 2 for axis in _FACES])
        program["normal"] = np.eye(3, dtype=np.float32)[np.repeat(_FACES, 4)]
        program["on_face"] = np.tile(_SQUARE, (3, 1))
        program["to_sun"], program["sun"], program["ambient"] = TO_SUN, theme.sun, theme.ambient
        program["bevel"] = theme.bevel
        self._triangles = gloo.IndexBuffer(np.concatenate([_TWO_TRIANGLES + n for n in (0, 4, 8)]))

    def write(self, runs: Sequence[GlyphBatch]) -> None:
        """Have the kernel write these glyphs' blocks, one run after another, into the buffer."""
        self.instances.resize(GLYPH_BLOCKS * sum(run.glyphs.size for run in runs))
        with self.instances.map() as instances:
            start = 0
            for run in runs:
                end = start + GLYPH_BLOCKS * run.glyphs.size
                self._backend.draw.blocks(*run, instances[start:end])
                start = end

    def draw(self, camera: Camera) -> None:
        program = self._program
        program["position"], program["colour"] = (
            self.instances["position"],
            self.instances["colour"],
        )
        program["world_to_clip"], program["eye"] = camera.matrix(), camera.eye
        program.draw("triangles", self._triangles)

    def close(self) -> None:
        self.instances.close()
