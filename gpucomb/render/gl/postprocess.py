"""The HDR target that a scene is drawn into, and its post-processing.

The order is: draw with MSAA, resolve the samples, compute the bloom, and tone map to the screen.
"""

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
from gpucomb.render.styles import Theme


class PostProcessor:
    """Turns what is drawn inside `scene_pass` into a finished picture. Resize it before use.

    Attributes:
        bloom_texture: The bloom of the last scene pass.
        scene_passes: How many scene passes have been drawn.
    """

    def __init__(self, canvas: Canvas, theme: Theme, quality: Quality) -> None:
        self._canvas = canvas
        self._size = (0, 0)
        self._samples = min(quality.samples, int(GL.glGetIntegerv(GL.GL_MAX_SAMPLES)))
        self._hdr = Target("rgba8" if quality.is_eight_bit else "rgba16f")
        self._bloom = Bloom(theme.bloom, quality)
        self._has_bloom = theme.bloom.intensity > 0
        self._tonemap = screen_pass("tonemap", quality, TONE_MAP=theme.tone_map)
        self._tonemap["intensity"] = theme.bloom.intensity
        self._clear_colour = _encoded_background(theme, quality)
        texel = np.array([[self._clear_colour]], np.float32)
        self._background_texture = gloo.Texture2D(texel, internalformat="rgba16f")
        self.bloom_texture: Any = None
        self.scene_passes = 0
        # Raw OpenGL objects, since VisPy has no multisampled buffers, and only 16 bits of depth.
        self._msaa_framebuffer = GL.glGenFramebuffers(1)
        self._colour_buffer, self._depth_buffer = GL.glGenRenderbuffers(2)

    @contextmanager
    def scene_pass(self) -> Iterator[None]:
        """Send the draws inside a `with` to the cleared HDR target, and then compute the bloom."""
        size = self._size
        with self._hdr.framebuffer:
            resolved = self._canvas.gl_handle(self._hdr.framebuffer)
            if self._samples:
                GL.glBindFramebuffer(GL.GL_FRAMEBUFFER, self._msaa_framebuffer)
            gloo.set_viewport(0, 0, *size)
            gloo.set_state(depth_test=True, blend=False, cull_face=False)
            gloo.clear(self._clear_colour, depth=True)
            yield
            gloo.set_state(depth_test=False)
            if self._samples:
                self._canvas.flush()
                GL.glBindFramebuffer(GL.GL_DRAW_FRAMEBUFFER, resolved)
                whole = 0, 0, *size
                GL.glBlitFramebuffer(*whole, *whole, GL.GL_COLOR_BUFFER_BIT, GL.GL_NEAREST)
        if self._has_bloom:
            self.bloom_texture = self._bloom.render(self._hdr)
        else:
            self.bloom_texture = self._background_texture  # any will do, at an intensity of 0
        self.scene_passes += 1

    def tonemap(self) -> None:
        """Draw the last scene pass, with its bloom, into the current framebuffer."""
        self._draw_tonemapped(self._hdr.texture, y_sign=1)

    def tonemap_background(self) -> None:
        """Draw only the background and the last bloom, upside down. See point_sprites.py."""
        self._draw_tonemapped(self._background_texture, y_sign=-1)

    def resize(self, size: tuple[int, int]) -> None:
        """Allocate the targets for a picture of this size, or raise GraphicsError."""
        if size == self._size:
            return
        width, height = size
        max_side = min(
            int(GL.glGetIntegerv(GL.GL_MAX_TEXTURE_SIZE)),
            int(GL.glGetIntegerv(GL.GL_MAX_RENDERBUFFER_SIZE)),
        )
        if max(width, height) > max_side:
            raise GraphicsError(
                f"a picture of {width} x {height} is too large: this OpenGL draws {max_side} a side"
            )
        self._hdr.resize(width, height)
        self._bloom.resize(width, height)
        try:
            with self._hdr.framebuffer:
                self._canvas.flush()
                is_complete = self._attach_buffers(width, height)
        except (GL.GLError, RuntimeError):  # VisPy reports an OpenGL error as a RuntimeError
            is_complete = False
        if not is_complete:
            raise GraphicsError(f"OpenGL has no room for a picture of {width} x {height}")
        self._size = width, height

    def close(self) -> None:
        """Delete the OpenGL objects that VisPy does not manage."""
        GL.glDeleteFramebuffers(1, [self._msaa_framebuffer])
        GL.glDeleteRenderbuffers(2, [self._colour_buffer, self._depth_buffer])

    def _attach_buffers(self, width: int, height: int) -> bool:
        """Allocate and attach the renderbuffers. Tell whether the framebuffer is then complete.

        With MSAA, colour and depth go to the multisampled framebuffer. Without it, depth goes to
        the HDR target's own, which must be bound.
        """
        attachments = [(self._depth_buffer, GL.GL_DEPTH_COMPONENT24, GL.GL_DEPTH_ATTACHMENT)]
        if self._samples:
            GL.glBindFramebuffer(GL.GL_FRAMEBUFFER, self._msaa_framebuffer)
            attachments.append((self._colour_buffer, GL.GL_RGBA16F, GL.GL_COLOR_ATTACHMENT0))
        for buffer, internal_format, attachment in attachments:
            GL.glBindRenderbuffer(GL.GL_RENDERBUFFER, buffer)
            GL.glRenderbufferStorageMultisample(
                GL.GL_RENDERBUFFER, self._samples, internal_format, width, height
            )
            GL.glFramebufferRenderbuffer(GL.GL_FRAMEBUFFER, attachment, GL.GL_RENDERBUFFER, buffer)
        return bool(GL.glCheckFramebufferStatus(GL.GL_FRAMEBUFFER) == GL.GL_FRAMEBUFFER_COMPLETE)

    def _draw_tonemapped(self, texture: Any, y_sign: int) -> None:
        self._tonemap["scene"] = texture
        self._tonemap["y_sign"] = y_sign
        self._tonemap["bloom"] = self.bloom_texture
        gloo.set_viewport(0, 0, *self._size)
        self._tonemap.draw("triangles")


def _encoded_background(theme: Theme, quality: Quality) -> tuple[float, ...]:
    """The background as RGBA in the HDR target. This mirrors encode_hdr in shaders/hdr.glsl."""
    encoded = np.array(theme.background) / (1 + max(theme.background))
    if quality.is_eight_bit:
        encoded = np.sqrt(encoded)
    return *encoded.tolist(), 1.0
