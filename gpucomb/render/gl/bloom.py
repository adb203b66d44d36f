"""The glow around bright blocks: a pyramid of ever smaller pictures, blurred back together."""

from typing import Any

from gpucomb.render.gl.target import Target, screen_pass
from gpucomb.render.quality import Quality
from gpucomb.render.themes import BloomSettings

# A taller picture is bloomed as if it were this tall, so the glow keeps its width on the board.
_TALLEST = 720


class Bloom:
    def __init__(self, glow: BloomSettings, quality: Quality) -> None:
        self._glow, self._shrink_by = glow, quality.bloom_downsample
        self._gather, self._shrink, self._grow = (
            screen_pass("bloom", quality, **{step: 1}) for step in ("GATHER", "SHRINK", "GROW")
        )
        self._shrunk = [Target() for _ in range(quality.bloom_levels)]
        self._grown = [Target() for _ in range(quality.bloom_levels - 1)]

    def resize(self, width: int, height: int) -> None:
        first = self._shrink_by * max(1, height / _TALLEST)
        for pyramid in (self._shrunk, self._grown):
            for level, target in enumerate(pyramid):
                target.resize(width / first / 2**level, height / first / 2**level)

    def of(self, film: Target) -> Any:
        """The texture of the film's glow."""
        last = self._shrunk[0]
        threshold = self._glow.threshold
        last.fill(self._gather, source=film.texture, reach=last.texels(0.3), threshold=threshold)
        for target in self._shrunk[1:]:
            target.fill(self._shrink, source=last.texture, reach=last.texels(1))
            last = target
        self._grow["scatter"] = self._glow.scatter
        for target, sharper in zip(self._grown[::-1], self._shrunk[-2::-1], strict=True):
            reach = last.texels(0.6)
            target.fill(self._grow, source=last.texture, reach=reach, sharper=sharper.texture)
            last = target
        return last.texture
