"""Getting OpenGL, and the card that goes with it."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import TYPE_CHECKING

from gpucomb.app.display import hidden_canvas
from gpucomb.compute.cuda.discovery import card_present
from gpucomb.errors import GraphicsError

if TYPE_CHECKING:
    from gpucomb.render.canvas import Canvas


@contextmanager
def offscreen_canvas(card: int | None) -> Iterator["Canvas"]:
    """Through EGL, on this card if it can draw. Windows and macOS have no EGL, and get Qt's."""
    try:
        from gpucomb.render.headless import headless_canvas
    except (ImportError, OSError, RuntimeError, AttributeError) as error:  # as each library puts it
        remedy = "on Debian or Ubuntu, install libgl1 libegl1 libgl1-mesa-dri"
        raise GraphicsError(f"OpenGL does not load ({error}); {remedy}") from error

    with ExitStack() as stack:
        try:
            canvas = stack.enter_context(headless_canvas(card))
        except GraphicsError as first:
            try:
                canvas = stack.enter_context(hidden_canvas())
            except GraphicsError as second:
                raise GraphicsError(
                    f"there is nothing to draw with: {first}, and {second}"
                ) from None
        yield canvas


def card_behind_opengl() -> int | None:
    """The CUDA card that the current context draws on."""
    from gpucomb.interop import drawing_card

    return drawing_card() if card_present() else None
