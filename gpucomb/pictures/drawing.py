"""Drawing views into arrays, in OpenGL contexts that are kept from one picture to the next."""

import atexit
import os
import threading
import weakref
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from gpucomb.compute.protocols import Backend
from gpucomb.errors import GraphicsError
from gpucomb.pictures.foreign_context import set_aside
from gpucomb.render.beams.view import BeamsView
from gpucomb.render.gl.offscreen import offscreen_canvas
from gpucomb.render.mines.view import MinesView
from gpucomb.render.styles import Theme
from gpucomb.system import progress

if TYPE_CHECKING:
    from gpucomb.render.beams.scene import BeamsScene
    from gpucomb.render.gl.postprocess import PostProcessor
    from gpucomb.render.mines.scene import MinesScene

Image = NDArray[np.uint8]

_MAX_CELLS_REUSED = 10_000  # a larger board's scene would keep much memory

_lock = threading.RLock()


class _Context:
    """A context on one card, with the render targets and the scene that it last drew."""

    def __init__(self, card: int | None) -> None:
        self._cleanup = ExitStack()
        self.canvas = self._cleanup.enter_context(offscreen_canvas(card))
        self._postprocessor: tuple[Theme, PostProcessor] | None = None
        self._idle: tuple[object, Any] | None = None  # a scene, after the key of what it can show

    def _postprocessor_for(self, view: MinesView | BeamsView) -> "PostProcessor":
        """Return a post-processor for a view. It is reused while the theme stays the same."""
        from gpucomb.render.gl.postprocess import PostProcessor

        if self._postprocessor is None or self._postprocessor[0] is not view.theme:
            if self._postprocessor is not None:
                self._postprocessor[1].close()
            self._postprocessor = view.theme, PostProcessor(self.canvas, view.theme, view.quality)
        return self._postprocessor[1]

    @contextmanager
    def scene_for(self, view: MinesView | BeamsView, backend: Backend) -> Iterator[Any]:
        """Lend a scene of a view. The last one is reused if it can be, which saves its shaders."""
        # Only now, since a machine with no OpenGL has just been told so in a sentence.
        from gpucomb.render.beams.scene import BeamsScene
        from gpucomb.render.mines.scene import MinesScene

        key = type(view), view.theme, view.quality, view.camera.shape.grid, backend.full_name
        shown: Any = weakref.proxy(view)  # so that an idle scene keeps no board alive
        scene: Any
        if self._idle and self._idle[0] == key:
            self._idle[1].show(shown)
            (_, scene), self._idle = self._idle, None
        else:
            self._close_idle()
            postprocessor = self._postprocessor_for(view)
            if isinstance(view, MinesView):
                scene = MinesScene(self.canvas, shown, postprocessor)
            else:
                scene = BeamsScene(self.canvas, shown, backend, postprocessor)
        with ExitStack() as closing_it:
            closing_it.callback(scene.close)
            yield scene
            if view.camera.shape.cells <= _MAX_CELLS_REUSED:
                self._close_idle()
                self._idle = key, scene
                closing_it.pop_all()

    def _close_idle(self) -> None:
        idle, self._idle = self._idle, None
        if idle:
            idle[1].close()

    def close(self) -> None:
        """Destroy the context, and with it the render targets."""
        self.canvas.set_current()
        self._close_idle()
        self._cleanup.close()


# By process and by card. A forked child inherits its parent's, and must leave them alone.
_contexts: dict[tuple[int, int | None], _Context] = {}


@contextmanager
def drawing(view: MinesView | BeamsView, backend: Backend) -> Iterator[Callable[[float], Image]]:
    """Yield a function that draws the view at a given time, and returns the RGB picture.

    Threads take turns. With no OpenGL, GraphicsError is raised on entry, before any long work.
    Ctrl+C waits for the end of a frame, since VisPy would lose commands that the context needs.
    """
    _refuse_forked_child()
    cleanup = ExitStack()

    def draw(now: float) -> Image:
        with progress.uninterrupted():
            return scene.picture(now).copy()

    with _lock:
        try:
            with progress.uninterrupted():
                scene = cleanup.enter_context(_scene_of(view, backend))
            yield draw
        finally:
            with progress.uninterrupted():
                cleanup.close()


def _close_context(key: tuple[int, int | None]) -> None:
    """Close a context at exit, before Python tears down the modules that it needs."""
    process, _ = key
    if process == os.getpid() and _lock.acquire(blocking=False):  # a daemon thread may be drawing
        try:
            with set_aside():
                _contexts.pop(key).close()
        finally:
            _lock.release()


def _refuse_forked_child() -> None:
    """Raise GraphicsError after a fork, where even a new context would wait for ever."""
    if any(process != os.getpid() for process, _ in tuple(_contexts)):
        raise GraphicsError(
            "OpenGL does not work in a process that was forked after a picture was drawn: "
            'start it with multiprocessing.get_context("spawn")'
        )


@contextmanager
def _scene_of(view: MinesView | BeamsView, backend: Backend) -> Iterator["MinesScene | BeamsScene"]:
    """Make our context current in place of the caller's, and yield a scene in it."""
    key = os.getpid(), backend.device
    with set_aside():
        if key not in _contexts:
            _contexts[key] = _Context(backend.device)
            atexit.register(_close_context, key)
        context = _contexts[key]
        canvas = context.canvas
        try:
            canvas.set_current()
            with context.scene_for(view, backend) as scene:
                yield scene
        finally:
            canvas.release()
