"""Where a seed puts the mines: as docs/seeds.md says, evenly, and clear of the first cell."""

import hashlib
from collections import Counter
from math import comb, isqrt

import numpy as np
import pytest
from scipy import stats

from gpucomb import Game
from gpucomb.mines.levels import LEVELS
from tests.reference import neighbours


def layout_of(*arguments, first=(0, 0), **options):
    """Make a game, reveal its first cell, and return its mines."""
    game = Game(*arguments, **options)
    game.reveal(*first)
    return game.mine_mask()


def word(key, index):
    """Compute one output of SplitMix64."""
    x = (key + (index + 1) * 0x9E3779B97F4A7C15) % 2**64
    x = (x ^ (x >> 30)) * 0xBF58476D1CE4E5B9 % 2**64
    x = (x ^ (x >> 27)) * 0x94D049BB133111EB % 2**64
    return x ^ (x >> 31)


def is_scattered(key, density, rows, cell):
    """Tell whether the scatter picks a cell."""
    row, column = cell
    word_number = column // 64 * rows + row
    pick = 0
    for digit in range(12):
        bit = (word(key, 12 * word_number + digit) >> (column % 64)) & 1
        if (density >> digit) & 1:
            pick |= bit
        else:
            pick &= bit
    return pick


def documented_layout(rows, columns, mines, seed, kept_clear):
    """Follow docs/seeds.md, one cell at a time, and return the set of mines."""
    allowed = set(np.ndindex(rows, columns)) - set(kept_clear)
    wanted = min(mines, len(allowed) - mines)
    density = 4096 * max(0, wanted - 3 * isqrt(wanted)) // len(allowed)
    for attempt in range(99):
        key = word(word(seed, 0), attempt)
        picks = {cell for cell in allowed if is_scattered(word(key, 0), density, rows, cell)}
        if len(picks) <= wanted:
            break
    for round_number in range(1, 999):
        missing = wanted - len(picks)
        draws = [word(word(key, round_number), n) % (rows * columns) for n in range(missing)]
        picks |= {divmod(draw, columns) for draw in draws} & allowed
    return picks if wanted == mines else allowed - picks


@pytest.mark.parametrize("mines", [0, 5, 200, 700, 1300])
def test_the_layout_is_the_documented_one(backend, grid, mines):
    kept_clear = [(7, 64), *neighbours(grid, (10, 140), 7, 64)]
    mask = layout_of(10, 140, mines, first=(7, 64), grid=grid, seed=2**64 - 1, backend=backend)
    expected = documented_layout(10, 140, mines, 2**64 - 1, kept_clear)
    assert set(map(tuple, np.argwhere(mask))) == expected


@pytest.mark.parametrize(
    ("size", "options", "digest"),
    [
        ((8, 21, 30), {"seed": 0}, "657067aea670a3fe"),
        ((16, 30, 99), {"seed": 1, "grid": "square", "start": "safe"}, "4600588672e8eb2e"),
        ((200, 300, "18%"), {"seed": 2**63, "start": "any"}, "86bfe6192800215c"),
        ((70, 70, "80%"), {"seed": 12345}, "d683cec5f794cf92"),
    ],
)
def test_a_seed_keeps_its_layout_for_ever(backend, size, options, digest):
    mask = layout_of(*size, first=(3, 4), backend=backend, **options)
    assert hashlib.sha256(mask.tobytes()).hexdigest()[:16] == digest


@pytest.mark.parametrize("level", LEVELS)
def test_every_level_opens(backend, grid, level):
    game = Game(*LEVELS[level], grid=grid, backend=backend)
    game.reveal(3, 4)
    assert game.mine_mask().sum() == LEVELS[level].mines
    assert game.symbols()[3, 4] == 0


@pytest.mark.parametrize("first", [(0, 0), (2, 63), (2, 64), (4, 65)])
def test_the_fullest_boards_keep_what_promise_they_can(backend, grid, first):
    opening = sorted([first, *neighbours(grid, (5, 66), *first)])
    options = {"first": first, "grid": grid, "backend": backend}
    safe = np.argwhere(~layout_of(5, 66, 330 - len(opening), **options))
    assert list(map(tuple, safe)) == opening
    for start, mines in (("opening", 331 - len(opening)), ("opening", 329), ("safe", 329)):
        mask = layout_of(5, 66, mines, start=start, **options)
        assert mask.sum() == mines
        assert not mask[first]


@pytest.mark.parametrize(("mines", "start", "free"), [(2, "any", 8), (5, "safe", 7)])
def test_every_small_layout_is_equally_likely(mines, start, free):
    masks = (layout_of(2, 4, mines, seed=seed, start=start, backend="cpu") for seed in range(1200))
    counts = Counter(mask.tobytes() for mask in masks)
    assert len(counts) == comb(free, mines)
    assert stats.chisquare(list(counts.values())).pvalue > 0.001


def test_large_layouts_are_even_and_independent():
    options = {"start": "any", "backend": "cpu"}
    masks = np.array([layout_of(40, 130, 1300, seed=seed, **options) for seed in range(400)])
    for axes in (0, (0, 1), (0, 2)):  # by cell, by column and by row
        counts = masks.sum(axis=axes).ravel()
        statistic = stats.chisquare(counts).statistic / 0.75  # a cell's variance is p (1 - p)
        assert 0.0005 < stats.chi2.cdf(statistic, counts.size - 1) < 0.9995
    for axis, shift in ((0, 1), (1, 1), (2, 1), (2, 64)):  # the next seed, row, column and word
        assert (masks & np.roll(masks, shift, axis)).mean() == pytest.approx(1 / 16, abs=0.0006)


@pytest.mark.parametrize(
    ("size", "mines", "count"),
    [((8, 21), None, 30), ((16, 42), None, 120), ((10, 10), "18%", 18), ((3, 3), "50%", 5)],
)
def test_densities_round_to_the_nearest_count(size, mines, count):
    assert Game(*size, mines, backend="cpu").mines == count


@pytest.mark.parametrize("start", ["opening", "safe", "any"])
def test_every_tiny_board_gets_all_its_mines(backend, grid, start):
    options = {"grid": grid, "start": start, "backend": backend}
    for rows, columns in [(1, 1), (1, 2), (2, 1), (1, 3), (2, 2), (3, 3)]:
        middle = rows // 2, columns // 2
        for mines in range(rows * columns):
            assert layout_of(rows, columns, mines, first=middle, **options).sum() == mines
