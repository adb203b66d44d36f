"""Ways to give NumPy large arrays to work on. A card needs none of them, so they have no kernel."""
