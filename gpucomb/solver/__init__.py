"""The Minesweeper solver: automatic play, hints and exact probabilities.

public.py, evaluation.py   `solve`, `probabilities` and `evaluate`; batches.py does them for a Batch
play.py, steps.py          the solver's loop, and that loop at a pace that can be watched
knowledge.py, local.py     what a player knows of a board, or of one area
counting.py                exact counts, which probabilities.py turns to a whole board
guessing.py                the best guess, with lookahead.py, endgame.py and dead_cells.py
hints.py, evidence.py      hints, and the clues behind a proof or a conflict
analysis.py                all that is said of a position
safe_cells.py              the nearest safe cell
review.py                  the grade of each move
verdict.py                 whether a loss was forced

The frontier is the hidden cells that touch an open number, and the interior is all other hidden
cells. The two simple rules that do most of the work are kernels: see kernels/clue_rules.cuh.
"""
