"""The far level of detail: one texel for each bin that `bin_counts` counted."""

import numpy as np

from gpucomb.compute.cpu.glyph_grid import Floats, cell_corners, ripple_sum, shade_of, tint_of
from gpucomb.compute.draw_types import GlyphGrid, Palette, Ripples

# The least weights of open, exploded and flagged cells in a texel, if its bin has any. They make
# one cell among a million still show.
_LEAST_WEIGHTS = (0.05, 0.5, 0.1)


def overview(
    fractions: Floats, palette: Palette, grid: GlyphGrid, ripples: Ripples, texels: Floats
) -> None:
    """Write each bin's colour, as one matrix product of six weights and six colours."""
    fractions = fractions.reshape(-1, 4)
    weights = np.empty((6, len(fractions)), np.float32)
    weights[:4] = fractions.T
    for weight, least in zip(weights[:3], _LEAST_WEIGHTS, strict=True):
        # Multiplying by the mask avoids a branch for each bin.
        np.maximum(weight, np.float32(least) * (weight > 0), out=weight)
    open_ = weights[0]
    closed = weights[3]
    weights[4] = open_ * closed * closed * closed  # the boundary
    weights[5] = 1  # which makes every texel's alpha 1

    colours = np.zeros((6, 4), np.float32)
    colours[:5, :3] = (
        palette.open,
        palette.exploded,
        palette.flagged,
        palette.closed,
        palette.boundary,
    )
    colours[5, 3] = 1
    np.matmul(weights.T, colours, out=texels)

    if ripples.count:
        wave = ripple_sum(ripples, *cell_corners(grid))
        (moved,) = wave.nonzero()
        wave = wave[moved, None]
        tint = np.array(palette.tint, np.float32)
        texels[moved, :3] = texels[moved, :3] * shade_of(wave) + tint * tint_of(wave)
