"""The solver's public functions that take one game or a batch of them."""

from gpucomb import validate
from gpucomb.compute.types import Array
from gpucomb.mines.batch import Batch
from gpucomb.mines.game import Game, state_of
from gpucomb.mines.position import Position
from gpucomb.solver.batches import batch_probabilities, solve_batch
from gpucomb.solver.play import Report, Solver
from gpucomb.solver.probabilities import probabilities_of


def solve(game: Game | Batch, guess: bool = False) -> Report:
    """Play a game in place, from where it stands, using only what a player knows.

    It clears the marks, opens the cells that it proves safe, and flags the mines that it proves.
    All that is one step for undo. Ctrl+C takes back what it did since its last guess.

    Args:
        game: A Game, or a Batch of them. A new game is started if its first reveal is promised
            safe, or if `guess` is true.
        guess: If false, stop when logic can do no more, and never explode a mine. If true, guess
            at those points, and play on until the game is won or lost.

    Returns:
        A Report, with `rounds` (how many times deduction ran until it stalled) and `guesses` (how
        many reveals were not proved safe). `game.status` tells the outcome. For a Batch they
        are arrays, and the call waits for the card.

    Raises:
        TypeError: If `game` is neither, or `guess` is not True or False.
        ValueError: If it starts a "no-guess" game whose mines are too dense for one.
    """
    guess = validate.boolean("guess", guess)
    if isinstance(game, Batch):
        return solve_batch(game, guess)
    validate.instance("game", game, Game)
    with state_of(game).lock:
        solver = Solver(game, guess)
        while solver.advance():
            pass
    return Report(solver.rounds, solver.guesses)


def probabilities(game: Game | Position | Batch) -> Array:
    """Compute each cell's exact probability of being a mine.

    It uses only what a player knows: the numbers shown, the exploded mines and the total number of
    mines. Every layout that fits those is taken as equally likely, and marks are ignored.

    Args:
        game: A Game, a Position or a Batch. It is not changed.

    Returns:
        A NumPy array of shape (rows, columns), with NaN where a cell is open. A value is exactly
        0 or 1 only where that is certain. A Batch gives an array of its own backend, of shape
        (count, rows, columns), and waits for the card.

    Raises:
        TypeError: If `game` is none of those.
        ValueError: If a Position has no total of mines, or no layout fits it. The message then
            names the numbers that conflict.
        RuntimeError: If the board has over 2**22 cells, or its frontier is too long or too tangled
            to count in a few seconds. `hint` still works on such a game.
    """
    return batch_probabilities(game) if isinstance(game, Batch) else probabilities_of(game)
