"""The ways to play and look: the window, the terminal, and the commands behind them."""
