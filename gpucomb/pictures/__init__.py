"""Pictures and videos of a game, with no display. Importing this loads no OpenGL."""
