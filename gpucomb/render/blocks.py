"""The near level of detail, and all lettering: cubes, in one instanced draw."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from vispy import gloo

from gpucomb.compute.backend import Backend
from gpucomb.compute.records import INSTANCE, Array, Ripples, Sheet
from gpucomb.glyphs import GLYPH_BLOCKS
from gpucomb.render import shaders
from gpucomb.render.buffers import buffer_for
from gpucomb.render.camera import Camera
from gpucomb.render.quality import Quality
from gpucomb.render.themes import TO_SUN, Theme

_CUBE = (1, 2, 0)  # the top first, since it hides most of the other two faces
_SQUARE = np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)], np.float32)
_TWO_TRIANGLES = np.array([0, 1, 2, 0, 2, 3], np.uint16)


class Run(NamedTuple):
    """The arguments of one launch of the block kernel, but for where it writes."""

    glyphs: Array
    styles: Array
    sheet: Sheet
    ripples: Ripples


class Blocks:
    def __init__(self, backend: Backend, theme: Theme, quality: Quality) -> None:
        self._backend = backend
        self._instances = buffer_for(backend, INSTANCE, divisor=1)
        self._cubes = _Mesh(_CUBE, theme, quality)
        self._tops = _Mesh(_CUBE[:1], theme, quality, SKETCH=1, TONE_MAP=theme.tone_map)
        self._tops.program["intensity"] = theme.glow.intensity

    def write(self, runs: Sequence[Run]) -> None:
        """Have the kernel write these glyphs' blocks, one run after another, into the buffer."""
        self._instances.resize(GLYPH_BLOCKS * sum(run.glyphs.size for run in runs))
        with self._instances.map() as instances:
            start = 0
            for run in runs:
                end = start + GLYPH_BLOCKS * run.glyphs.size
                self._backend.blocks(*run, instances[start:end])
                start = end

    def draw(self, camera: Camera) -> None:
        self._cubes.draw(self._instances, camera)

    def sketch(self, camera: Camera, bloom: Any) -> None:
        """Draw only the tops, and in the screen's colours. See sketch.py."""
        self._tops.program["bloom"] = bloom
        self._tops.draw(self._instances, camera)

    def close(self) -> None:
        self._instances.close()


class _Mesh:
    """The faces of a cube that look along these axes, and the program that draws them."""

    def __init__(
        self, axes: Sequence[int], theme: Theme, quality: Quality, **macros: object
    ) -> None:
        self.program = program = shaders.program("blocks", "blocks", quality, **macros)
        program["corner"] = np.concatenate([np.insert(_SQUARE, axis, 1, 1) / 2 for axis in axes])
        program["normal"] = np.eye(3, dtype=np.float32)[np.repeat(axes, 4)]
        program["on_face"] = np.tile(_SQUARE, (len(axes), 1))
        program["to_sun"], program["sun"], program["ambient"] = TO_SUN, theme.sun, theme.ambient
        program["bevel"] = theme.bevel
        triangles = [_TWO_TRIANGLES + 4 * face for face in range(len(axes))]
        self._triangles = gloo.IndexBuffer(np.concatenate(triangles))

    def draw(self, instances: Any, camera: Camera) -> None:
        self.program["place"], self.program["paint"] = instances["place"], instances["paint"]
        self.program["stage_to_clip"], self.program["eye"] = camera.matrix(), camera.eye
        self.program.draw("triangles", self._triangles)
