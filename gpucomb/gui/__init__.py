"""The Qt application and its windows.

display.py              Whether there can be a window.
application.py          Opens and owns the windows.
signals.py              Ctrl+C, SIGTERM and SIGHUP.
tasks.py                The queue that runs long work while the windows stay alive.
window.py               GameWindow: the menus, files and closing that all windows share.
viewport.py             A window's OpenGL part, with zooming and panning.
status_bar.py           The status line.
autosave_controller.py  When a game is saved.
actions.py              Adds menu entries and shortcuts.
dialogs.py              Questions, warnings, file dialogs and the help page.
saved_games_dialog.py   The list of games in progress.
about.py                The icon, and the About box.
mines/, beams/          Each game's own window.
"""
