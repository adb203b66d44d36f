"""Textures to draw into, and passes that cover one."""

from typing import Any

import numpy as np
from vispy import gloo

from gpucomb.render.gl import shaders
from gpucomb.render.quality import Quality


def screen_pass(fragment: str, quality: Quality, **macros: object) -> Any:
    program = shaders.program("screen", fragment, quality, **macros)
    program["corner"] = np.array([(-1, -1), (3, -1), (-1, 3)], np.float32)
    program["upright"] = 1
    return program


class Target:
    def __init__(self, storage: str = "rgba16f", depth: bool = False) -> None:
        self.size, self._storage = (1, 1), storage
        self.texture = gloo.Texture2D(
            shape=(1, 1, 4), internalformat=storage, interpolation="linear"
        )
        self.framebuffer = gloo.FrameBuffer(
            self.texture, gloo.RenderBuffer((1, 1)) if depth else None
        )

    def resize(self, width: float, height: float) -> None:
        size = max(1, round(width)), max(1, round(height))
        if size == self.size:
            return
        self.size = size
        self.texture.resize((*self.size[::-1], 4), internalformat=self._storage)
        if depth := self.framebuffer.depth_buffer:
            depth.resize(self.size[::-1])

    def fill(self, program: Any, **inputs: object) -> None:
        for name, value in inputs.items():
            program[name] = value
        with self.framebuffer:
            gloo.set_viewport(0, 0, *self.size)
            program.draw("triangles")

    def texels(self, count: float) -> tuple[float, float]:
        return count / self.size[0], count / self.size[1]
