"""What a frame is drawn on, and how it becomes a picture: MSAA, then bloom, then the tone map."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
from OpenGL import GL
from vispy import gloo

from gpucomb.errors import GraphicsError
from gpucomb.render.gl.bloom import Bloom
from gpucomb.render.gl.canvas import Canvas
from gpucomb.render.gl.target import Target, screen_pass
from gpucomb.render.quality import Quality
from gpucomb.render.themes import Theme


class PostProcessor:
    def __init__(self, canvas: Canvas, theme: Theme, quality: Quality) -> None:
        self._canvas, self._size = canvas, (0, 0)
        self._samples = min(quality.samples, int(GL.glGetIntegerv(GL.GL_MAX_SAMPLES)))
        self._target = Target("rgba16f" if quality.samples else "rgba8")
        self._bloom, self._glows = Bloom(theme.bloom, quality), theme.bloom.intensity > 0
        self._develop = screen_pass("tonemap", quality, TONE_MAP=theme.tone_map)
        self._develop["intensity"] = theme.bloom.intensity
        blank = np.array(theme.background) / (1 + max(theme.background))  # see shaders/hdr.glsl
        self._blank = (*(blank if quality.samples else np.sqrt(blank)).tolist(), 1.0)
        texel = np.array([[self._blank]], np.float32)
        self._blank_texture = gloo.Texture2D(texel, internalformat="rgba16f")
        self.bloom: Any = None
        self.exposures = 0
        # VisPy has no multisampled buffers, and only 16 bits of depth.
        self._multisampled = GL.glGenFramebuffers(1)
        self._colour, self._depth = GL.glGenRenderbuffers(2)

    @contextmanager
    def scene_pass(self) -> Iterator[None]:
        """Inside this block, draws go on the film, which starts blank."""
        size = self._size
        with self._target.framebuffer:
            resolved = self._canvas.gl_handle(self._target.framebuffer)
            if self._samples:
                GL.glBindFramebuffer(GL.GL_FRAMEBUFFER, self._multisampled)
            gloo.set_viewport(0, 0, *size)
            gloo.set_state(depth_test=True, blend=False, cull_face=False)
            gloo.clear(self._blank, depth=True)
            yield
            gloo.set_state(depth_test=False)
            if self._samples:
                self._canvas.flush()
                GL.glBindFramebuffer(GL.GL_DRAW_FRAMEBUFFER, resolved)
                GL.glBlitFramebuffer(
                    0, 0, *size, 0, 0, *size, GL.GL_COLOR_BUFFER_BIT, GL.GL_NEAREST
                )
        self.bloom = self._bloom.of(self._target) if self._glows else self._blank_texture
        self.exposures += 1

    def tonemap(self) -> None:
        """Draw the last exposure into the current framebuffer."""
        self._print(self._target.texture, upright=1)

    def tonemap_background(self) -> None:
        """Draw only its background and its bloom, and upside down."""
        self._print(self._blank_texture, upright=-1)

    def close(self) -> None:
        GL.glDeleteFramebuffers(1, [self._multisampled])
        GL.glDeleteRenderbuffers(2, [self._colour, self._depth])

    def resize(self, size: tuple[int, int]) -> None:
        if size == self._size:
            return
        width, height = size
        limits = GL.GL_MAX_TEXTURE_SIZE, GL.GL_MAX_RENDERBUFFER_SIZE
        if max(width, height) > (most := min(map(int, map(GL.glGetIntegerv, limits)))):
            raise GraphicsError(
                f"a picture of {width} x {height} is too large: this OpenGL draws {most} a side"
            )
        self._target.resize(width, height)
        self._bloom.resize(width, height)
        try:
            with self._target.framebuffer:
                self._canvas.flush()
                complete = self._attach_buffers(width, height)
        except (GL.GLError, RuntimeError):  # the second is VisPy's, for the same thing
            complete = False
        if not complete:
            raise GraphicsError(f"OpenGL has no room for a picture of {width} x {height}")
        self._size = width, height

    def _attach_buffers(self, width: int, height: int) -> bool:
        attachments = [(self._depth, GL.GL_DEPTH_COMPONENT24, GL.GL_DEPTH_ATTACHMENT)]
        if self._samples:
            GL.glBindFramebuffer(GL.GL_FRAMEBUFFER, self._multisampled)
            attachments.append((self._colour, GL.GL_RGBA16F, GL.GL_COLOR_ATTACHMENT0))
        for name, storage, role in attachments:
            GL.glBindRenderbuffer(GL.GL_RENDERBUFFER, name)
            GL.glRenderbufferStorageMultisample(
                GL.GL_RENDERBUFFER, self._samples, storage, width, height
            )
            GL.glFramebufferRenderbuffer(GL.GL_FRAMEBUFFER, role, GL.GL_RENDERBUFFER, name)
        return bool(GL.glCheckFramebufferStatus(GL.GL_FRAMEBUFFER) == GL.GL_FRAMEBUFFER_COMPLETE)

    def _print(self, film: Any, upright: int) -> None:
        self._develop["film"], self._develop["upright"] = film, upright
        self._develop["bloom"] = self.bloom
        gloo.set_viewport(0, 0, *self._size)
        self._develop.draw("triangles")
