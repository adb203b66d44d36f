"""Copying an array on the card into the texture or vertex buffer that a stock visual owns.

A visual goes on drawing from its own OpenGL objects, which VisPy deletes as usual. The only thing
that is registered with CUDA is one staging buffer for each canvas, which all its visuals share.

That buffer is made while the canvas draws, since only then is its OpenGL context sure to exist
and to be current: Qt makes none until the window is shown. An array that comes earlier, or for a
visual that has no canvas, is copied on the card, and waits for the visual's next draw.
"""

import weakref
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray
from vispy import gloo

from gpucomb.interop.driver import drawing_card
from gpucomb.interop.opengl import keeping_canvas
from gpucomb.interop.staging import StagingBuffer
from gpucomb.system.dlpack import on_current_card

# The attributes under which a visual holds its adapter, and a canvas its uploader. They are set
# through `vars`, since VisPy's classes refuse new attributes.
_ADAPTER = "_interop_adapter"
_UPLOADER = "_interop_uploader"


Styles = dict[str, Any]  # by VisPy's names for them


class _Upload(NamedTuple):
    """An array on the card, and where it is to go."""

    array: Any
    stream: Any  # the one on which the array is ready
    destination: Any
    dtype: np.dtype[Any]  # what the destination takes
    is_wanted: Callable[[], bool]  # false once the visual has been given other data


class Adapter(ABC):
    """Sets the data of one visual. A subclass knows how that kind of visual keeps its state."""

    STYLES: ClassVar[tuple[str, ...]] = ()  # those that `set_data` takes for this kind

    def __init__(self, visual: Any) -> None:
        self._visual = visual
        self._waiting: dict[Any, _Upload] = {}  # by destination
        self._uploader: _Uploader | None = None  # the one that did the last upload
        # What the visual takes for its data while that is on the card: a host array with the
        # right shape, and none of the values.
        self._placeholder: NDArray[Any] | None = None
        self._stock_prepare_draw = visual._prepare_draw
        visual._prepare_draw = self._prepare_draw
        if hasattr(visual, "canvas"):
            visual.events.canvas_change.connect(self._on_canvas_change)

    @classmethod
    def of(cls, visual: Any) -> Self:
        """Return the visual's adapter, which lives as long as the visual."""
        if _ADAPTER not in vars(visual):
            vars(visual)[_ADAPTER] = cls(visual)
        adapter: Self = vars(visual)[_ADAPTER]
        return adapter

    @property
    def canvas(self) -> Any:
        """The visual's canvas, or None. Only a visual in a scene knows its canvas."""
        return getattr(self._visual, "canvas", None)

    @abstractmethod
    def check(self, array: Any, styles: Styles) -> Styles:
        """Refuse what the visual cannot show, wherever it is. Return the styles as arrays."""

    @abstractmethod
    def set_host_data(self, array: NDArray[Any], styles: Styles) -> None:
        """Show a NumPy array that has been checked. VisPy uploads it."""

    @abstractmethod
    def set_device_data(self, array: Any, styles: Styles) -> None:
        """Show a CuPy array that has been checked. The array's card must be current."""

    def release(self) -> None:
        """Give back the device memory that is held for the visual."""
        self._waiting.clear()

    @abstractmethod
    def _host_data(self) -> Any:
        """Return the host array that the visual holds as its data."""

    def _shows_device_data(self) -> bool:
        """Return whether the visual still holds the placeholder for data on the card."""
        return self._placeholder is not None and self._host_data() is self._placeholder

    def _upload(
        self,
        array: Any,
        destination: Any,
        dtype: np.dtype[Any],
        is_wanted: Callable[[], bool] | None = None,
    ) -> None:
        """Copy an array into the visual's texture or buffer.

        If the canvas is not ready, a copy of the array waits for the visual's next draw.
        """
        import cupy

        stream = cupy.cuda.get_current_stream()
        upload = _Upload(array, stream, destination, dtype, is_wanted or self._shows_device_data)
        self._waiting.pop(destination, None)
        uploader = self._join_canvas()
        if uploader is not None and uploader.is_ready:
            with made_current(self.canvas):
                uploader.upload(upload)
            self._uploader = uploader
        else:
            self._waiting[destination] = upload._replace(array=array.copy())
        self._visual.update()

    def _join_canvas(self) -> "_Uploader | None":
        """Ask to be released when the canvas closes. Return the canvas's uploader, or None."""
        if self.canvas is None:
            return None
        uploader = _Uploader.of(self.canvas)
        uploader.adapters.add(self)
        return uploader

    def _on_canvas_change(self, _event: object) -> None:
        if self._shows_device_data():
            self._join_canvas()

    def _prepare_draw(self, view: Any) -> object:
        """Do any upload that has waited. This replaces the visual's method of the same name."""
        waiting, self._waiting = self._waiting, {}
        for upload in waiting.values():
            if upload.is_wanted():
                self._uploader = _Uploader.of(gloo.get_current_canvas())
                self._uploader.upload(upload)
        return self._stock_prepare_draw(view)


class _Uploader:
    """A canvas's staging buffer, and the release of device memory when the canvas closes."""

    def __init__(self, canvas: Any) -> None:
        self.adapters: weakref.WeakSet[Adapter] = weakref.WeakSet()
        self.canvas = canvas
        self._staging: StagingBuffer | None = None
        self._card = 0  # the staging buffer's
        canvas.events.close.connect(self._release)
        if hasattr(canvas.native, "closeEvent"):
            self._watch_qt_window(canvas.native)

    @classmethod
    def of(cls, canvas: Any) -> "_Uploader":
        """Return the canvas's uploader, which lives as long as the canvas."""
        if _UPLOADER not in vars(canvas):
            vars(canvas)[_UPLOADER] = cls(canvas)
        uploader: _Uploader = vars(canvas)[_UPLOADER]
        return uploader

    @property
    def is_ready(self) -> bool:
        """Whether the staging buffer exists, so that an upload need not wait for a draw."""
        return self._staging is not None

    def upload(self, upload: _Upload) -> None:
        """Copy an array to its destination. The canvas must be current."""
        import cupy

        array, stream, destination, dtype, _ = upload
        if self._staging is None:
            card = drawing_card()
            self._card = array.device.id if card is None else card
            with cupy.cuda.Device(self._card):
                self._staging = StagingBuffer(discard=True)
        self._staging.set_destination(destination, array.shape, dtype)
        with array.device, stream, cupy.cuda.Device(self._card):
            array = on_current_card(array)
            with self._staging.map() as staged:
                cupy.copyto(staged, array)

    def _release(self, _event: object = None) -> None:
        for adapter in self.adapters:
            if adapter.canvas is self.canvas:  # a visual may have left since
                adapter.release()
        staging, self._staging = self._staging, None
        if staging is not None:
            with made_current(self.canvas):
                staging.close()
                self.canvas.context.flush_commands()  # VisPy only queues the deletion

    def _watch_qt_window(self, widget: Any) -> None:
        """Release when the user closes the window too, for which VisPy has no event under Qt."""
        stock_close_event = widget.closeEvent

        def close_event(event: Any) -> None:
            stock_close_event(event)
            if event.isAccepted():
                self._release()

        widget.closeEvent = close_event


@contextmanager
def made_current(canvas: Any) -> Iterator[None]:
    """Make a canvas current for a `with`. The caller may be in the middle of drawing another."""
    with keeping_canvas():
        canvas.set_current()
        yield
