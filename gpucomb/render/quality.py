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
    bloom_downsample: int
    bloom_levels: int
    uses_point_sprites: bool  # see sketch.py
    # The most that each level of detail may draw, before the next takes over.
    block_cells: int
    sprites: int
    bins: int


FULL = Quality("full", 4, 2, 6, False, block_cells=12_000, sprites=400_000, bins=1_200_000)
LIGHT = Quality("light", 0, 4, 4, True, block_cells=800, sprites=16_000, bins=200_000)


def quality_for(renderer: str) -> Quality:
    """The quality that keeps ripples smooth on the OpenGL renderer of this name."""
    return LIGHT if any(name in renderer.lower() for name in _SOFTWARE) else FULL
