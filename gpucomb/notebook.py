"""How games, puzzles and positions show themselves in Jupyter and IPython."""

from typing import Any

from gpucomb.errors import GraphicsError

_SIZE = 800, 450
_MAX_BYTES = 100_000  # a notebook stores every output


class ShownInNotebooks:
    """A base class whose instances appear as a picture or, with no OpenGL, as text."""

    def _repr_png_(self) -> bytes | None:
        """Return a picture as a PNG file's bytes, or None if none can be drawn."""
        from gpucomb.pictures.picture import as_png, picture  # which imports the subclasses

        itself: Any = self
        try:
            image = picture(itself, size=_SIZE)
        except (GraphicsError, ValueError):  # the second is for a puzzle too large to draw
            return None
        for colours in (256, 128, 64, 32, 16):
            if len(png := as_png(image, colours)) < _MAX_BYTES:
                break
        return png

    def _repr_mimebundle_(self, **_: object) -> dict[str, str]:
        """Return the description and, if there is one as text, the board.

        IPython would pass over a `_repr_pretty_` here, in favour of a subclass's `__repr__`.
        """
        return {"text/plain": "\n".join(dict.fromkeys((repr(self), str(self))))}
