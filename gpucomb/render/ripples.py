"""The ripples that are running. The kernels add up their waves; this only keeps their time."""

from typing import NamedTuple

import numpy as np

from gpucomb.compute.draw_types import MAX_RIPPLES, Ripples
from gpucomb.render.camera import Vector

LIFETIME = 1.0  # seconds
_SPEED = 50.0  # how far a ripple's radius grows in a second, in the `unit` of RippleSet.rings


class _Ripple(NamedTuple):
    """Where on the board a ripple began, and when."""

    centre: Vector  # in board space
    start_time: float


class RippleSet:
    """Up to MAX_RIPPLES ripples, each of which spreads from a point and fades out."""

    def __init__(self) -> None:
        self._ripples: list[_Ripple] = []
        self.disabled = False  # for players who want reduced motion

    def add(self, point: Vector, now: float) -> None:
        """Start a ripple at a point of the board, if there is room for one more."""
        self._ripples = self._running(now)
        if len(self._ripples) < MAX_RIPPLES and not self.disabled:
            self._ripples.append(_Ripple(point, now))

    def is_idle(self, now: float) -> bool:
        """Whether every ripple has ended."""
        return not self._running(now)

    def rings(self, now: float, origin: tuple[float, float], unit: float) -> Ripples:
        """Return the running ripples as the kernels take them.

        Args:
            now: The time in seconds.
            origin: The point of the board at which the glyph grid starts.
            unit: How many blocks make one unit of a ripple's radius and width.
        """
        running = self._running(now)
        rings = np.zeros((MAX_RIPPLES, 4), np.float32)
        for index, ripple in enumerate(running):
            x, z = ripple.centre - origin
            age = now - ripple.start_time
            radius = _SPEED * age
            strength = 1 - (age / LIFETIME) ** 2
            rings[index] = x, z, radius, strength
        return Ripples(len(running), unit, rings)

    def _running(self, now: float) -> list[_Ripple]:
        return [ripple for ripple in self._ripples if now - ripple.start_time < LIFETIME]
