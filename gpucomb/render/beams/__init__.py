"""How Beams is laid out and drawn.

view.py    The puzzle as layers of glyphs.
glyphs.py  The glyphs' shapes and colours.
gates.py   How far each gate has closed.
scene.py   A frame.
"""
