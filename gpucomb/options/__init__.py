"""What the user asks for, on the command line or in a dialog.

parsing.py  Reads typed values, such as 1e4, 18% and 10m.
board.py    BoardOptions, which makes the game that the options describe.
"""
