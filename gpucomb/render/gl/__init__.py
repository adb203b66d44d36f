"""The OpenGL passes that both games are drawn with."""
