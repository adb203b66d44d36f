"""Drawing things that are partly transparent."""

from collections.abc import Iterator
from contextlib import contextmanager

from vispy import gloo


@contextmanager
def blending() -> Iterator[None]:
    """Blend the draws inside a `with` by their alpha. They are tested for depth, but write none."""
    gloo.set_state(blend=True, depth_mask=False)
    gloo.set_blend_func("src_alpha", "one_minus_src_alpha", "zero", "one")
    try:
        yield
    finally:
        gloo.set_state(blend=False, depth_mask=True)
