"""The ripples that are running. The kernels add up their waves; this only keeps their time."""

from typing import NamedTuple

import numpy as np

from gpucomb.compute.draw_types import MAX_RIPPLES, Ripples
from gpucomb.render.camera import Vector

LIFETIME = 1.0  # seconds
_SPEED = 50.0  # how far a ripple's radius grows in a second, in the `unit` of RippleSet.rings


class _Ripple(NamedTuple):
    """Where on the board a ripple began, and when."""

    x: float  # in board space
    z: float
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
            self._ripples.append(_Ripple(float(point[0]), float(point[1]), now))

    def is_idle(self, now: float) -> bool:
        """Whether every ripple has ended."""
        return all(now - ripple.start_time >= LIFETIME for ripple in self._ripples)

    def rings(self, now: float, origin: tuple[float, float], unit: float) -> Ripples:
        """Return the running ripples as the kernels take them.

        Args:
            now: The time in seconds.
            origin: The point of the board at which the glyph grid starts.
            unit: How many blocks make one unit of a ripple's radius and width.
        """
        left, top = origin
        values: list[float] = []
        for x, z, start_time in self._running(now):
            age = now - start_time
            strength = 1 - (age / LIFETIME) ** 2
            values += x - left, z - top, _SPEED * age, strength
        rings = np.zeros(4 * MAX_RIPPLES, np.float32)
        rings[: len(values)] = values
        return Ripples(len(values) // 4, unit, rings.reshape(MAX_RIPPLES, 4))

    def _running(self, now: float) -> list[_Ripple]:
        return [ripple for ripple in self._ripples if now - ripple.start_time < LIFETIME]
