"""The constants by which the solver guesses, on the host and on a card.

They were tuned for the win rate on square expert, which `gpucomb solve --games N` measures.
solver/guessing.py imports them, and kernels/exact/guessing.cuh is compiled with them.
"""

# With no more layouts than this, the endgame is searched. 1,000 won only 0.02 points more.
ENDGAME_LAYOUTS = 250

# A cell's rank is its safety, raised by this share if the cell is sure to be a 0.
ZERO_BONUS = 0.05
# The best-ranked cells are the candidates. Eight won 0.18 points less than sixteen.
CANDIDATES = 24
LEAST_RANK_SHARE = 0.8  # of the best rank

# A position is worth the safety of its best next move, blended with that of the second best.
SECOND_SHARE = 0.4
PROGRESS_BONUS = 0.03  # is added if a next move is proved safe
PLENTY_BONUS = 0.03  # is added, at most, if many are
# A cell that can show only one number tells nothing, and keeps this share of its score.
DEAD_SHARE = 0.25
# Once a cell's higher numbers together are this rare, they are taken to be like the last.
UNLIKELY = 0.003
