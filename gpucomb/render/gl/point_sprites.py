"""Ripples on a software renderer, where one pass over the picture takes half a frame's time.

While only ripples move, the glow hardly changes. So the last exposure's bloom is kept, and its
empty background is developed once. A frame is then a copy of that, and one square point for each
block's top, which adds the bloom and the tone map once rather than in every pixel.
"""

from OpenGL import GL
from vispy import gloo

from gpucomb.render.camera import Camera
from gpucomb.render.gl import shaders
from gpucomb.render.gl.blocks import Blocks
from gpucomb.render.gl.canvas import Canvas
from gpucomb.render.gl.postprocess import PostProcessor
from gpucomb.render.gl.target import Target
from gpucomb.render.quality import Quality
from gpucomb.render.themes import Theme


class PointSpriteRenderer:
    def __init__(self, canvas: Canvas, film: PostProcessor, theme: Theme, quality: Quality) -> None:
        self._canvas, self._postprocessor = canvas, film
        self._program = shaders.program(
            "point_sprites", "point_sprites", quality, TONE_MAP=theme.tone_map
        )
        self._program["top_light"], self._program["bevel"] = theme.top_light, theme.bevel
        self._program["intensity"] = theme.bloom.intensity
        self._backdrop = Target("rgba8")
        self._exposure = -1

    def draw(self, blocks: Blocks, camera: Camera) -> None:
        """Draw into the current framebuffer, which must have depth."""
        width, height = camera.size
        if self._exposure != self._postprocessor.exposures:
            self._tonemap_background(width, height)
        backdrop = self._canvas.gl_handle(self._backdrop.framebuffer)
        GL.glBindFramebuffer(GL.GL_READ_FRAMEBUFFER, backdrop)
        GL.glBlitFramebuffer(
            0, 0, width, height, 0, height, width, 0, GL.GL_COLOR_BUFFER_BIT, GL.GL_NEAREST
        )
        GL.glBindFramebuffer(GL.GL_FRAMEBUFFER, int(GL.glGetIntegerv(GL.GL_FRAMEBUFFER_BINDING)))
        gloo.set_state(depth_test=True)
        gloo.clear(color=False, depth=True)
        for field in ("position", "colour"):
            points = blocks.instances[field]
            points.divisor = None
            self._program[field] = points
        self._program["world_to_clip"], self._program["screen"] = camera.matrix(), camera.size
        self._program["bloom"] = self._postprocessor.bloom
        self._program.draw("points")
        gloo.set_state(depth_test=False)

    def _tonemap_background(self, width: int, height: int) -> None:
        """Store it as a window is, in BGRA and top row first. Mesa then copies it with memcpy."""
        if self._backdrop.size != (width, height):
            self._backdrop.resize(width, height)
            GL.glBindTexture(GL.GL_TEXTURE_2D, self._canvas.gl_handle(self._backdrop.texture))
            layout = GL.GL_RGBA, width, height, 0, GL.GL_BGRA, GL.GL_UNSIGNED_BYTE
            GL.glTexImage2D(GL.GL_TEXTURE_2D, 0, *layout, None)
        with self._backdrop.framebuffer:
            self._postprocessor.tonemap_background()
        self._exposure = self._postprocessor.exposures
