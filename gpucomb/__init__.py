"""Hexagonal Minesweeper in glowing, rippling blocks, living on the GPU."""

from gpucomb.beams.puzzle import Beams
from gpucomb.errors import BackendError, FormatError
from gpucomb.formats.dispatch import load
from gpucomb.mines.batch import Batch
from gpucomb.mines.game import Game
from gpucomb.mines.moves import Move
from gpucomb.mines.openings import openings, three_bv
from gpucomb.mines.params import Status
from gpucomb.mines.position import Position
from gpucomb.pictures.picture import picture
from gpucomb.solver.evaluation import Evaluation, evaluate
from gpucomb.solver.hints import Hint, hint
from gpucomb.solver.play import Report
from gpucomb.solver.public import probabilities, solve
from gpucomb.solver.review import Grade, review
from gpucomb.solver.steps import solve_steps
from gpucomb.symbols import Symbol
from gpucomb.system.versions import VERSION

__all__ = [
    "BackendError",
    "Batch",
    "Beams",
    "Evaluation",
    "FormatError",
    "Game",
    "Grade",
    "Hint",
    "Move",
    "Position",
    "Report",
    "Status",
    "Symbol",
    "evaluate",
    "hint",
    "load",
    "openings",
    "picture",
    "probabilities",
    "review",
    "solve",
    "solve_steps",
    "three_bv",
]
__version__ = VERSION
