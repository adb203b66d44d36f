"""File formats: gpucomb's own saves, and the boards that players exchange (docs/formats.md).

dispatch.py     choosing a format, to open or to save
comb.py         the .comb container
compression.py  compressing a .comb's chunks
mines_save.py   a game of Minesweeper in a .comb
beams_save.py   a Beams puzzle in a .comb
layout.py       what the other readers return, and their shared checks
mbf.py          MBF, as bytes or in hex
tatham.py       the game IDs of Simon Tatham's Mines
pttacg.py       PTTACG links
mine_file.py    the .mine files of other solvers
replays.py      other players' replays
printed.py      what `print(game)` writes
text_grid.py    a layout or a position as a grid of characters
text_lines.py   taking in a text, and the grammar of a row
text_rows.py    finding the one board in a text
text_notes.py   the lines that are no rows, such as titles
"""
