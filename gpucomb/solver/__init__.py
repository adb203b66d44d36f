"""Logic and chance: playing a game by itself, hints, and exact probabilities."""
