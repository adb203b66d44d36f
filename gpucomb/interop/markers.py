"""The adapter for VisPy's Markers, which draws from one vertex buffer of records.

A record is a row of floats: a marker's position, and then its style, which is its colours, size,
edge width and symbol. The adapter keeps the records on the card too, writes new values into
them, and copies them to the vertex buffer. The visual's own records then have NaN for whatever
only the card knows. Before new records are made, `_kept_style` fetches those fields, so that the
rest of the adapter sees the same style on the host and on a card.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gpucomb.interop import values
from gpucomb.interop.adapter import Adapter, Styles
from gpucomb.system.dlpack import is_cupy, on_host

_POSITION = "a_position"
_AXES = 3  # a record starts with x, y and z
_FIELDS = {"face_color": "a_bg_color", "edge_color": "a_fg_color", "size": "a_size"}


class MarkersAdapter(Adapter):
    """Sets the positions of a Markers, and keeps whatever style is not given."""

    STYLES = tuple(_FIELDS)

    def __init__(self, visual: Any) -> None:
        super().__init__(visual)
        self._records: Any = None  # a CuPy array of floats, a row for each marker
        self._stream: Any = None  # the one that all work on them is put on
        self._style: Any = None  # the host records behind the placeholder: one, or one for each
        self._last_style: Any = None  # host records, which VisPy drops when there are no markers
        self._stock_compute_bounds = visual._compute_bounds
        visual._compute_bounds = self._compute_bounds
        visual.events.data_updated.connect(self._on_data_updated)

    def check(self, array: Any, styles: Styles) -> Styles:
        values.require_positions("Markers", array)
        return {
            _FIELDS[name]: values.checked_sizes(value, len(array))
            if name == "size"
            else values.checked_colours(name, value, len(array))
            for name, value in styles.items()
        }

    def set_host_data(self, array: NDArray[Any], styles: Styles) -> None:
        if len(array) == 0:
            self._show_nothing(styles)
            return
        style = self._style_for(len(array), styles).copy()
        _write_styles(_floats_of(style), style.dtype, styles)
        fields = {name: style[name] for name in style.dtype.names or ()}
        fields[_POSITION] = np.pad(array, ((0, 0), (0, _AXES - array.shape[1])))
        self.release()
        self._visual._upload_data(fields)  # the visual's `set_data` would reset the style
        self._visual.events.data_updated()
        self._visual.update()

    def set_device_data(self, array: Any, styles: Styles) -> None:
        if len(array) == 0:
            self._show_nothing(styles)
            return
        self._write(array, styles)
        self._visual.events.data_updated()

    def release(self) -> None:
        super().release()
        self._records = None

    def _host_data(self) -> object:
        return self._visual._data

    def _show_nothing(self, styles: Styles) -> None:
        """Remove the markers, and keep their style for the next ones."""
        for_all = {name: on_host(value) for name, value in styles.items() if value.size}
        self._last_style = self._kept_style(for_all).copy()
        _write_styles(_floats_of(self._last_style), self._last_style.dtype, for_all)
        self._visual.set_data(None)

    def _kept_style(self, given: Styles) -> NDArray[Any]:
        """Return host records with the present style. The `given` fields may be left as NaN.

        Waits for the card, if any other field is known only there.
        """
        if self._visual._data is None and self._last_style is None:
            self._visual.set_data(np.zeros((1, _AXES)))  # for VisPy's default style
        style: NDArray[Any] = self._last_style if self._visual._data is None else self._visual._data
        on_card = [name for name in _FIELDS.values() if name not in given and _is_nan(style, name)]
        if on_card and self._records is not None:
            style = style.copy()
            with self._using_records():
                for columns in (_columns_of(style.dtype, name) for name in on_card):
                    _floats_of(style)[:, columns] = self._records[:, columns].get()
        return style

    def _style_for(self, count: int, given: Styles) -> NDArray[Any]:
        """Return host records with the present style, for this many markers."""
        style = self._kept_style(given)
        if len(style) == count:
            return style
        if not _is_uniform(style, but_for=given):
            raise ValueError(
                f"these Markers have a style for each of {len(style)} markers, and there are "
                f"{count} positions. Give the new style too, as in "
                "set_data(markers, positions, face_color=colours, size=sizes)"
            )
        return np.broadcast_to(style[:1], count)

    def _write(self, array: Any, styles: Styles) -> None:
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
            self._make_records(count, styles)
            self._stream = stream
        self._records[:, :axes] = array
        if axes < _AXES:
            self._records[:, axes:_AXES] = 0
        _write_styles(self._records, self._style.dtype, styles)
        for name, value in styles.items():
            if not is_cupy(value) and value.ndim < self._style[name].ndim:  # one for all markers
                _write_styles(_floats_of(self._style), self._style.dtype, {name: value})
            elif not _is_nan(self._style, name):
                self._style[name] = np.nan
        self._upload(self._records, self._visual._vbo, self._records.dtype)

    def _has_records(self) -> bool:
        return self._records is not None and self._shows_device_data()

    def _make_records(self, count: int, given: Styles) -> None:
        """Put the style on the current card, and make the visual draw this many markers."""
        import cupy

        style = self._style_for(count, given)
        style = (style[:1] if _is_uniform(style, but_for=given) else style).copy()
        style[_POSITION] = np.nan
        floats = _floats_of(style)
        records = cupy.empty((count, floats.shape[1]), np.float32)
        records[...] = cupy.asarray(floats)
        self._records, self._style = records, style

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
                self._write(self._records[:, :_AXES], {})
        else:
            self.release()

    def _compute_bounds(self, axis: int, view: Any) -> object:
        """Return the markers' range on an axis. This replaces the visual's own method."""
        if self._has_records():
            with self._using_records():
                return values.finite_range(self._records[:, axis])
        if self._visual._data is None or self._shows_device_data():
            return None  # there are no markers, or their canvas has closed
        return self._stock_compute_bounds(axis, view)

    @contextmanager
    def _using_records(self) -> Iterator[None]:
        with self._records.device, self._stream:
            yield


def _columns_of(record: np.dtype[Any], name: str) -> slice:
    assert record.fields is not None
    field, offset = record.fields[name][:2]
    return slice(offset // 4, (offset + field.itemsize) // 4)


def _write_styles(floats: Any, record: np.dtype[Any], styles: Styles) -> None:
    """Write fields into rows of floats, which are on the host or on the card."""
    for name, value in styles.items():
        columns = _columns_of(record, name)
        if name == _FIELDS["size"]:
            floats[:, columns.start] = values.module_of(floats).asarray(value)
        else:
            values.write_colours(floats[:, columns], value)


def _floats_of(records: NDArray[Any]) -> NDArray[np.float32]:
    return records.view(np.float32).reshape(len(records), -1)


def _is_nan(records: NDArray[Any], name: str) -> bool:
    """Whether a field is marked as known only on the card."""
    return bool(np.isnan(records[name][0]).all())


def _is_uniform(records: NDArray[Any], but_for: Styles) -> bool:
    """Whether all the markers have one style, apart from some fields."""
    records = records[:1] if records.strides == (0,) else records  # one record that is broadcast
    names = set(records.dtype.names or ()) - {_POSITION, *but_for}
    return all((records[name] == records[name][0]).all() for name in names)
