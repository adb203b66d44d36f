"""From buttons and pixels to clicks on cells, and to pans. It knows no window."""

import math
from collections.abc import Callable
from enum import Enum
from typing import NamedTuple

from gpucomb.render.mines.picking import Hit
from gpucomb.render.mines.view import MinesView
from gpucomb.session.mines import ClickAction

Pixel = tuple[float, float]


class Button(Enum):
    LEFT = "left"
    MIDDLE = "middle"
    RIGHT = "right"


class Click(NamedTuple):
    move: ClickAction
    hit: Hit
    when: float  # of the press


class _DragMode(Enum):
    """What the buttons that are down are doing."""

    SPENT = "nothing more"
    AIMING = "a click, if they are let go"
    PANNING = "dragging the board"
    STEERING = "dragging on the minimap"


class Mouse:
    def __init__(self, view: MinesView, on_click: Callable[[Click], None]) -> None:
        self._view, self._on_click = view, on_click
        self.slack = 8.0  # the pixels that a click may slip before it is a drag
        self._down: set[Button] = set()
        self._grip, self._move = _DragMode.SPENT, ClickAction.OPEN
        self._anchor = self._at = 0.0, 0.0
        self._pressed = 0.0

    @property
    def aim(self) -> tuple[ClickAction, Hit] | None:
        """The click that letting go now would make."""
        hit = self._view.pick(*self._at) if self._grip is _DragMode.AIMING else None
        return (self._move, hit) if hit else None

    def press(self, button: Button, at: Pixel, when: float, marks: bool = False) -> None:
        """`marks` is whether a key is held that makes the left button mark."""
        self._down.add(button)
        self._at = at
        if self._grip in (_DragMode.PANNING, _DragMode.STEERING) and len(self._down) > 1:
            return
        self._anchor, self._pressed, self._grip = at, when, _DragMode.AIMING
        minimap = self._view.minimap
        if minimap and minimap.holds(*at):
            self._grip = _DragMode.STEERING
            self.move(at)
        elif button is Button.MIDDLE or self._down >= {Button.LEFT, Button.RIGHT}:
            self._move = ClickAction.CHORD
        elif button is Button.RIGHT or marks:
            self._grip = _DragMode.SPENT
            self._click(ClickAction.MARK, at)
        else:
            self._move = ClickAction.OPEN

    def move(self, to: Pixel) -> None:
        camera, self._at = self._view.camera, to
        slipped = math.dist(to, self._anchor) > self.slack
        if self._grip is _DragMode.AIMING and slipped and not camera.fits:
            self._grip = _DragMode.PANNING
        if self._grip is _DragMode.PANNING:
            camera.drag(self._anchor, to)
            self._anchor = to
        elif self._grip is _DragMode.STEERING:
            point = self._view.point_on_minimap(*to)
            camera.look_at(camera.focus if point is None else point)

    def release(self, button: Button, at: Pixel) -> None:
        self._down.discard(button)
        self.move(at)
        aimed, self._grip = self._grip is _DragMode.AIMING, _DragMode.SPENT
        if aimed:
            self._click(self._move, at)

    def forget_all_but(self, held: set[Button]) -> None:
        """A dialog or another window may have taken a release."""
        if not self._down <= held:
            self._down &= held
            self._grip = _DragMode.SPENT

    def _click(self, move: ClickAction, at: Pixel) -> None:
        if hit := self._view.pick(*at):
            self._on_click(Click(move, hit, self._pressed))
