"""From mouse buttons and pixels to clicks on cells, and to pans of the camera."""

import math
from collections.abc import Callable
from enum import Enum, auto
from typing import NamedTuple

from gpucomb.render.mines.picking import Hit
from gpucomb.render.mines.view import MinesView
from gpucomb.session.mines import ClickAction

Pixel = tuple[float, float]

# How many pixels a click may slip before it becomes a drag, at a pixel ratio of 1.
DRAG_THRESHOLD = 8.0


class Button(Enum):
    """A mouse button."""

    LEFT = "left"
    MIDDLE = "middle"
    RIGHT = "right"


class Click(NamedTuple):
    """A finished click: what it asks for, where it landed, and when its button went down."""

    action: ClickAction
    hit: Hit
    when: float


class _DragMode(Enum):
    """What the buttons that are down are doing."""

    NONE = auto()
    CLICK = auto()  # they will make a click when they are let go
    PAN = auto()
    MINIMAP = auto()


class Mouse:
    """Follows the buttons over a view. It moves the camera itself, and reports each click."""

    def __init__(self, view: MinesView, on_click: Callable[[Click], None]) -> None:
        self.drag_threshold = DRAG_THRESHOLD
        self._view = view
        self._on_click = on_click
        self._down: set[Button] = set()
        self._mode = _DragMode.NONE
        self._action = ClickAction.OPEN
        self._position: Pixel = 0.0, 0.0
        self._anchor: Pixel = 0.0, 0.0  # where the press was or, in a pan, the last movement
        self._pressed_at = 0.0

    @property
    def pending_click(self) -> Click | None:
        """The click that letting go now would make."""
        if self._mode is not _DragMode.CLICK:
            return None
        return self._click_at(self._action, self._position)

    def press(self, button: Button, at: Pixel, when: float, marks: bool = False) -> None:
        """Note a button going down. `marks` is whether a key is held that makes it mark."""
        self._down.add(button)
        self._position = at
        if self._mode in (_DragMode.PAN, _DragMode.MINIMAP) and len(self._down) > 1:
            return
        self._anchor = at
        self._pressed_at = when
        self._mode = _DragMode.CLICK
        minimap = self._view.minimap
        if minimap and minimap.contains(*at):
            self._mode = _DragMode.MINIMAP
            self.move(at)
        elif button is Button.MIDDLE or self._down >= {Button.LEFT, Button.RIGHT}:
            self._action = ClickAction.CHORD
        elif button is Button.RIGHT or marks:  # a mark acts on the press
            self._mode = _DragMode.NONE
            self._report(self._click_at(ClickAction.MARK, at))
        else:
            self._action = ClickAction.OPEN

    def move(self, to: Pixel) -> None:
        """Note a movement of the pointer."""
        self._position = to
        camera = self._view.camera
        has_slipped = math.dist(to, self._anchor) > self.drag_threshold
        if self._mode is _DragMode.CLICK and has_slipped and not camera.fits:
            self._mode = _DragMode.PAN
        if self._mode is _DragMode.PAN:
            camera.drag(self._anchor, to)
            self._anchor = to
        elif self._mode is _DragMode.MINIMAP:
            point = self._view.point_on_minimap(*to)
            camera.look_at(camera.focus if point is None else point)

    def release(self, button: Button, at: Pixel) -> None:
        """Note a button coming up."""
        self._down.discard(button)
        self.move(at)
        click = self.pending_click
        self._mode = _DragMode.NONE
        self._report(click)

    def forget_all_but(self, held: set[Button]) -> None:
        """Drop the buttons that are no longer down: a dialog may have taken their release."""
        if not self._down <= held:
            self._down &= held
            self._mode = _DragMode.NONE

    def _click_at(self, action: ClickAction, at: Pixel) -> Click | None:
        hit = self._view.pick(*at)
        return Click(action, hit, self._pressed_at) if hit else None

    def _report(self, click: Click | None) -> None:
        if click:
            self._on_click(click)
