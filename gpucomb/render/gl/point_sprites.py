"""A fast path for ripples on a software renderer. `Blocks` and `PostProcessor` are the reference.

On a software renderer, one pass over the whole picture takes half of a frame's time. But while only
ripples move, the bloom hardly changes. So the bloom of the last full frame is kept, and the empty
background is tone mapped with it, once. A frame is then a copy of that background, and one square
point sprite for each block's top. Bloom and tone mapping are applied once for each point, rather
than for every pixel.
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
from gpucomb.render.styles import Theme


class PointSpriteRenderer:
    """Draws blocks as points, over the background and the bloom of the last full frame."""

    def __init__(
        self, canvas: Canvas, postprocessor: PostProcessor, theme: Theme, quality: Quality
    ) -> None:
        self._canvas = canvas
        self._postprocessor = postprocessor
        self._program = shaders.program(
            "point_sprites", "point_sprites", quality, TONE_MAP=theme.tone_map
        )
        self._program["top_light"] = theme.top_light
        self._program["bevel"] = theme.bevel
        self._program["intensity"] = theme.bloom.intensity
        self._background = Target("rgba8")
        self._background_pass = -1  # the scene pass whose bloom the background holds

    def draw(self, blocks: Blocks, camera: Camera) -> None:
        """Draw a frame into the current framebuffer, which must have a depth buffer."""
        if self._background_pass != self._postprocessor.scene_passes:
            self._render_background(*camera.size)
        self._copy_background(*camera.size)
        gloo.set_state(depth_test=True)
        gloo.clear(color=False, depth=True)
        for field in ("position", "colour"):
            attribute = blocks.instances[field]
            attribute.divisor = None  # here a block is one vertex, and not an instance
            self._program[field] = attribute
        self._program["world_to_clip"] = camera.matrix()
        self._program["screen"] = camera.size
        self._program["bloom"] = self._postprocessor.bloom_texture
        self._program.draw("points")
        gloo.set_state(depth_test=False)

    def _render_background(self, width: int, height: int) -> None:
        """Tone map the background into a texture.

        It is stored as a window is, in BGRA and top row first, so that Mesa copies it with memcpy.
        """
        if self._background.size != (width, height):
            self._background.resize(width, height)
            GL.glBindTexture(GL.GL_TEXTURE_2D, self._canvas.gl_handle(self._background.texture))
            layout = GL.GL_RGBA, width, height, 0, GL.GL_BGRA, GL.GL_UNSIGNED_BYTE
            GL.glTexImage2D(GL.GL_TEXTURE_2D, 0, *layout, None)
        with self._background.framebuffer:
            self._postprocessor.tonemap_background()
        self._background_pass = self._postprocessor.scene_passes

    def _copy_background(self, width: int, height: int) -> None:
        """Blit the background into the current framebuffer, and flip it upright."""
        background = self._canvas.gl_handle(self._background.framebuffer)
        GL.glBindFramebuffer(GL.GL_READ_FRAMEBUFFER, background)
        GL.glBlitFramebuffer(
            0, 0, width, height, 0, height, width, 0, GL.GL_COLOR_BUFFER_BIT, GL.GL_NEAREST
        )
        # Read from the framebuffer that is being drawn into again.
        GL.glBindFramebuffer(GL.GL_FRAMEBUFFER, int(GL.glGetIntegerv(GL.GL_FRAMEBUFFER_BINDING)))
