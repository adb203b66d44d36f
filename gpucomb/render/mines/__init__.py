"""How Minesweeper is laid out, picked and drawn."""
