"""The benchmark and the burn-in: work that is checked, and then timed.

options.py                           what was asked for
one_device.py, several_cards.py      a run, with card_table.py and watchdog.py
board.py, bandwidth.py, frames.py    the timed rows, with small_games.py, small_solver.py, timing.py
burn_in.py                           the turns of board_rounds.py, products.py and copies.py
checks.py, memory_test.py            the checks of a board; error_log.py counts what they find
sensors.py, health.py                a card's readings, and the verdict on them
report.py, comparison.py, plot.py    the JSON, and what is made of it
"""
