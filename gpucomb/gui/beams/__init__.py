"""The parts of the window that are particular to Beams.

window.py    The Puzzle menu, the keys, hints and the clock.
viewport.py  The pointer's drags.
"""
