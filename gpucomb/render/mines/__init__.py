"""How Minesweeper is laid out, picked and drawn.

view.py          What is where in the picture.
viewpoint.py     Close-ups, and the view that an autosave keeps.
picking.py       The cell under a pixel.
advice.py        The overlay of a hint and of the probabilities.
scene.py         A frame, at the level of detail that the view calls for.
sprites.py       The middle level of detail.
overview.py      The far level of detail, and the minimap.
decals.py        Smooth pictures that lie on cells.
artwork.py       Paints those pictures.
sector_lines.py  The outlines of sectors.
flat_image.py    A picture that needs no OpenGL.
"""
