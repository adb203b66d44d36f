"""Every symbol can be read in every theme, judged from the pixels."""

from dataclasses import replace
from itertools import combinations

import numpy as np
import pytest

from gpucomb import Game, Symbol
from gpucomb.compute.glyphs import BITMAPS, FIRST_CLEAN_GLYPH
from gpucomb.render.mines.view import Detail, MinesView, Overlay
from gpucomb.render.quality import FULL
from gpucomb.render.themes import THEMES
from tests.render.scenes import picture, pixel_of

# A 0 is faint or blank on purpose, and a hidden cell shows nothing.
SYMBOLS = [symbol for symbol in Symbol if symbol not in (Symbol.ZERO, Symbol.HIDDEN)]


def luminance(pixels):
    """WCAG's relative luminance."""
    values = pixels[..., :3] / 255
    linear = np.where(values <= 0.04045, values / 12.92, ((values + 0.055) / 1.055) ** 2.4)
    return linear @ (0.2126, 0.7152, 0.0722)


def samples(view, light, cell, symbol):
    """Luminances across a cell, and which of them belong to its symbol."""
    if view.theme.is_smooth:  # the cell is one colour, which is the commonest
        points = [(x, z) for z in np.linspace(0.5, 6.5, 40) for x in np.linspace(0.1, 4.9, 40)]
        values = np.array([light[*map(int, pixel_of(view, cell, *at)[::-1])] for at in points])
        levels, counts = np.unique(values.round(2), return_counts=True)
        return values, abs(values - levels[counts.argmax()]) > 0.05
    style = view.theme.styles()[symbol]
    is_raised = np.array([BITMAPS[symbol] >> block & 1 for block in range(35)], bool)
    heights = 0.5 + (style["height"] + 0.5 * is_raised) * (view.detail is Detail.BLOCKS)
    points = [(block % 5 + 0.5, block // 5 + 0.5, heights[block]) for block in range(35)]
    return np.array([light[*map(int, pixel_of(view, cell, *at)[::-1])] for at in points]), is_raised


@pytest.mark.parametrize("has_blocks", [True, False])
@pytest.mark.parametrize("theme", THEMES)
def test_every_symbol_has_a_contrast_of_3_and_its_own_shape(canvas, theme, has_blocks):
    quality = FULL if has_blocks else replace(FULL, block_cells=0)
    view = MinesView(
        Game(7, 15, 1, grid="square", backend="cpu"), THEMES[theme], quality, (1280, 720)
    )
    cells = {
        symbol: (2 + 2 * (index // 7), 1 + 2 * (index % 7)) for index, symbol in enumerate(SYMBOLS)
    }
    view.pressed = Overlay.of({cell: symbol for symbol, cell in cells.items()}, view.cells.revision)
    light = luminance(picture(canvas, view))
    contrasts, shapes = {}, []
    for symbol, cell in cells.items():
        values, is_symbol = samples(view, light, cell, symbol)
        ink, plate = np.median(values[is_symbol]), np.median(values[~is_symbol])
        contrasts[symbol.name] = round((max(ink, plate) + 0.05) / (min(ink, plate) + 0.05), 2)
        shapes.append(abs(values - ink) < abs(values - plate))
    assert {name: contrast for name, contrast in contrasts.items() if contrast < 3} == {}
    assert all((first != second).any() for first, second in combinations(shapes, 2))


@pytest.mark.parametrize("theme", THEMES)
def test_a_flag_can_be_read_in_a_clean_sector(canvas, theme):
    view = MinesView(Game(7, 15, 1, grid="square", backend="cpu"), THEMES[theme], FULL, (1280, 720))
    flag = FIRST_CLEAN_GLYPH + Symbol.FLAG
    view.pressed = Overlay.of({(3, 7): flag}, view.cells.revision)
    values, is_flag = samples(view, luminance(picture(canvas, view)), (3, 7), flag)
    assert np.median(values[~is_flag]) + 0.05 >= 3 * (np.median(values[is_flag]) + 0.05)
