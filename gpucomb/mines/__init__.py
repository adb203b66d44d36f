"""Minesweeper: the rules, which know no window."""
