"""Learn from the exact probabilities: `python examples/learn_probabilities.py [BACKEND]`.

The solver labels every hidden cell of every position, so each game teaches far more than its one
win or loss would. The model is a table of weights. A cell's risk is the logistic of one weight from
each neighbour, chosen by what that neighbour shows and how many hidden cells it touches. Further
layers also see how much risk the layer before gave those cells.
"""

import importlib
import sys
from typing import Any

import numpy as np

from gpucomb import Batch, Game, Symbol, evaluate, probabilities

BACKEND = sys.argv[1] if len(sys.argv) > 1 else "cpu"
STEPS = int(sys.argv[2]) if len(sys.argv) > 2 else 200
xp: Any = importlib.import_module("numpy" if BACKEND == "cpu" else "cupy")

BOARD: Any = {"level": "beginner", "backend": BACKEND}
GAMES = 64
LAYERS = 4
RISK_BINS = 32
BINS_A_MINE = 6
LEARNING_RATE = 0.03

# Each cell's neighbours by number. Short lists are padded with an extra cell, never hidden.
board = Game(level="beginner", backend="cpu")
CELLS = board.rows * board.columns
touching = [board.neighbours(*divmod(cell, board.columns)) for cell in range(CELLS)] + [[]]
numbered = [[row * board.columns + column for row, column in cells] for cells in touching]
NEIGHBOURS = xp.asarray([cells + [CELLS] * (6 - len(cells)) for cells in numbered]).T

weights = xp.zeros((LAYERS, len(Symbol) * 7 * RISK_BINS), xp.float32)
squared_errors = xp.ones(weights.shape, xp.float32)  # AdaGrad's: rare weights learn faster


def predict(boards: Any) -> tuple[Any, list[tuple[Any, Any]]]:
    """Return which cells are hidden and, for each layer, every cell's features and its risk."""
    symbols = xp.full((CELLS + 1, len(boards)), int(Symbol.MINE), xp.int32)
    symbols[:CELLS] = boards.reshape(-1, CELLS).T
    hidden = symbols == Symbol.HIDDEN
    clues = ((symbols * 7 + hidden[NEIGHBOURS].sum(0, dtype=xp.int32)) * RISK_BINS)[NEIGHBOURS]
    risk = xp.zeros(symbols.shape, xp.float32)
    layers = []
    for table in weights:
        others = risk[NEIGHBOURS].sum(0)[NEIGHBOURS] - risk
        features = clues + (others * BINS_A_MINE + 0.5).clip(0, RISK_BINS - 1).astype(xp.int32)
        risk = hidden / (1 + xp.exp(-table.take(features).sum(0)))
        layers.append((features, risk))
    return hidden, layers


def policy(boards: Any) -> Any:
    """Choose the hidden cell of least risk on each board."""
    hidden, layers = predict(boards)
    return xp.where(hidden, layers[-1][1], 2).argmin(0)


def test() -> str:
    """Play games that training never reaches, each from the same first cell."""
    games = Batch(8 * GAMES, seed=10**9, **BOARD)
    games.reveal(np.full(len(games), 2 * board.columns + 2))
    return str(evaluate(policy, games))


batch = Batch(GAMES, seed=0, **BOARD)
print(f"Before training: wins {test()}")
for _ in range(STEPS):
    batch.reveal(policy(batch.symbols()))
    batch.reset(batch.won | batch.lost)
    hidden, layers = predict(batch.symbols())
    exact = xp.zeros(hidden.shape, xp.float32)
    exact[:CELLS] = probabilities(batch).reshape(-1, CELLS).T
    for table, squares, (features, risk) in zip(weights, squared_errors, layers, strict=True):
        errors = xp.broadcast_to(xp.where(hidden, exact - risk, 0), features.shape)
        xp.add.at(squares, features, errors**2)
        xp.add.at(table, features, LEARNING_RATE * errors / xp.sqrt(squares[features]))
print(f"After {STEPS * GAMES:,} positions: wins {test()}")
