"""The far level of detail: one texel for each bin that `bin_counts` counted."""

import numpy as np

from gpucomb.compute.cpu.glyph_grid import Floats, cell_corners, ripple_sum, shade_of, tint_of
from gpucomb.compute.draw_types import Colour, GlyphGrid, Palette, Ripples

# The least weights of open, exploded and flagged cells in a texel, if its bin has any. They make
# one cell among a million still show.
_LEAST_WEIGHTS = (0.05, 0.5, 0.1)


def colour_bins(
    fractions: Floats,
    outcomes: Floats | None,
    palette: Palette,
    shows_last: bool,
    first_diagonal: int,
) -> Floats:
    """Return each bin's colour: a matrix product of weights and colours, and what is painted on."""
    rows, columns, _ = fractions.shape
    weights = np.empty((6, rows * columns), np.float32)
    weights[:4] = fractions.reshape(-1, 4).T
    for weight, least in zip(weights[:3], _LEAST_WEIGHTS, strict=True):
        weight[:] = _noticeable(weight, least)
    open_ = weights[0]
    closed = weights[3]
    weights[4] = open_ * closed * closed * closed  # the boundary
    weights[5] = 1  # which makes every texel's alpha 1

    table = np.zeros((6, 4), np.float32)
    table[:4, :3] = palette.open, palette.exploded, palette.flagged, palette.closed
    table[4, :3] = palette.boundary
    table[5, 3] = 1
    colours: Floats = weights.T @ table

    def paint(colour: Colour, weight: Floats) -> None:
        (bins,) = (weight != 0).nonzero()
        under = colours.take(bins, axis=0)
        colours[bins] = under + weight[bins, None] * (np.array((*colour, 1), np.float32) - under)

    if outcomes is not None:
        clean, scarred, mine, _ = outcomes.reshape(-1, 4).T
        strength = np.where(clean + scarred > 0.999999, np.float32(0.9), np.float32(0.5))
        paint(palette.clean, strength * _noticeable(clean, 0.25))
        if scarred.any():
            diagonals = np.add.outer(np.arange(rows), np.arange(columns)).ravel() + first_diagonal
            paint(palette.scarred, strength * _noticeable(scarred, 0.25) * (diagonals & 2 != 0))
        paint(palette.mine, _noticeable(mine, 0.15))
    if shows_last:
        paint(palette.last, (closed > 0).astype(np.float32))
    return colours.reshape(rows, columns, 4)


def overview(
    colours: Floats, palette: Palette, grid: GlyphGrid, ripples: Ripples, texels: Floats
) -> None:
    """Write each bin's colour, shaded by the ripples."""
    texels[:] = colours.reshape(-1, 4)
    if ripples.count:
        wave = ripple_sum(ripples, *cell_corners(grid))
        (moved,) = wave.nonzero()
        wave = wave[moved, None]
        tint = np.array(palette.tint, np.float32)
        texels[moved, :3] = texels[moved, :3] * shade_of(wave) + tint * tint_of(wave)


def _noticeable(fractions: Floats, least: float) -> Floats:
    """Raise each fraction above 0 to at least `least`. A multiplication avoids a branch a bin."""
    return np.asarray(np.maximum(fractions, np.float32(least) * (fractions > 0)))
