"""The parts of the window that are particular to Beams."""
