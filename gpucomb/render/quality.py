"""How much work a frame may take."""

from dataclasses import dataclass

_SOFTWARE = (
    "llvmpipe",
    "softpipe",
    "swrast",
    "software",
    "swiftshader",
    "gdi generic",
    "basic render",
)


@dataclass(frozen=True)
class Quality:
    name: str
    samples: int  # of MSAA; with none, the film has 8 bits a channel as well
    bloom_shrink: int
    bloom_levels: int
    sketches_ripples: bool  # see sketch.py
    # The most that each level of detail may draw, before the next takes over.
    block_cells: int
    tiles: int
    bins: int


FULL = Quality("full", 4, 2, 6, False, block_cells=12_000, tiles=400_000, bins=1_200_000)
LIGHT = Quality("light", 0, 4, 4, True, block_cells=800, tiles=16_000, bins=200_000)


def quality_for(renderer: str) -> Quality:
    """The quality that keeps ripples smooth on the OpenGL renderer of this name."""
    return LIGHT if any(name in renderer.lower() for name in _SOFTWARE) else FULL
