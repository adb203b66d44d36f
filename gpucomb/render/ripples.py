"""The ripples that are running. Kernels add them up; this only keeps their time."""

from typing import NamedTuple

import numpy as np

from gpucomb.compute.draw_types import MAX_RIPPLES, Ripples
from gpucomb.render.camera import Vector

LIFETIME = 1.0
_SPEED = 50.0


class _Ripple(NamedTuple):
    point: Vector
    began: float


class RippleSet:
    def __init__(self) -> None:
        self._ripples: list[_Ripple] = []
        self.disabled = False  # for reduced motion

    def add(self, point: Vector, now: float) -> None:
        """Start a ripple at a point of the board, if there is room for one more."""
        self._ripples = self._running(now)
        if len(self._ripples) < MAX_RIPPLES and not self.disabled:
            self._ripples.append(_Ripple(point, now))

    def is_idle(self, now: float) -> bool:
        return not self._running(now)

    def rings(self, now: float, origin: tuple[float, float], unit: float) -> Ripples:
        """The ripples for a sheet that starts at this point of the board."""
        running = self._running(now)
        rings = np.zeros((MAX_RIPPLES, 4), np.float32)
        for ring, (point, began) in zip(rings, running, strict=False):
            age = now - began
            ring[:] = *(point - origin), _SPEED * age, 1 - (age / LIFETIME) ** 2
        return Ripples(len(running), unit, rings)

    def _running(self, now: float) -> list[_Ripple]:
        return [ripple for ripple in self._ripples if now - ripple.began < LIFETIME]
