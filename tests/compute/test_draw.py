"""The drawing kernels of the three levels of detail, and the bins that the overview draws."""

import math

import numpy as np
import pytest

from gpucomb import Game, Symbol
from gpucomb.compute.draw_types import INSTANCE, STYLE, GlyphGrid
from gpucomb.compute.glyphs import BITMAPS
from gpucomb.compute.select import open_backend
from gpucomb.mines.game import state_of
from gpucomb.render.ripples import RippleSet
from gpucomb.render.themes import MINECOMB, NEON

GRID = GlyphGrid(5, 7, pitch=(6, 8), column_offset=(4, 0), origin=(-20, 0, -15), scale=1.5)
GLYPHS = np.arange(35, dtype=np.uint8).reshape(5, 7) % len(BITMAPS)
# Each ripple's centre, and the time at which it began.
RIPPLE_STARTS = [((4.0 * n, 3.0 * n + 0.3), -0.09 * n) for n in range(10)]
NOW = 0.05


def ripples(unit=1):
    ripple_set = RippleSet()
    for centre, began in RIPPLE_STARTS:
        ripple_set.add(np.array(centre), began)
    return ripple_set.rings(NOW, (0, 0), unit)


def reference_wave(x, z):
    """Compute the ripples' depth at a point, by the plain formula."""
    wave = 0
    for centre, began in RIPPLE_STARTS:
        age = NOW - began
        behind = 50 * age - math.dist(centre, (x, z))
        if 0 < behind < 10:
            wave += (1 - math.cos(2 * math.pi * behind / 10)) * (1 - age**2)
    return wave


def draw(backend_name, kernel, *inputs, out):
    """Run a drawing kernel on NumPy arrays, and return what it wrote, as floats."""
    backend = open_backend(backend_name)

    def upload(value):
        return backend.asarray(value, value.dtype) if isinstance(value, np.ndarray) else value

    out = upload(out)
    getattr(backend.draw, kernel)(*map(upload, inputs), out)
    return backend.to_host(out).view(np.float32)


def test_blocks_sink_and_darken_by_the_ripple_formula(backend):
    styles = MINECOMB.styles()
    assert styles.dtype == STYLE
    out = np.zeros(35 * 35, INSTANCE)
    blocks = draw(backend, "blocks", GLYPHS, styles, GRID, ripples(), out=out)
    blocks = blocks.reshape(5, 7, 7, 5, 8)
    for row, column, down, across in np.ndindex(5, 7, 7, 5):
        x = 6 * column + across
        z = 8 * row + down + (4 if column % 2 == 0 else 0)
        wave = reference_wave(x, z)
        glyph = GLYPHS[row, column]
        style = styles[glyph]
        is_raised = (int(style["bitmap"]) >> (5 * down + across)) & 1
        y = style["height"] + (0.5 if is_raised else 0) - wave / 2
        position = (-20 + 1.5 * x, 1.5 * y, -15 + 1.5 * z)
        colour = style["raised" if is_raised else "plain"] * (1 - 0.05 * wave)
        block = blocks[row, column, down, across]
        np.testing.assert_allclose(block[0:3], position, atol=1e-4)
        np.testing.assert_allclose(block[4:7], colour, atol=1e-4)


@pytest.mark.parametrize("unit", [1, 2.5])
def test_the_twins_agree(unit):
    fractions = np.random.default_rng(0).dirichlet([1] * 4, (5, 7)).astype(np.float32)
    fractions[fractions < 0.1] = 0
    for kernel, inputs, out in [
        ("blocks", (GLYPHS, NEON.styles()), np.zeros(35 * 35, INSTANCE)),
        ("sprites", (GLYPHS,), np.zeros(35, INSTANCE)),
        ("overview", (fractions, NEON.overview), np.zeros((35, 4), np.float32)),
    ]:
        cpu = draw("cpu", kernel, *inputs, GRID, ripples(unit), out=out.copy())
        cuda = draw("cuda", kernel, *inputs, GRID, ripples(unit), out=out.copy())
        assert cpu.any()
        np.testing.assert_allclose(cuda, cpu, atol=1e-4, err_msg=kernel)


@pytest.mark.parametrize("side", [1, 2, 4, 8, 32, 64, 128, 512])
def test_bins_count_what_the_cells_show(backend, side):
    game = Game(150, 200, "11%", seed=5, lives=None, backend=backend)
    game.reveal(np.arange(150), np.arange(150) + 50)
    game.mark(np.arange(150), 199, Symbol.FLAG)
    game.mark(np.arange(150), 190, Symbol.UNSURE)
    shown = game.symbols()
    is_other = (shown == Symbol.HIDDEN) | (shown == Symbol.UNSURE)
    kinds = [shown <= Symbol.EIGHT, shown == Symbol.EXPLODED, shown == Symbol.FLAG, is_other]

    def fractions(top, left):
        return [kind[top : top + side, left : left + side].mean() for kind in kinds]

    rows = range(70 // side * side, 150, side)
    columns = range(130 // side * side, 200, side)
    expected = [[fractions(top, left) for left in columns] for top in rows]
    state = state_of(game)
    counted = state.backend.to_host(state.bin_counts(rows, columns))
    np.testing.assert_allclose(counted, expected, atol=1e-6)
