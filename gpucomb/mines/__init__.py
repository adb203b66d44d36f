"""Minesweeper: the rules, which know no window.

game.py         Game, the public class
arguments.py    checking the arguments of Game and Batch
state.py        the rules, above either backend
transaction.py  making one change, whole or not at all
history.py      the steps for undo and redo
moves.py        the moves of a game, with their times
summary.py      where a game stands: winning and losing
params.py       the values that a game is made with
levels.py       the named board sizes
placement.py    laying the mines
no_guess.py     making a layout that logic alone can finish
openings.py     a layout's openings, and its 3BV
sectors.py      the cleared sectors of a large board
text.py         a board as text
pickling.py     a game as versioned data
position.py     Position: what a player sees, with no layout
visible.py      what hints and the renderer may read of a Game or a Position
batch.py        Batch, the public class for many small games
batch_state.py  a batch's state, above either backend
"""
