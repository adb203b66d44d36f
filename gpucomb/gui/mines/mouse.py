"""From mouse buttons and pixels to clicks on cells, to hovering, and to moves of the camera."""

import math
from collections.abc import Callable
from enum import Enum, auto
from typing import NamedTuple

from gpucomb.compute.glyphs import PRESSED
from gpucomb.grid import Cell
from gpucomb.mines.game import Game
from gpucomb.mines.params import Status
from gpucomb.mines.position import Position
from gpucomb.mines.visible import visible_of
from gpucomb.render.camera import Pixel
from gpucomb.render.mines.picking import Hit
from gpucomb.render.mines.view import MinesView, Overlay
from gpucomb.render.mines.viewpoint import show_close_up
from gpucomb.session.mines import ClickAction
from gpucomb.symbols import Symbol
from gpucomb.system import progress

# How many pixels a click may slip before it becomes a drag, at a pixel ratio of 1.
DRAG_THRESHOLD = 16.0
# Inside the cell that was pressed, it may slip this many times as far. There must be a limit, since
# one cell can fill the window.
_SLIP_FACTOR_INSIDE_A_CELL = 2
# After a click has zoomed in, others are ignored for this long. The second half of a double click
# would open a cell that the player has not yet seen.
_SECONDS_IGNORED_AFTER_ZOOM = 0.5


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
    was_readable: bool = True  # whether the cell was drawn large enough to read

    def zooms_in(self, status: Status) -> bool:
        """Return whether the click zooms in instead of playing, in a game of this status.

        Ask when the click's turn comes. It may have been made during the first reveal.
        """
        is_first_reveal = status == Status.READY and self.action is ClickAction.OPEN
        return not (self.was_readable or is_first_reveal)


class _DragMode(Enum):
    """What the buttons that are down are doing."""

    NONE = auto()
    CLICK = auto()  # they will make a click when they are let go
    PAN = auto()
    MINIMAP = auto()


class Mouse:
    """Follows the buttons over a view, pans its camera, and reports each click to `on_click`."""

    def __init__(self, view: MinesView, on_click: Callable[[Click], None]) -> None:
        self.drag_threshold = DRAG_THRESHOLD
        self._view = view
        self._on_click = on_click
        self._down: set[Button] = set()
        self._mode = _DragMode.NONE
        self._action = ClickAction.OPEN
        self.pointer: Pixel | None = None  # None while it is outside the view
        self._anchor: Pixel = 0.0, 0.0  # where the press was or, in a pan, the last movement
        self._pressed_at = 0.0
        self._pressed_cell: Cell | None = None
        self._ignores_until = -math.inf
        self._hover_key: object = None  # for which `view.hovered` was found

    @property
    def pending_click(self) -> Click | None:
        """The click that letting go now would make."""
        if self._mode is not _DragMode.CLICK or self.pointer is None:
            return None
        # A slip over an edge still means the cell that was pressed.
        is_slip = math.dist(self.pointer, self._anchor) <= self.drag_threshold
        return self._click_at(self._action, self._anchor if is_slip else self.pointer)

    def press(self, button: Button, at: Pixel, when: float, marks: bool = False) -> None:
        """Note a button going down. With `marks`, a held key makes the button mark."""
        self._down.add(button)
        self.pointer = at
        if self._mode in (_DragMode.PAN, _DragMode.MINIMAP) and len(self._down) > 1:
            return
        self._anchor = at
        self._pressed_at = when
        self._pressed_cell = self._cell_at(at)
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
        self.pointer = to
        camera = self._view.camera
        if self._mode is _DragMode.CLICK and not camera.fits and self._is_drag(to):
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

    def zoom_in(self, click: Click, now: float) -> None:
        """Show the spot of a click from near enough to play."""
        show_close_up(self._view, click.hit.cell)
        self.note_zoom_shown(now)

    def note_zoom_shown(self, now: float) -> None:
        """Ignore clicks for a moment from `now`. Call this again once the zoom is drawn."""
        self._ignores_until = now + _SECONDS_IGNORED_AFTER_ZOOM

    def update_hovered(self) -> bool:
        """Set `view.hovered` to the cell under the pointer. Return whether it changed."""
        view = self._view
        is_panning = self._mode in (_DragMode.PAN, _DragMode.MINIMAP)
        pointer = None if is_panning or view.paused or not view.is_readable else self.pointer
        key = pointer, view.camera.state
        if key == self._hover_key:  # as in most frames
            return False
        self._hover_key = key
        before = view.hovered
        view.hovered = None if pointer is None else self._cell_at(pointer)
        return view.hovered != before

    def _is_drag(self, to: Pixel) -> bool:
        """Whether the pointer has gone too far from the press for that to be a click."""
        slip = math.dist(to, self._anchor)
        if slip <= self.drag_threshold:
            return False
        if slip > _SLIP_FACTOR_INSIDE_A_CELL * self.drag_threshold or self._pressed_cell is None:
            return True
        return self._cell_at(to) != self._pressed_cell

    def _cell_at(self, at: Pixel) -> Cell | None:
        hit = self._view.pick(*at)
        return hit.cell if hit else None

    def _click_at(self, action: ClickAction, at: Pixel) -> Click | None:
        hit = self._view.pick(*at)
        if hit is None or self._pressed_at < self._ignores_until:
            return None
        return Click(action, hit, self._pressed_at, self._view.is_readable)

    def _report(self, click: Click | None) -> None:
        if click:
            self._on_click(click)


def pressed_overlay(game: Game | Position, action: ClickAction, cell: Cell) -> Overlay:
    """Return an overlay that sinks the hidden cell under a button, or those around a chord."""
    board = visible_of(game)
    top = max(cell[0] - 1, 0)
    left = max(cell[1] - 1, 0)
    rows = range(top, min(cell[0] + 2, game.rows))
    columns = range(left, min(cell[1] + 2, game.columns))
    with progress.watched_by(None):  # the button may go down during a long move
        glyphs = game.symbols(slice(top, rows.stop), slice(left, columns.stop))

    pressed = [cell]
    is_number = glyphs[cell[0] - top, cell[1] - left] <= Symbol.EIGHT
    if action is ClickAction.CHORD or is_number:
        pressed += board.shape.neighbours(*cell)
    for row, column in pressed:
        if glyphs[row - top, column - left] == Symbol.HIDDEN:
            glyphs[row - top, column - left] = PRESSED
    return Overlay(rows, columns, glyphs, board.revision)
