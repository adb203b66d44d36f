"""Bloom, the glow around bright blocks.

A prefilter keeps what is bright in the scene. That is downsampled into a pyramid of ever smaller
textures, which are then upsampled and blended back together. See shaders/bloom.frag.glsl.
"""

from typing import Any

from gpucomb.render.gl.target import Target, screen_pass
from gpucomb.render.quality import Quality
from gpucomb.render.styles import BloomSettings

# A taller picture is bloomed as if it were this tall, so the glow keeps its width on the board.
_MAX_HEIGHT = 720
# How far from the centre each pass samples, in texels of the level that it starts from.
_PREFILTER_RADIUS = 0.3
_DOWNSAMPLE_RADIUS = 1
_UPSAMPLE_RADIUS = 0.6


class Bloom:
    """The three bloom passes, and the pyramid of textures that they draw into."""

    def __init__(self, settings: BloomSettings, quality: Quality) -> None:
        self._settings = settings
        self._first_divisor = quality.bloom_downsample
        self._prefilter = screen_pass("bloom", quality, PREFILTER=1)
        self._downsample = screen_pass("bloom", quality, DOWNSAMPLE=1)
        self._upsample = screen_pass("bloom", quality, UPSAMPLE=1)
        # Both lists run from the largest level to the smallest.
        self._downsampled = [Target() for _ in range(quality.bloom_levels)]
        self._upsampled = [Target() for _ in range(quality.bloom_levels - 1)]

    def resize(self, width: int, height: int) -> None:
        """Size the pyramid for a picture of this many pixels."""
        divisor = self._first_divisor * max(1, height / _MAX_HEIGHT)
        for pyramid in (self._downsampled, self._upsampled):
            for level, target in enumerate(pyramid):
                target.resize(width / divisor / 2**level, height / divisor / 2**level)

    def render(self, scene: Target) -> Any:
        """Compute the bloom of a drawn scene, and return its texture."""
        last = self._downsampled[0]
        last.fill(
            self._prefilter,
            source=scene.texture,
            radius=last.texels(_PREFILTER_RADIUS),
            threshold=self._settings.threshold,
        )
        for target in self._downsampled[1:]:
            radius = last.texels(_DOWNSAMPLE_RADIUS)
            target.fill(self._downsample, source=last.texture, radius=radius)
            last = target

        self._upsample["scatter"] = self._settings.scatter
        for level in reversed(range(len(self._upsampled))):
            target = self._upsampled[level]
            target.fill(
                self._upsample,
                source=last.texture,
                radius=last.texels(_UPSAMPLE_RADIUS),
                sharper=self._downsampled[level].texture,
            )
            last = target
        return last.texture
