"""What a cell can show, and the 5 x 7 pictures of those symbols and of the lettering."""

from gpucomb.symbols import Symbol


def bitmaps_of(art: str) -> list[int]:
    """Pictures drawn side by side, each as an integer with bit 5 * row + column."""
    pictures = zip(*(line.split() for line in art.strip().splitlines()), strict=True)
    return [
        sum(1 << block for block, dot in enumerate("".join(rows)) if dot == "#")
        for rows in pictures
    ]


_DIGITS = bitmaps_of("""
    ..... ..... ..... ..... ..... ..... ..... ..... ..... .....
    .###. ..#.. .###. .###. .#.#. .###. .###. .###. .###. .###.
    .#.#. .##.. ...#. ...#. .#.#. .#... .#... ...#. .#.#. .#.#.
    .#.#. ..#.. .###. .###. .###. .###. .###. ...#. .###. .###.
    .#.#. ..#.. .#... ...#. ...#. ...#. .#.#. ..#.. .#.#. ...#.
    .###. .###. .###. .###. ...#. .###. .###. ..#.. .###. .###.
    ..... ..... ..... ..... ..... ..... ..... ..... ..... .....
""")

# From Symbol.HIDDEN to Symbol.WRONG_FLAG.
_MARKS = bitmaps_of("""
    ..... ..... ..... ..... ..#.. #####
    ..... ..... .###. #...# #.#.# #####
    ..... ..#.. .#.#. .#.#. .###. ##.##
    ..... .###. ...#. ..#.. ##.## #...#
    ..... ..#.. ..#.. .#.#. .###. ##.##
    ..... ..... ..... #...# #.#.# #####
    ..... ..... ..#.. ..... ..#.. #####
""")

_LETTERS = bitmaps_of("""
    ..... ..... ..... ..... ..... ..... ..... ..... ..... .....
    ..... .###. .###. .###. .###. .###. .#... .##.. .###. .#.#.
    ..... .#.#. .#... .#... .#... ..#.. .#... .#.#. .#... .#.#.
    .###. .###. .#... .##.. .##.. ..#.. .#... .##.. .###. .#.#.
    ..... .#.#. .#... .#... .#... ..#.. .#... .#.#. ...#. .#.#.
    ..... .#.#. .###. .###. .#... .###. .###. .#.#. .###. .###.
    ..... ..... ..... ..... ..... ..... ..... ..... ..... .....
""")

# Two more letters, a space, the keyboard's cursor, and the clock's colon.
_EXTRAS = bitmaps_of("""
    ..... ..... ..... ##.## .....
    .##.. .###. ..... #...# .....
    .#.#. .#.#. ..... ..... ..#..
    .#.#. .###. ..... ..... .....
    .#.#. .#... ..... ..... ..#..
    .##.. .#... ..... #...# .....
    ..... ..... ..... ##.## .....
""")

_ALPHABET, _CLOCK_FACE = "0123456789-ACEFILRSUDP ", ":0123456789"

# The solver's front, a hint that is safe, one that is a guess, and a pressed cell.
_AIDS = bitmaps_of("""
    ..... ##### #.#.# .....
    ..... #...# ..... .....
    .###. #...# #...# .....
    .#.#. #.#.# ..#.. .....
    .###. #...# #...# .....
    ..... #...# ..... .....
    ..... ##### #.#.# .....
""")

# A chance is a gauge that fills from the bottom, a block for every thirty-fifth begun.
_GAUGES = [(1 << 35) - (1 << 35 - blocks) for blocks in range(1, 36)]

# A glyph is an index into BITMAPS: the symbols by their values, the aids, and then the lettering.
BITMAPS = (*_DIGITS[:9], *_MARKS, *_AIDS, *_GAUGES, *_DIGITS, *_LETTERS, *_EXTRAS, *_DIGITS)
FRONTIER, SAFE, GUESS, PRESSED, FIRST_GAUGE = range(len(Symbol), len(Symbol) + 5)
CELL_GLYPHS = FIRST_GAUGE + len(_GAUGES)
CURSOR = CELL_GLYPHS + len(_ALPHABET)  # the clock's glyphs follow it
GLYPH_BLOCKS = 35
LETTER_PITCH = 4


def spell(text: str) -> list[int]:
    """The glyphs of a line of lettering."""
    return [CELL_GLYPHS + _ALPHABET.index(character) for character in text]


def spell_time(seconds: int) -> list[int]:
    minutes, hours = seconds // 60, min(seconds // 3600, 9999)
    face = f"{hours}:{minutes % 60:02}" if hours else str(minutes)
    return [CURSOR + 1 + _CLOCK_FACE.index(character) for character in f"{face}:{seconds % 60:02}"]
