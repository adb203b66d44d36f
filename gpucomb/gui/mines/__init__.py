"""The parts of the window that are particular to Minesweeper.

window.py              The window for a game, with its menus and keys.
position_window.py     The window for a position.
review_window.py       The window for a review.
timeline.py            A review's timeline.
viewport.py            Takes Qt's mouse events, and moves the keyboard's cursor.
mouse.py               Tells clicks from drags, with no Qt.
solver_controller.py   Hints, probabilities and autoplay.
flight_controller.py   Animates a flight of the camera.
score_controller.py    A large board's score and goals.
results_controller.py  Records a finished game, and judges a loss.
results_panel.py       The panel that shows the results.
figure_row.py          A row of large figures.
statistics_dialog.py   The statistics.
times_plot.py          The plot of the latest games.
custom_dialog.py       Asks for a custom board.
dialogs.py             The best times, and "Go to cell".
help.py                The help page.
"""
