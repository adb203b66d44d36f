"""What Minesweeper's help page says."""

from gpucomb.gui.dialogs import UNDO_CONTROL, Control

RULES = (
    "Open every cell that has no mine. A number tells how many of a cell's neighbours are mines. "
    "A chord opens the rest of them, once that many are flagged."
)
CONTROLS = (
    Control("Reveal, or chord on a number", "Left button", "Space or Enter"),
    Control("Mark", "Right button, Ctrl-click or Alt-click", "F"),
    Control("Chord", "Middle button, or left and right", "C"),
    Control("Move the cursor", "", "Arrow keys"),
    Control("Zoom", "Wheel or pinch", "+ and -"),
    Control("Pan", "Drag, or click the minimap", "W, A, S and D"),
    Control("Fit the board; go to a cell", "", "Home; G"),
    Control("New game; the same board", "Click a cell after the end", "F2; F3"),
    Control("Custom board; best times", "", "F4; F8"),
    Control("Export the layout; play Beams", "", "Ctrl+E; Ctrl+B"),
    Control("Pause", "Minimise", "P"),
    Control("Hint; probabilities", "", "H; O"),
    Control("Autoplay; step; speed", "", "F5; F6; [ and ]"),
    UNDO_CONTROL,
)
