"""An OpenGL context that needs no display. Importing this loads no OpenGL."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import TYPE_CHECKING

from gpucomb.errors import GraphicsError
from gpucomb.render.gl.qt import hidden_canvas

if TYPE_CHECKING:
    from gpucomb.render.gl.canvas import Canvas


@contextmanager
def offscreen_canvas(card: int | None) -> Iterator["Canvas"]:
    """Yield a canvas that is current and needs no display.

    The context is EGL's, on CUDA card number `card` if that card can draw. Windows and macOS have
    no EGL, so they get Qt's context.
    """
    try:
        from gpucomb.render.gl.headless import headless_canvas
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
