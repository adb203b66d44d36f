"""Pictures and videos of a game, with no display. Importing this loads no OpenGL.

picture.py          `gpucomb.picture`, and PNG files.
video.py            A GIF or an MP4 of the solver at work, or of a player's game.
drawing.py          The OpenGL contexts that are kept between pictures.
foreign_context.py  Sets the caller's own context aside meanwhile.
"""
