"""Whether there can be a window, and how it would draw. Importing this loads no Qt."""

from typing import NamedTuple

from gpucomb.compute.cuda.discovery import card_present
from gpucomb.render.gl.qt import hidden_canvas
from gpucomb.render.quality import Quality, quality_for


class WindowSupport(NamedTuple):
    """How a window would draw: at what quality, and on which CUDA card, if any."""

    quality: Quality
    card: int | None


def window_support(wants_card: bool) -> WindowSupport:
    """Try the OpenGL that a window would get. GraphicsError says why there can be no window."""
    with hidden_canvas() as canvas:
        card = card_behind_opengl() if wants_card else None
        return WindowSupport(quality_for(canvas.renderer), card)


def card_behind_opengl() -> int | None:
    """The CUDA card that the current context draws on, or None, which leaves the choice to CuPy."""
    from gpucomb.interop import drawing_card

    return drawing_card() if card_present() else None
