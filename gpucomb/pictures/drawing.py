"""Drawing views into arrays, in OpenGL contexts that are kept from one picture to the next."""

import os
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from gpucomb.compute.protocols import Backend
from gpucomb.gui.display import offscreen_canvas
from gpucomb.pictures.foreign_context import set_aside
from gpucomb.render.beams.view import BeamsView
from gpucomb.render.mines.view import MinesView
from gpucomb.render.styles import Theme

if TYPE_CHECKING:
    from gpucomb.render.gl.postprocess import PostProcessor

Image = NDArray[np.uint8]

_lock = threading.RLock()


class _Context:
    """A context on one card, and the render targets of the theme that it last drew."""

    def __init__(self, card: int | None) -> None:
        self._never_closed = ExitStack()
        self.canvas = self._never_closed.enter_context(offscreen_canvas(card))
        self._postprocessor: tuple[Theme, PostProcessor] | None = None

    def postprocessor_for(self, view: MinesView | BeamsView) -> "PostProcessor":
        """Return the last one if it will do, since its targets are slow to make."""
        from gpucomb.render.gl.postprocess import PostProcessor

        if self._postprocessor is None or self._postprocessor[0] is not view.theme:
            if self._postprocessor is not None:
                self._postprocessor[1].close()
            self._postprocessor = view.theme, PostProcessor(self.canvas, view.theme, view.quality)
        return self._postprocessor[1]


# By process, since a forked child cannot use its parent's, and by card.
_contexts: dict[tuple[int, int | None], _Context] = {}


@contextmanager
def drawing(view: MinesView | BeamsView, backend: Backend) -> Iterator[Callable[[float], Image]]:
    """Yield a function that draws a view as it is then, at a time. Threads take turns.

    GraphicsError comes at once if there is no OpenGL, so a caller can learn that before long work.
    """
    key = os.getpid(), backend.device
    with _lock, set_aside():
        if key not in _contexts:
            _contexts[key] = _Context(backend.device)
        context = _contexts[key]
        canvas = context.canvas
        # Only now, since a machine with no OpenGL has just been told so in a sentence.
        from gpucomb.render.beams.scene import BeamsScene
        from gpucomb.render.mines.scene import MinesScene

        try:
            canvas.set_current()
            postprocessor = context.postprocessor_for(view)
            scene: MinesScene | BeamsScene
            if isinstance(view, MinesView):
                scene = MinesScene(canvas, view, postprocessor)
            else:
                scene = BeamsScene(canvas, view, backend, postprocessor)
            with closing(scene):
                yield lambda now: np.ascontiguousarray(scene.picture(now))
        finally:
            canvas.release()
