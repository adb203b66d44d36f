"""How Beams is laid out and drawn."""
