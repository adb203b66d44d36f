"""A game being played: input, the clock and what must be saved. Nothing here loads Qt."""
