"""Beams, the energy puzzle: its rules, generator and solver, which know no window."""
