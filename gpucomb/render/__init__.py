"""Drawing a game into a picture, with an OpenGL context but no window.

Each game has a view and a scene. The view knows what is where in the picture, and uses no OpenGL,
so mouse input can share it. The scene draws a view.

view.py     What a scene needs of a view.
camera.py   Panning, zooming, and converting between the board and pixels.
flight.py   The camera's path to a distant cell.
ripples.py  The ripples that are running.
styles.py   What a theme is.
themes.py   The four themes.
quality.py  How much work a frame may take.
gl/         The OpenGL contexts and passes.
mines/      Minesweeper's view and scene.
beams/      Beams' view and scene.
"""
