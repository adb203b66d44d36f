"""`gpucomb play`: a game in a window or, where there can be none, in the terminal."""

import sys

from gpucomb.cli.beams import run_beams
from gpucomb.cli.terminal import play_in_terminal
from gpucomb.errors import GraphicsError, error_message
from gpucomb.formats.dispatch import holds_beams
from gpucomb.gui.display import window_support
from gpucomb.progress_line import terminal_progress
from gpucomb.session.mines import MinesSession
from gpucomb.session.options import BoardOptions


def run_play(board: BoardOptions, theme: str | None, in_terminal: bool) -> None:
    """Play until the player leaves."""
    if in_terminal:
        play_in_terminal(_new_session(board))
    elif board.file and holds_beams(board.file):
        for name in board.given:
            option = f"--{name} {getattr(board, name)}"
            raise ValueError(f"{option} contradicts {board.file}, which holds a Beams puzzle")
        run_beams(str(board.file), theme=theme, backend=board.backend)
    else:
        _play_in_window(board, theme)


def _play_in_window(board: BoardOptions, theme: str | None) -> None:
    try:
        quality, card = window_support(wants_card=board.backend != "cpu")
    except GraphicsError as error:
        session = _new_session(board)
        print(f"gpucomb: {error_message(error)}, so the game is played here", file=sys.stderr)
        play_in_terminal(session)
        return
    from gpucomb.gui.application import Application  # only now, since it loads Qt and VisPy

    application = Application(board.open_backend(card), quality, theme)
    with terminal_progress():
        application.open_mines(board)
    application.run()


def _new_session(board: BoardOptions) -> MinesSession:
    with terminal_progress():
        game = board.make_game(board.open_backend())
    return MinesSession(game, seed_was_chosen=board.seed is not None)
