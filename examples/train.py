"""Train a Minesweeper player from scratch, on rewards alone: `python examples/train.py [BACKEND]`.

The player passes messages between neighbours. In each layer, a cell's risk is the logistic of a sum
of weights, one from each neighbour. The weight is looked up by what that neighbour shows, how many
hidden cells it touches, and how much risk the layer before gave the others of those. It opens the
cell of least risk, and every layer learns from whether that was a mine. It is told no rule.
"""

import importlib
import sys
from typing import Any

import gymnasium

from gpucomb import Game, Symbol

BACKEND = sys.argv[1] if len(sys.argv) > 1 else "cpu"
EPOCHS = int(sys.argv[2]) if len(sys.argv) > 2 else 9
xp: Any = importlib.import_module("numpy" if BACKEND == "cpu" else "cupy")

LEVEL = "beginner"
GAMES = 500
FIRST_STEPS = 16  # of the first epoch; each takes twice as many as the last
FIRST_CELL = 2 * 9 + 2  # of each test game: it decides the layout, and the solver starts there
LAYERS = 4
RISK_BINS = 32
BINS_A_MINE = 6
LEARNING_RATE = 0.15

# Each cell's neighbours by number. Short lists are padded with an extra cell, never hidden.
board = Game(level=LEVEL, backend="cpu")
CELLS = board.rows * board.columns
touching = [board.neighbours(*divmod(cell, board.columns)) for cell in range(CELLS)] + [[]]
numbered = [[row * board.columns + column for row, column in cells] for cells in touching]
NEIGHBOURS = xp.asarray([cells + [CELLS] * (6 - len(cells)) for cells in numbered]).T

weights = xp.zeros((LAYERS, len(Symbol) * 7 * RISK_BINS), xp.float32)
squared_errors = xp.ones(weights.shape, xp.float32)  # AdaGrad's: rare weights learn faster


def choose(boards: Any) -> tuple[Any, list[tuple[Any, Any]]]:
    """Return a cell for each board and, for each layer, that cell's features and its risk."""
    symbols = xp.full((CELLS + 1, GAMES), int(Symbol.MINE), xp.int32)  # the extra cell is no clue
    symbols[:CELLS] = boards.reshape(GAMES, CELLS).T
    hidden = symbols == Symbol.HIDDEN
    clues = ((symbols * 7 + hidden[NEIGHBOURS].sum(0, dtype=xp.int32)) * RISK_BINS)[NEIGHBOURS]
    risk = xp.zeros(symbols.shape, xp.float32)
    layers = []
    for table in weights:
        others = risk[NEIGHBOURS].sum(0)[NEIGHBOURS] - risk
        features = clues + (others * BINS_A_MINE + 0.5).clip(0, RISK_BINS - 1).astype(xp.int32)
        risk = hidden / (1 + xp.exp(-table.take(features).sum(0)))
        layers.append((features, risk))
    cells = xp.where(hidden, risk, 2).argmin(0)
    games = xp.arange(GAMES)
    return cells, [(features[:, cells, games], risk[cells, games]) for features, risk in layers]


def make_games(mode: str) -> Any:
    """Make the vector environment, with a mode of autoreset."""
    name = "gpucomb.gym:gpucomb/Minesweeper-v0"
    return gymnasium.make_vec(name, GAMES, level=LEVEL, backend=BACKEND, autoreset_mode=mode)


def win_rate(games: Any) -> float:
    """Play each test game to its end. Training never reaches these seeds."""
    games.reset(seed=10**9)
    boards, _, is_over, _, _ = games.step(xp.full(GAMES, FIRST_CELL))
    while not is_over.all():
        boards, _, is_over, _, _ = games.step(choose(boards)[0])
    return 1 - float((boards == Symbol.EXPLODED).sum()) / GAMES


training = make_games("SameStep")
testing = make_games("Disabled")
boards, _ = training.reset(seed=0)
print(f"{0:>9,} steps: wins {win_rate(testing):.1%}")
for epoch in range(EPOCHS):
    for _ in range(FIRST_STEPS * 2**epoch):
        cells, layers = choose(boards)
        boards, rewards, *_ = training.step(cells)
        for table, squares, (features, risk) in zip(weights, squared_errors, layers, strict=True):
            errors = xp.broadcast_to((rewards < 0) - risk, features.shape)
            xp.add.at(squares, features, errors**2)
            xp.add.at(table, features, LEARNING_RATE * errors / xp.sqrt(squares[features]))
    steps = FIRST_STEPS * (2 ** (epoch + 1) - 1) * GAMES
    print(f"{steps:>9,} steps: wins {win_rate(testing):.1%}", flush=True)
