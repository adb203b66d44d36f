"""Damage to any one row of a valid board gives a refusal, or a board of the same size."""

import random
from itertools import chain

import numpy as np
import pytest

from gpucomb import FormatError, Game, Position
from gpucomb.compute.select import open_backend
from gpucomb.formats.dispatch import open_text
from gpucomb.grid import neighbour_sums
from gpucomb.mines.text import CHARACTERS

NOTES = ["<- stuck here", "# last row", "(edge)", "ok", "2027-01-02", "3", "!", "note 12"]
LABELS = ["Row 1:", "Board", "#", ">", "7", "12.", "a)", "this is the row that I meant"]
KINDS = ["dots", "letters", "bits", "counts", "floats", "position", "printed"]
WRONG = '01239*.#F?xo-/_:,; \t"eE\u00e9'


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


def boards(kind, rng, count=150, longest_side=7):
    """Yield the lines above the rows, and the rows."""
    for _ in range(count):
        mines = rng.random(rng.integers(2, longest_side + 1, 2)) < 0.25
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


def damages(row):
    """List all the damaged forms of a row, by the kind of damage."""
    gaps, places = ["", " ", "   ", ",", "\t"], range(len(row))
    return [
        [f"{row}{gap}{note}" for gap in gaps for note in NOTES],
        [f"{label}{gap}{row}" for gap in gaps for label in LABELS],
        [f"{row[:at]}{wrong}{row[at + 1 :]}" for at in places for wrong in WRONG],
        [f"{row[:at]}{row[at + 1 :]}" for at in places],
    ]


def shape_of(lines):
    try:
        board = open_text("\n".join(lines), open_backend("cpu"))
    except FormatError:
        return None
    assert isinstance(board, Game | Position)
    return board.shape


def check(head, rows, index, damaged, shape):
    lines = [*head, *rows[:index], damaged, *rows[index + 1 :]]
    assert shape_of(lines) in (None, shape), "\n".join(lines)


@pytest.mark.parametrize("kind", KINDS)
def test_a_damaged_row_is_never_passed_over(kind):
    chance = random.Random(0)
    valid = 0
    for head, rows in boards(kind, np.random.default_rng(0)):
        shape = shape_of(head + rows)
        valid += shape is not None
        for _ in range(20 if shape else 0):
            index = chance.choice([0, len(rows) - 1, chance.randrange(len(rows))])
            check(head, rows, index, chance.choice(chance.choice(damages(rows[index]))), shape)
    assert valid > 130


@pytest.mark.parametrize("kind", KINDS)
def test_no_damage_to_a_tiny_board_makes_another_board(kind):
    """A short row is the likeliest to become a size, a banner or a date, so all forms are tried."""
    valid = 0
    for head, rows in boards(kind, np.random.default_rng(1), count=24, longest_side=3):
        if shape := shape_of(head + rows):
            valid += 1
            for index in (0, len(rows) - 1):
                for damaged in chain(*damages(rows[index])):
                    check(head, rows, index, damaged, shape)
    assert valid > 15


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("2,1\n0,0", "line 1 is ambiguous: it could be the size"),
        ("1,1\n,#", "line 1 is ambiguous: it could be the size"),
        ("3 2\n# 1\n1 1\n0 0", "line 1 is ambiguous: it could be the size"),
        ("1,3,\n#,3,#", "line 1 is ambiguous: it could be the size"),
        ("0,1,2\n0,0,1", "line 1 is ambiguous: it could head the columns"),
        ("1234\n1###", "line 1 is ambiguous: it could head the columns"),
        ("3x3\n###\n232\n000", "line 1 is ambiguous: it could be the size"),
        ("*,*\n#,2,2", "line 1 is not a row"),
        ("**\n#22", "line 1 is not a row"),
        ("1.000e+00,0.000e+00\n0.000e+00-0.000e+00", "line 2 .*'-' is no cell"),
        ("100900\n010000", "ambiguous: MBF in hex, or the rows"),
        ("31\n11\n00\n00", "ambiguous: MBF in hex, or the rows"),
    ],
)
def test_a_mistyped_row_is_not_taken_for_another_form(text, cause):
    with pytest.raises(FormatError, match=cause):
        open_text(text, open_backend("cpu"))
