"""Drawing a game into a picture. It needs an OpenGL context, but no window.

Each game has a view and a scene. The view knows what is where in the picture, and uses no OpenGL,
so mouse input can share it. The scene draws a view, with the passes in gl/.
"""
