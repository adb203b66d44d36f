"""Letting the solver play many seeded games: here, in other processes, or on a cluster."""
