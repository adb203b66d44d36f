"""The quality settings, which limit how much work a frame may take."""

from dataclasses import dataclass

# Parts of the names of the OpenGL renderers that run on the CPU.
_SOFTWARE_RENDERERS = (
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
    """A set of rendering options, and the budget of each level of detail."""

    name: str
    samples: int  # of MSAA, or 0 for none
    bloom_downsample: int  # how many times smaller than the picture the bloom's first level is
    bloom_levels: int
    uses_point_sprites: bool  # while only ripples move; see gl/point_sprites.py
    # The most that each level of detail may draw, before the next takes over.
    block_cells: int
    sprites: int
    bins: int

    @property
    def is_eight_bit(self) -> bool:
        """Whether the HDR target has 8 bits a channel, and not half floats."""
        return self.samples == 0


FULL = Quality(
    "full",
    samples=4,
    bloom_downsample=2,
    bloom_levels=6,
    uses_point_sprites=False,
    block_cells=12_000,
    sprites=400_000,
    bins=1_200_000,
)
LIGHT = Quality(
    "light",
    samples=0,
    bloom_downsample=4,
    bloom_levels=4,
    uses_point_sprites=True,
    block_cells=800,
    sprites=16_000,
    bins=200_000,
)


def quality_for(renderer: str) -> Quality:
    """Choose the quality that keeps ripples smooth on the OpenGL renderer of this name."""
    is_software = any(name in renderer.lower() for name in _SOFTWARE_RENDERERS)
    return LIGHT if is_software else FULL
