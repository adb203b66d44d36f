"""Hexagonal Minesweeper in glowing, rippling blocks, living on the GPU."""

from gpucomb.errors import BackendError, FormatError
from gpucomb.glyphs import Symbol
from gpucomb.mines.game import Game, Status

__all__ = ["BackendError", "FormatError", "Game", "Status", "Symbol"]
__version__ = "0.1.0"
