"""The player's files, which last between runs: settings, records and games in progress.

paths.py        Where the files are.
settings.py     settings.json.
records.py      Every finished game, and the best times.
best_games.py   The games behind the best times.
statistics.py   What the records add up to.
autosave.py     One window's game in progress.
locks.py        Which autosaves are in use.
saved_games.py  The list of games in progress.
preview.py      The small picture of each game in that list.
"""
