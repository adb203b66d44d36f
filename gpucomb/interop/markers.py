"""The adapter for VisPy's Markers, which draws from one vertex buffer of records.

A record is a row of floats: a marker's position, and then its style, which is its colours, size,
edge width and symbol. The adapter keeps the records on the card too, writes new positions into
them, and copies them to the vertex buffer. The visual's own records then have NaN for positions.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gpucomb.interop.adapter import Adapter
from gpucomb.interop.images import finite_range

_POSITION = "a_position"
_AXES = 3  # a record starts with x, y and z


class MarkersAdapter(Adapter):
    """Sets the positions of a Markers, and keeps their style."""

    def __init__(self, visual: Any) -> None:
        super().__init__(visual)
        self._records: Any = None  # a CuPy array of floats, a row for each marker
        self._stream: Any = None  # the one that all work on them is put on
        self._last_style: Any = None  # host records, which VisPy drops when there are no markers
        self._stock_compute_bounds = visual._compute_bounds
        visual._compute_bounds = self._compute_bounds
        visual.events.data_updated.connect(self._on_data_updated)

    def set_host_data(self, array: NDArray[Any]) -> None:
        _require_positions(array)
        if len(array) == 0:
            self._show_nothing()
            return
        style = self._style_for(len(array))
        fields = {name: style[name] for name in style.dtype.names or ()}
        fields[_POSITION] = np.pad(array, ((0, 0), (0, _AXES - array.shape[1])))
        self.release()
        self._visual._upload_data(fields)  # the visual's `set_data` would reset the style
        self._visual.events.data_updated()
        self._visual.update()

    def set_device_data(self, array: Any) -> None:
        _require_positions(array)
        if len(array) == 0:
            self._show_nothing()
            return
        self._write_positions(array)
        self._visual.events.data_updated()

    def release(self) -> None:
        super().release()
        self._records = None

    def _host_data(self) -> object:
        return self._visual._data

    def _show_nothing(self) -> None:
        if self._visual._data is not None:
            self._last_style = self._visual._data
        self._visual.set_data(None)

    def _style_for(self, count: int) -> NDArray[Any]:
        """Return host records with the present style, for this many markers."""
        if self._visual._data is None and self._last_style is None:
            self._visual.set_data(np.zeros((1, _AXES)))  # for VisPy's default style
        style: NDArray[Any] = self._last_style if self._visual._data is None else self._visual._data
        if len(style) == count:
            return style
        if not _is_uniform(style):
            raise ValueError(
                f"these Markers have a style for each of {len(style)} markers, and there are "
                f"{count} positions. Give the new style first, as in "
                f"markers.set_data(np.zeros(({count}, 3)), face_color=colours, size=sizes)"
            )
        return np.broadcast_to(style[:1], count)

    def _write_positions(self, array: Any) -> None:
        import cupy

        count, axes = array.shape
        stream = cupy.cuda.get_current_stream()
        can_reuse_records = (
            self._has_records()
            and len(self._records) == count
            and self._records.device == array.device
            and self._stream.ptr == stream.ptr  # another stream may still be reading them
        )
        if not can_reuse_records:
            self._make_records(count)
            self._stream = stream
        self._records[:, :axes] = array
        if axes < _AXES:
            self._records[:, axes:_AXES] = 0
        self._upload(self._records, self._visual._vbo, self._records.dtype)

    def _has_records(self) -> bool:
        return self._records is not None and self._shows_device_data()

    def _make_records(self, count: int) -> None:
        """Put the style on the current card, and make the visual draw this many markers."""
        import cupy

        style = self._style_for(count)
        style = (style[:1] if _is_uniform(style) else style).copy()
        style[_POSITION] = np.nan
        floats = _floats_of(style)
        records = cupy.empty((count, floats.shape[1]), np.float32)
        records[...] = cupy.asarray(floats)
        self._records = records

        markers = self._visual
        markers._data = self._placeholder = np.broadcast_to(style, count)
        markers._vbo.resize_bytes(records.nbytes)
        for name in style.dtype.names or ():  # as its `_upload_data` does, without the upload
            field = markers._vbo[name]
            field.divisor = 1 if markers._method == "instanced" else None
            markers.shared_program[name] = field

    def _on_data_updated(self, _event: object) -> None:
        """Follow every change of the visual's data, also one that its own methods have made."""
        self._visual._bounds_changed()  # VisPy would keep those of the first positions
        if self._records is None or self._shows_device_data():
            return
        data = self._visual._data
        is_as_long = data is not None and len(data) == len(self._records)
        if is_as_long and np.isnan(data[_POSITION]).all():
            # Setting `symbol` uploads the visual's own records again, which lack the positions.
            with self._using_records():
                self._write_positions(self._records[:, :_AXES])
        else:
            self.release()

    def _compute_bounds(self, axis: int, view: Any) -> object:
        """Return the markers' range on an axis. This replaces the visual's own method."""
        if self._has_records():
            with self._using_records():
                return finite_range(self._records[:, axis])
        if self._visual._data is None or self._shows_device_data():
            return None  # there are no markers, or their canvas has closed
        return self._stock_compute_bounds(axis, view)

    @contextmanager
    def _using_records(self) -> Iterator[None]:
        with self._records.device, self._stream:
            yield


def _require_positions(array: Any) -> None:
    if array.ndim != 2 or array.shape[1] not in (2, 3):
        raise ValueError(
            f"Markers positions must have the shape (count, 2 or 3): got {array.shape}"
        )
    if array.dtype.kind not in "iuf":
        raise TypeError(f"Markers positions must be integers or floats, not {array.dtype}")


def _floats_of(records: NDArray[Any]) -> NDArray[np.float32]:
    return records.view(np.float32).reshape(len(records), -1)


def _is_uniform(records: NDArray[Any]) -> bool:
    """Whether all the markers have one style."""
    if records.strides == (0,):  # one record that is broadcast
        return True
    styles = _floats_of(records)[:, _AXES:]
    return bool((styles == styles[0]).all())
