"""From a game to a picture. It needs an OpenGL context, and no window."""
