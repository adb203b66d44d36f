"""The glyphs: pictures of 5 x 7 blocks, for the symbols, the overlays and the lettering.

A glyph is an index into BITMAPS, and a bitmap tells which of the 35 blocks are raised.
"""

from gpucomb.symbols import Symbol

GLYPH_BLOCKS = 35
LETTER_PITCH = 4  # in blocks; neighbouring letters share their blank edge column


def bitmaps_of(art: str) -> list[int]:
    """Read pictures that are drawn side by side, each as an integer with bit 5 * row + column."""
    lines = [line.split() for line in art.strip().splitlines()]
    bitmaps = []
    for picture_rows in zip(*lines, strict=True):
        dots = "".join(picture_rows)
        bitmaps.append(sum(1 << block for block, dot in enumerate(dots) if dot == "#"))
    return bitmaps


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

# Two more letters, a space, a comma, the keyboard's cursor, and the clock's colon.
_EXTRAS = bitmaps_of("""
    ..... ..... ..... ..... ##.## .....
    .##.. .###. ..... ..... #...# .....
    .#.#. .#.#. ..... ..... ..... ..#..
    .#.#. .###. ..... ..... ..... .....
    .#.#. .#... ..... ..... ..... ..#..
    .##.. .#... ..... ..#.. #...# .....
    ..... ..... ..... .#... ##.## .....
""")

# The characters of the counter and of the clock, in the order of their glyphs.
_ALPHABET = "0123456789-ACEFILRSUDP ,"
_CLOCK_ALPHABET = ":0123456789"
_MAX_HOURS = 9999

# The solver's frontier, and a pressed cell.
_OVERLAYS = bitmaps_of("""
    ..... .....
    ..... .....
    .###. .....
    .#.#. .....
    .###. .....
    ..... .....
    ..... .....
""")

# A symbol's glyph is its own value. A picture appears once for each of its colours.
_SYMBOLS = (*_DIGITS[:9], *_MARKS)
_CELL_BITMAPS = (*_SYMBOLS, *_OVERLAYS, *_SYMBOLS, *_SYMBOLS)
BITMAPS = (*_CELL_BITMAPS, *_DIGITS, *_LETTERS, *_EXTRAS, *_DIGITS)

FRONTIER = len(Symbol)
PRESSED = FRONTIER + 1
FIRST_CLEAN_GLYPH = PRESSED + 1  # add a symbol, for its glyph in a clean sector
FIRST_SCARRED_GLYPH = FIRST_CLEAN_GLYPH + len(Symbol)  # and in a stripe of a scarred one
CELL_GLYPHS = len(_CELL_BITMAPS)  # how many glyphs a cell can show; the lettering follows them
CURSOR = CELL_GLYPHS + len(_ALPHABET)
_FIRST_CLOCK_GLYPH = CURSOR + 1


def spell(text: str) -> list[int]:
    """Return the glyphs of a line of lettering."""
    return [CELL_GLYPHS + _ALPHABET.index(character) for character in text]


def spell_time(seconds: int) -> list[int]:
    """Return the clock's glyphs for a time, as m:ss or h:mm:ss."""
    minutes, seconds = divmod(seconds, 60)
    hours, minutes = divmod(minutes, 60)
    if hours:
        text = f"{min(hours, _MAX_HOURS)}:{minutes:02}:{seconds:02}"
    else:
        text = f"{minutes}:{seconds:02}"
    return [_FIRST_CLOCK_GLYPH + _CLOCK_ALPHABET.index(character) for character in text]
