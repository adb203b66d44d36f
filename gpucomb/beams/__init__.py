"""Beams, the energy puzzle: its rules, generator and solver, which know no window.

puzzle.py        Beams, the public class
state.py         the rules, the beams and the history
generate.py      making a puzzle, and making its solution unique
solved_board.py  the covered board that the generator fills and repairs
logic.py         solving, by narrowing the bounds on each beam
hints.py         the first wrong beam, or a forced step
clues.py         reading clues from an array
url.py           Wall Logic URLs
pickling.py      a puzzle as versioned data
"""
