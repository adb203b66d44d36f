"""The Minesweeper solver: automatic play, hints and exact probabilities.

play.py, hints.py and probabilities.py hold the three public functions. They look at a game through
a Knowledge (knowledge.py), which covers the whole board or one area of it (local.py). counting.py
turns its clues into probabilities, and guessing.py and endgame.py choose a guess.

The frontier is the hidden cells that touch an open number, and the interior is all other hidden
cells. The two simple rules that do most of the work are kernels: see kernels/clue_rules.cuh.
"""
