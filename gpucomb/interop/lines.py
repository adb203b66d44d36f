"""The adapter for VisPy's Line, which draws from a buffer of positions and one of colours."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from vispy.color import ColorArray, get_colormaps

from gpucomb.interop import values
from gpucomb.interop.adapter import Adapter, Styles
from gpucomb.system.dlpack import is_cupy, on_host


class LineAdapter(Adapter):
    """Sets the positions of a Line, and its colours if they are given."""

    STYLES = ("color",)

    def __init__(self, visual: Any) -> None:
        super().__init__(visual)
        self._positions: Any = None  # a copy on the card, for the bounds
        self._stream: Any = None  # the one on which that copy is ready
        self._stock_compute_bounds = visual._compute_bounds
        visual._compute_bounds = self._compute_bounds

    def check(self, array: Any, styles: Styles) -> Styles:
        if self._visual.method != "gl":
            raise ValueError('this Line is shaped on the host. Build it as Line(method="gl")')
        values.require_positions("Line", array)
        count = len(array)
        if count == 0:
            raise ValueError("a Line needs a position; hide it with `line.visible = False`")
        if (axes := np.shape(self._visual._pos)[1:]) not in ((), array.shape[1:]):
            raise ValueError(
                f"this Line's positions have {axes[0]} axes, which VisPy cannot change"
            )
        if styles:
            colours = styles["color"]
            if isinstance(colours, str) and colours in get_colormaps():
                return styles
            return {"color": values.checked_colours("color", colours, count)}
        if (kept := _count_colours(self._visual._color)) not in (1, count):
            raise ValueError(
                f"this Line has a colour for each of {kept} points, and there are {count} "
                "positions. Give `color` again"
            )
        return styles

    def set_host_data(self, array: NDArray[Any], styles: Styles) -> None:
        self._positions = None
        self._visual.set_data(array.astype(np.float32))
        self._set_colours(styles.get("color"))
        self._visual._bounds_changed()  # VisPy would keep those of the first positions

    def set_device_data(self, array: Any, styles: Styles) -> None:
        import cupy

        line, drawn = self._visual, self._visual._line_visual
        self._positions, self._stream = array.astype(np.float32), cupy.cuda.get_current_stream()
        self._placeholder = self._fill("pos", "position", drawn._pos_vbo, self._positions)
        drawn._program.vert["to_vec4"] = drawn._ensure_vec4_func(array.shape[1])
        line._bounds = None
        self._set_colours(styles.get("color"))
        self._visual._bounds_changed()  # VisPy would keep those of the first positions

    def release(self) -> None:
        super().release()
        self._positions = None

    def _host_data(self) -> Any:
        return self._visual._pos

    def _set_colours(self, colours: Any) -> None:
        if isinstance(colours, str):
            self._visual.set_data(color=colours)
        elif is_cupy(colours) and colours.ndim == 2:
            import cupy

            rgba = cupy.empty((len(self._positions), values.RGBA), np.float32)
            values.write_colours(rgba, colours)
            self._fill("color", "color", self._visual._line_visual._color_vbo, rgba)
        elif colours is not None:
            rgba = np.empty((*colours.shape[:-1], values.RGBA), np.float32)
            values.write_colours(rgba, on_host(colours))  # one colour is a uniform
            self._visual.set_data(color=rgba)

    def _fill(self, name: str, in_shader: str, buffer: Any, array: Any) -> NDArray[Any]:
        """Do what the Line does at its next draw after new data, but upload from the card.

        Returns the placeholder that the Line now holds under `name`.
        """
        line = self._visual
        if line._changed[name] or buffer.nbytes != array.nbytes or buffer.size != len(array):
            buffer.set_data(np.zeros((1, array.shape[1]), np.float32))  # which sets its layout
            buffer.resize_bytes(array.nbytes)
        line._line_visual._program.vert[in_shader] = buffer
        placeholder = np.broadcast_to(np.float32(np.nan), array.shape)
        setattr(line, f"_{name}", placeholder)
        line._changed[name] = False
        self._upload(array, buffer, array.dtype, lambda: getattr(line, f"_{name}") is placeholder)
        return placeholder

    def _compute_bounds(self, axis: int, view: Any) -> object:
        """Return the line's range on an axis. This replaces the visual's own method."""
        if not self._shows_device_data():
            return self._stock_compute_bounds(axis, view)
        if self._positions is None:  # its canvas has closed
            return None
        if axis >= self._positions.shape[1]:
            return 0, 0
        with self._positions.device, self._stream:
            return values.finite_range(self._positions[:, axis])


def _count_colours(colours: Any) -> int:
    """Count the colours that a Line holds. A colormap counts as one."""
    if isinstance(colours, np.ndarray):
        return len(colours) if colours.ndim == 2 else 1
    return len(ColorArray(colours)) if isinstance(colours, list | tuple | ColorArray) else 1
