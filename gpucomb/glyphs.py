"""What a cell can show, and the 5 x 7 pictures of those symbols and of the lettering."""

from enum import IntEnum


class Symbol(IntEnum):
    """What a cell shows. The values 0 to 8 are an open cell's count of neighbouring mines."""

    ZERO = 0
    ONE = 1
    TWO = 2
    THREE = 3
    FOUR = 4
    FIVE = 5
    SIX = 6
    SEVEN = 7
    EIGHT = 8
    HIDDEN = 9
    FLAG = 10
    UNSURE = 11
    MINE = 12
    EXPLODED = 13
    WRONG_FLAG = 14


def _bitmaps(art: str) -> list[int]:
    """Pictures drawn side by side, each as an integer with bit 5 * row + column."""
    pictures = zip(*(line.split() for line in art.strip().splitlines()), strict=True)
    return [
        sum(1 << block for block, dot in enumerate("".join(rows)) if dot == "#")
        for rows in pictures
    ]


_DIGITS = _bitmaps("""
    ..... ..... ..... ..... ..... ..... ..... ..... ..... .....
    .###. ..#.. .###. .###. .#.#. .###. .###. .###. .###. .###.
    .#.#. .##.. ...#. ...#. .#.#. .#... .#... ...#. .#.#. .#.#.
    .#.#. ..#.. .###. .###. .###. .###. .###. ...#. .###. .###.
    .#.#. ..#.. .#... ...#. ...#. ...#. .#.#. ..#.. .#.#. ...#.
    .###. .###. .###. .###. ...#. .###. .###. ..#.. .###. .###.
    ..... ..... ..... ..... ..... ..... ..... ..... ..... .....
""")

# From Symbol.HIDDEN to Symbol.WRONG_FLAG.
_MARKS = _bitmaps("""
    ..... ..... ..... ..... ..#.. #####
    ..... ..... .###. #...# #.#.# #####
    ..... ..#.. .#.#. .#.#. .###. ##.##
    ..... .###. ...#. ..#.. ##.## #...#
    ..... ..#.. ..#.. .#.#. .###. ##.##
    ..... ..... ..... #...# #.#.# #####
    ..... ..... ..#.. ..... ..#.. #####
""")

_LETTERS = _bitmaps("""
    ..... ..... ..... ..... ..... ..... ..... ..... ..... .....
    ..... .###. .###. .###. .###. .###. .#... .##.. .###. .#.#.
    ..... .#.#. .#... .#... .#... ..#.. .#... .#.#. .#... .#.#.
    .###. .###. .#... .##.. .##.. ..#.. .#... .##.. .###. .#.#.
    ..... .#.#. .#... .#... .#... ..#.. .#... .#.#. ...#. .#.#.
    ..... .#.#. .###. .###. .#... .###. .###. .#.#. .###. .###.
    ..... ..... ..... ..... ..... ..... ..... ..... ..... .....
""")

_ALPHABET = "0123456789-ACEFILRSU"

# The solver's front, a hint that is safe, and one that is a guess.
_AIDS = _bitmaps("""
    ..... ##### #.#.#
    ..... #...# .....
    .###. #...# #...#
    .#.#. #.#.# ..#..
    .###. #...# #...#
    ..... #...# .....
    ..... ##### #.#.#
""")

# A chance is a gauge that fills from the bottom, a block for every thirty-fifth begun.
_GAUGES = [(1 << 35) - (1 << 35 - blocks) for blocks in range(1, 36)]

# A glyph is an index into BITMAPS: the symbols by their values, the aids, and then the lettering.
BITMAPS = (*_DIGITS[:9], *_MARKS, *_AIDS, *_GAUGES, *_DIGITS, *_LETTERS)
FRONT, SAFE, GUESS, FIRST_GAUGE = range(len(Symbol), len(Symbol) + 4)
CELL_GLYPHS = FIRST_GAUGE + len(_GAUGES)
GLYPH_BLOCKS = 35
LETTER_PITCH = 4


def spell(text: str) -> list[int]:
    """The glyphs of a line of lettering."""
    return [CELL_GLYPHS + _ALPHABET.index(character) for character in text]
