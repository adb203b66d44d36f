"""Other players' replays, through ms_toollib.

That library aborts its whole process on a file that it cannot parse, so it runs in a child.
"""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

from gpucomb.compute.protocols import Backend
from gpucomb.errors import FormatError, require_extra
from gpucomb.formats.layout import Layout, new_game
from gpucomb.mines.game import Game
from gpucomb.mines.params import Status
from gpucomb.symbols import Symbol

SUFFIXES = ".avf", ".rmv", ".evf", ".mvf"  # two of these have no magic number to go by
_MAX_SECONDS = 20

# It prints the layout, the ending, and each click that changed the board. A click of level 1
# toggles a flag.
_CHILD = """
import json, sys, ms_toollib
video = getattr(ms_toollib, sys.argv[1].title() + "Video")(sys.argv[2])
video.parse()
video.analyse()
clicks = [
    (each.time, each.useful_level == 1, mouse.y // video.pix_size, mouse.x // video.pix_size)
    for each in video.events
    if each.useful_level and each.event.is_mouse()
    for mouse in [each.event.unwrap_mouse()]
]
print(json.dumps([[list(row) for row in video.board], video.rtime, video.is_completed, clicks]))
"""


def is_replay(path: Path) -> bool:
    """Tell whether a file is named as a replay."""
    return path.suffix.lower() in SUFFIXES


def read_replay(path: Path, backend: Backend) -> Game:
    """Play a replay to its end, and return the game with its moves. Raises FormatError."""
    require_extra("ms_toollib", "replays", "reading a replay")
    path.open("rb").close()  # so that a missing file is an OSError, as in every other format
    kind = path.suffix[1:].upper()
    command = [sys.executable, "-P", "-c", _CHILD, kind, str(path.resolve())]
    try:
        with tempfile.TemporaryDirectory() as folder:  # where an abort leaves its crash.log
            child = subprocess.run(
                command, cwd=folder, capture_output=True, timeout=_MAX_SECONDS, check=True
            )
        board, seconds, is_won, clicks = json.loads(child.stdout.splitlines()[-1])
        game = new_game(Layout(np.array(board) == -1), 1, backend)
        began = min(time for time, is_flag, *_ in clicks if not is_flag)  # as the clock does
        for time, is_flag, row, column in clicks:
            game.elapsed = min(max(game.elapsed, time - began), seconds)
            shown = game.symbol(row, column)
            if is_flag:
                game.mark(row, column, Symbol.HIDDEN if shown == Symbol.FLAG else Symbol.FLAG)
            else:
                (game.chord if shown <= Symbol.EIGHT else game.reveal)(row, column)
        game.elapsed = round(seconds, 3)
    except (subprocess.SubprocessError, ValueError, IndexError) as error:
        raise FormatError(
            f"{path}: it is damaged, or in a dialect of {kind} that ms_toollib cannot read"
        ) from error
    if (game.status == Status.WON) != is_won:
        raise FormatError(f"{path}: its clicks do not lead to the ending that it records")
    return game
