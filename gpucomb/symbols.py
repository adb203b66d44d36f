"""The symbols that a Minesweeper cell can show."""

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


# How a mark cycles.
NEXT_MARK = {Symbol.HIDDEN: Symbol.FLAG, Symbol.FLAG: Symbol.UNSURE, Symbol.UNSURE: Symbol.HIDDEN}
