"""Keeping a game that is played at a keyboard, as a window keeps its own."""

import signal
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import NoReturn

from gpucomb.compute.protocols import Backend
from gpucomb.errors import error_message, tell
from gpucomb.mines.game import Game
from gpucomb.mines.levels import MARATHON
from gpucomb.options.board import BoardOptions
from gpucomb.session.base import GIVE_UP_QUESTION
from gpucomb.session.mines import MinesSession
from gpucomb.storage.autosave import (
    AutosaveFile,
    ending_signals,
    question_before_storing,
    stored_viewpoint,
)
from gpucomb.storage.saved_games import waiting_marathon

# Nothing runs while the terminal waits for a line, so a quicker save is made after every move.
_MAX_SECONDS_AFTER_EVERY_MOVE = 1


class _Ended(BaseException):
    """Raised by a signal. Like KeyboardInterrupt, it takes back a move that is under way."""


class TerminalAutosave:
    """The autosave of a terminal's games. `confirm` asks the player a question."""

    def __init__(self, confirm: Callable[[str], bool]) -> None:
        self._file = AutosaveFile(Game)
        self._confirm = confirm
        self._viewpoint: object = None  # a window's, which is kept for it
        self._stored_at = time.monotonic()
        self._has_warned = False
        self._has_left = False
        self._is_resumed = False

    def resume(self, board: BoardOptions, backend: Backend) -> MinesSession | None:
        """Carry on with the game that a window would, given these options. There may be none."""
        opened = None
        if board.file is None and not board.given:
            opened = self._file.resume(backend, tell)
        elif board.file is None and board.given == ["level"] and board.level == MARATHON:
            saved = waiting_marathon()
            question = "A marathon is in progress ({}), and is kept either way. Resume it?"
            if saved and saved.path and self._confirm(question.format(saved.progress)):
                opened = self._file.take_over(saved.path, backend)
        if opened is None:
            return None
        session = MinesSession(opened.game)
        session.resume(opened.game, opened.metadata)
        session.set_paused(False)
        self._viewpoint = stored_viewpoint(opened.metadata)
        self._is_resumed = True
        print("Carrying on where you left off. n is a new game.")
        return session

    @contextmanager
    def keeping(self, session: MinesSession) -> Iterator[None]:
        """Save the game if the `with` ends before the player has left it, as on a hang-up."""

        def end(*_: object) -> NoReturn:
            for number in outer:  # a second signal must not stop the save
                signal.signal(number, signal.SIG_IGN)
            raise _Ended

        session.put_away = lambda: self._put_away(session)
        outer = {number: signal.getsignal(number) for number in ending_signals()}
        try:
            with suppress(_Ended):
                for number in outer:
                    signal.signal(number, end)
                try:
                    yield
                finally:  # the terminal may have gone, and its signal be still to come
                    for number in outer:
                        signal.signal(number, signal.SIG_IGN)
        finally:
            if not self._has_left:
                self._store(session)
                self._file.release()
            for number, handler in outer.items():
                signal.signal(number, handler)

    def after_move(self, session: MinesSession) -> None:
        """Save the game now, if that is quick or due."""
        file = self._file
        is_quick = file.seconds_to_store(session) < _MAX_SECONDS_AFTER_EVERY_MOVE
        is_due = time.monotonic() - self._stored_at > file.seconds_between_stores(session)
        if not question_before_storing(session) and (
            is_quick or is_due or not session.needs_autosave
        ):
            self._store(session)
            self._stored_at = time.monotonic()

    def may_start_another(self, session: MinesSession) -> bool:
        """Ask before a small game that was resumed is given up. A large one is kept anyway."""
        would_lose = self._is_resumed and session.needs_autosave and not session.is_large
        self._is_resumed = would_lose and not self._confirm(GIVE_UP_QUESTION)
        return not self._is_resumed

    def leave(self, session: MinesSession) -> bool:
        """Keep the game as the player quits. Tell whether they still want to."""
        self._has_left = self._put_away(session)
        return self._has_left

    def _put_away(self, session: MinesSession) -> bool:
        """Keep a game for later, and tell whether it may be left."""
        question = question_before_storing(session)
        if question is None or self._confirm(question):
            self._has_warned = False
            if not self._store(session) and not self._confirm("Leave the game anyway?"):
                return False
        self._file.release()
        self._viewpoint = None
        return True

    def _store(self, session: MinesSession) -> bool:
        try:
            self._file.store(session, self._viewpoint)
        except OSError as error:
            if not self._has_warned:
                tell(f"the game could not be saved ({error_message(error)})")
            self._has_warned = True
            return False
        return True
