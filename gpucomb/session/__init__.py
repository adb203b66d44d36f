"""One player's games, with the clock and what must be saved. Nothing here loads Qt.

base.py      Session: what a window, the terminal and the autosave need of any game.
mines.py     Minesweeper: clicks, the clock, and the next game.
beams.py     Beams: drags and keys become stretches.
position.py  A position, which is analysed and not played.
review.py    A finished game, move by move.
goals.py     The near goals of a large board.
ranking.py   Why a game sets no record.
figures.py   A finished game's figures, in words.
autoplay.py  The solver, at a pace that can be watched.
"""
