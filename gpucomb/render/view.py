"""What the renderer needs of a view, and of the game behind one. It needs no OpenGL."""

from typing import Protocol

from gpucomb.compute.protocols import Backend
from gpucomb.compute.types import Array
from gpucomb.grid import Shape
from gpucomb.render.camera import Camera
from gpucomb.render.quality import Quality
from gpucomb.render.ripples import RippleSet
from gpucomb.render.themes import Theme


class CellSource(Protocol):
    """All that the renderer may ask of a board. Its arrays are on the backend's side."""

    backend: Backend
    shape: Shape
    revision: int  # changes whenever a cell may have

    def symbols(self, rows: range, columns: range, show_frontier: bool = False) -> Array:
        """Return what these cells show. See `Board.symbols`."""

    def bin_counts(self, rows: range, columns: range) -> Array:
        """Return what these bins of cells hold. See `Board.bin_counts`."""


class View(Protocol):
    """What is where in the picture of either game: all that drawing and input share."""

    theme: Theme
    quality: Quality
    camera: Camera
    ripples: RippleSet

    def cache_key(self, now: float) -> object:
        """Return a cache key for everything in a frame except the ripple animation."""

    def is_idle(self, now: float) -> bool:
        """Whether nothing is animating, so that the next frame would be the same."""
