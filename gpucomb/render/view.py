"""What the renderer needs of a view. It needs no OpenGL."""

from typing import Protocol, Self

from gpucomb.render.camera import Camera
from gpucomb.render.quality import Quality
from gpucomb.render.ripples import RippleSet
from gpucomb.render.styles import Theme


class View(Protocol):
    """What is where in the picture of either game. Input changes a view, and a Scene draws it."""

    theme: Theme
    quality: Quality
    camera: Camera
    ripples: RippleSet

    def take_place_of(self, old: Self) -> None:
        """Keep the camera and the cursor of another view of the same game."""

    def cache_key(self, now: float) -> object:
        """Return a cache key for everything in a frame except the ripple animation."""

    def is_idle(self, now: float) -> bool:
        """Return whether nothing is animating, so that the next frame would be the same."""
