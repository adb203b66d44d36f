"""Damage to any one row of a valid board gives a refusal, or a board of the same size."""

import random

import numpy as np
import pytest

from gpucomb import FormatError, Game, Position
from gpucomb.compute.select import open_backend
from gpucomb.formats.dispatch import open_text
from gpucomb.grid import neighbour_sums
from gpucomb.mines.text import CHARACTERS

NOTES = ["<- stuck here", "# last row", "(edge)", "ok", "2027-01-02", "3", "!", "note 12"]
LABELS = ["Row 1:", "Board", "#", ">", "7", "12.", "a)", "this is the row that I meant"]
WRONG = '0129*.#F?xo-_:,; \t"eE\u00e9'


def cells_of(kind, mines, rng):
    """Each cell of a layout, as one kind of text grid writes it."""
    counts = neighbour_sums("square", mines).astype(str)
    if kind == "position":
        is_hidden = mines | (rng.random(mines.shape) < rng.random() / 2)
        return np.where(is_hidden, np.where(rng.random(mines.shape) < 0.1, "F", "#"), counts)
    safe, mine = {"dots": ".*", "letters": "_x", "bits": "01", "counts": (counts, "*")}.get(
        kind, ("0.000e+00", "1.000e+00")
    )
    return np.where(mines, mine, safe)


def boards(kind, rng):
    """Yield the lines above the rows, and the rows."""
    for _ in range(150):
        mines = rng.random(rng.integers(2, 8, 2)) < 0.25
        mines[0, 0], mines[-1, -1] = rng.permutation([True, False])
        if kind == "printed":
            symbols = np.vectorize(CHARACTERS.index)(cells_of("position", mines, rng))
            lines = str(Position(symbols, grid=rng.choice(["hex", "square"]))).splitlines()
            yield lines[:2], lines[2:]
            continue
        separators = [" ", ",", ";", "\t", ", "] + [""] * 3 * (kind != "floats")
        separator = rng.choice(separators)
        title = [["My best board"], ["# grid: square"], []][rng.integers(3)]
        yield title, [separator.join(row) for row in cells_of(kind, mines, rng)]


def damaged(row, chance):
    at = chance.randrange(len(row))
    gap = chance.choice(["", " ", "   ", ",", "\t"])
    return chance.choice(
        [
            f"{row}{gap}{chance.choice(NOTES)}",
            f"{chance.choice(LABELS)}{gap}{row}",
            f"{row[:at]}{chance.choice(WRONG)}{row[at + 1 :]}",
            f"{row[:at]}{row[at + 1 :]}",
        ]
    )


def shape_of(lines):
    try:
        board = open_text("\n".join(lines), open_backend("cpu"))
    except FormatError:
        return None
    assert isinstance(board, Game | Position)
    return board.shape


@pytest.mark.parametrize(
    "kind", ["dots", "letters", "bits", "counts", "floats", "position", "printed"]
)
def test_a_damaged_row_is_never_passed_over(kind):
    chance = random.Random(0)
    valid = 0
    for head, rows in boards(kind, np.random.default_rng(0)):
        shape = shape_of(head + rows)
        valid += shape is not None
        for _ in range(20 if shape else 0):
            index = chance.choice([0, len(rows) - 1, chance.randrange(len(rows))])
            lines = [*head, *rows[:index], damaged(rows[index], chance), *rows[index + 1 :]]
            assert shape_of(lines) in (None, shape), "\n".join(lines)
    assert valid > 130
