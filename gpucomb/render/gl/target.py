"""Render targets, and the full-screen passes that fill them."""

from typing import Any

import numpy as np
from vispy import gloo

from gpucomb.render.gl import shaders
from gpucomb.render.quality import Quality


def screen_pass(fragment: str, quality: Quality, **macros: object) -> Any:
    """Create a program that runs a fragment shader once for every pixel of its target."""
    program = shaders.program("screen", fragment, quality, **macros)
    program["corner"] = np.array([(-1, -1), (3, -1), (-1, 3)], np.float32)
    program["y_sign"] = 1
    return program


class Target:
    """A texture, and a framebuffer that draws into it. It starts with a single texel."""

    def __init__(self, internal_format: str = "rgba16f", *, depth: bool = False) -> None:
        self.size = (1, 1)
        self._internal_format = internal_format
        self.texture = gloo.Texture2D(
            shape=(1, 1, 4), internalformat=internal_format, interpolation="linear"
        )
        depth_buffer = gloo.RenderBuffer((1, 1)) if depth else None
        self.framebuffer = gloo.FrameBuffer(self.texture, depth_buffer)

    def resize(self, width: float, height: float) -> None:
        """Change the size, rounded to whole texels. If it does change, the contents are lost."""
        width = max(1, round(width))
        height = max(1, round(height))
        if (width, height) == self.size:
            return
        self.size = width, height
        self.texture.resize((height, width, 4), internalformat=self._internal_format)
        if self.framebuffer.depth_buffer:
            self.framebuffer.depth_buffer.resize((height, width))

    def fill(self, program: Any, **uniforms: object) -> None:
        """Run a `screen_pass` program over the whole target, with these uniforms."""
        for name, value in uniforms.items():
            program[name] = value
        with self.framebuffer:
            gloo.set_viewport(0, 0, *self.size)
            program.draw("triangles")

    def texels(self, count: float) -> tuple[float, float]:
        """Convert a distance in texels to texture coordinates, along each axis."""
        return count / self.size[0], count / self.size[1]
