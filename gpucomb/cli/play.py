"""`gpucomb play`: a game in a window or, where there can be none, in the terminal."""

import io
import sys

from gpucomb.cli.analyse import print_analysis
from gpucomb.cli.beams import run_beams
from gpucomb.cli.terminal import autosave_at_keyboard, play_in_terminal
from gpucomb.errors import GraphicsError, error_message, tell
from gpucomb.formats.dispatch import holds_beams
from gpucomb.gui.display import window_support
from gpucomb.mines.game import Game
from gpucomb.options.board import BoardOptions
from gpucomb.session.mines import MinesSession
from gpucomb.solver.analysis import analyse
from gpucomb.system.progress_line import terminal_progress


def run_play(board: BoardOptions, theme: str | None, in_terminal: bool) -> None:
    """Play until the player leaves."""
    if in_terminal:
        _play_in_terminal(board)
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
        _play_in_terminal(board, f"{error_message(error)}, so the game is played here")
        return
    from gpucomb.gui.application import Application  # only now, since it loads Qt and VisPy

    application = Application(board.open_backend(card), quality, theme)
    with terminal_progress():
        application.open_mines(board)
    application.run()


def _play_in_terminal(board: BoardOptions, notice: str | None = None) -> None:
    """Play a game or, since a position cannot be played, print its analysis."""
    if isinstance(sys.stdin, io.TextIOWrapper):
        sys.stdin.reconfigure(errors="replace")
    backend = board.open_backend()
    autosave = autosave_at_keyboard()
    with terminal_progress():
        try:
            resumed = autosave.resume(board, backend) if autosave else None
        except EOFError:  # in answer to a question
            return
        game = resumed.game if resumed else board.make_game_or_position(backend)
    if notice:  # only now, so that a mistake in the options is the one thing said
        tell(notice)
    if isinstance(game, Game):
        session = resumed or MinesSession(game, seed_was_chosen=board.seed is not None)
        if board.file and autosave:
            session.load(game)  # so that it is saved only once it has changed
        play_in_terminal(session, autosave)
        return
    with terminal_progress():
        analysis = analyse(game)
    print_analysis(game, analysis)
