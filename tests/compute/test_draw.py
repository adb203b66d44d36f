"""The kernels of the three levels of detail."""

import math

import numpy as np
import pytest

from gpucomb import Game, Symbol
from gpucomb.compute.draw_types import INSTANCE, STYLE, GlyphGrid
from gpucomb.compute.select import open_backend
from gpucomb.glyphs import BITMAPS
from gpucomb.mines.game import state_of
from gpucomb.render.ripples import RippleSet
from gpucomb.render.themes import MINECOMB, NEON

SHEET = GlyphGrid(5, 7, (6, 8), (4, 0), (-20, 0, -15), 1.5)
GLYPHS = np.arange(35, dtype=np.uint8).reshape(5, 7) % len(BITMAPS)
DROPS = [((4.0 * n, 3.0 * n + 0.3), -0.09 * n) for n in range(10)]


def ripples(unit=1):
    ripples = RippleSet()
    for point, began in DROPS:
        ripples.add(np.array(point), began)
    return ripples.rings(0.05, (0, 0), unit)


def run(name, kernel, *inputs, out):
    backend = open_backend(name)
    inputs = [backend.asarray(i, i.dtype) if isinstance(i, np.ndarray) else i for i in inputs]
    out = backend.asarray(out, out.dtype)
    getattr(backend.draw, kernel)(*inputs, out)
    return backend.to_host(out).view(np.float32)


def test_blocks_sink_and_darken_by_the_ripple_formula(backend):
    styles = MINECOMB.styles()
    out = np.zeros(35 * 35, INSTANCE)
    blocks = run(backend, "blocks", GLYPHS, styles, SHEET, ripples(), out=out).reshape(
        5, 7, 7, 5, 8
    )
    assert styles.dtype == STYLE
    for row, column, down, across in np.ndindex(5, 7, 7, 5):
        x, z = 6 * column + across, 8 * row + down + 4 * (column % 2 == 0)
        wave = 0
        for point, began in DROPS:
            age = 0.05 - began
            if 0 < (d := 50 * age - math.dist(point, (x, z))) < 10:
                wave += (1 - math.cos(2 * math.pi * d / 10)) * (1 - age**2)
        style = styles[GLYPHS[row, column]]
        raised = BITMAPS[GLYPHS[row, column]] >> 5 * down + across & 1
        place = -20 + 1.5 * x, 1.5 * (style["height"] + (raised - wave) / 2), -15 + 1.5 * z
        colour = style["raised" if raised else "plain"] * (1 - 0.05 * wave)
        block = blocks[row, column, down, across]
        np.testing.assert_allclose(block[[0, 1, 2, 4, 5, 6]], (*place, *colour), atol=1e-4)


@pytest.mark.parametrize("unit", [1, 2.5])
def test_the_twins_agree(unit):
    shares = np.random.default_rng(0).dirichlet([1] * 4, (5, 7)).astype(np.float32)
    shares[shares < 0.1] = 0
    for kernel, inputs, out in [
        ("blocks", (GLYPHS, NEON.styles()), np.zeros(35 * 35, INSTANCE)),
        ("sprites", (GLYPHS,), np.zeros(35, INSTANCE)),
        ("overview", (shares, NEON.overview), np.zeros((35, 4), np.float32)),
    ]:
        cpu, cuda = (
            run(name, kernel, *inputs, SHEET, ripples(unit), out=out.copy())
            for name in ("cpu", "cuda")
        )
        assert cpu.any()
        np.testing.assert_allclose(cuda, cpu, atol=1e-4, err_msg=kernel)


@pytest.mark.parametrize("side", [1, 2, 4, 8, 32, 64, 128, 512])
def test_summaries_count_what_the_cells_show(backend, side):
    game = Game(150, 200, "11%", seed=5, lives=None, backend=backend)
    game.reveal(np.arange(150), np.arange(150) + 50)
    game.mark(np.arange(150), 199, Symbol.FLAG)
    game.mark(np.arange(150), 190, Symbol.UNSURE)
    shown = game.symbols()
    kinds = [shown <= 8, shown == 13, shown == 10, (shown == 9) | (shown == 11)]
    rows, columns = range(70 // side * side, 150, side), range(130 // side * side, 200, side)
    expected = [
        [[kind[r : r + side, c : c + side].mean() for kind in kinds] for c in columns] for r in rows
    ]
    state = state_of(game)
    np.testing.assert_allclose(
        state.backend.to_host(state.bin_counts(rows, columns)), expected, atol=1e-6
    )
