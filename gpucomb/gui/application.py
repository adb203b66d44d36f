"""Opening the window on a new, loaded or resumed game, and running it until it closes."""

import signal
import socket
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial

from PySide6.QtCore import QSocketNotifier, QTimer
from PySide6.QtGui import QColor, QPalette

from gpucomb import progress
from gpucomb.beams.puzzle import Beams
from gpucomb.compute.select import open_backend
from gpucomb.gui import dialogs
from gpucomb.gui.beams.window import open_beams
from gpucomb.gui.display import start_qt
from gpucomb.gui.mines.window import MinesWindow
from gpucomb.gui.window import GameWindow
from gpucomb.mines.game import Game
from gpucomb.progress_line import terminal_progress
from gpucomb.render.quality import Quality
from gpucomb.render.themes import THEMES
from gpucomb.session.mines import MinesSession
from gpucomb.session.options import BoardOptions
from gpucomb.storage.autosave import AutosaveFile
from gpucomb.storage.settings import Settings

Complain = Callable[[str], None]


def play_in_window(
    board: BoardOptions, theme: str | None, quality: Quality, card: int | None
) -> None:
    def make(settings: Settings, on_warning: Complain) -> GameWindow:
        table = _first_table(board, card, settings, autosave := AutosaveFile(), on_warning)
        return MinesWindow(table, THEMES[theme or settings["theme"]], quality, settings, autosave)

    _run(make)


def play_beams(
    puzzle: Beams | None,
    difficulty: int | None,
    seed: int | None,
    quality: Quality,
    card: int | None,
) -> None:
    backend = open_backend("auto", card)
    _run(partial(open_beams, puzzle, backend, quality, difficulty=difficulty, seed=seed))


def _run(make: Callable[[Settings, Complain], GameWindow]) -> None:
    application = start_qt()
    application.setStyle("Fusion")  # the one style that follows a palette everywhere
    application.setPalette(QPalette(QColor("#262c3f"), QColor("#11141f")))
    window: GameWindow | None = None
    failures: list[BaseException] = []

    def on_warning(text: str) -> None:
        print(f"gpucomb: {text}", file=sys.stderr)
        QTimer.singleShot(0, lambda: dialogs.tell(window, text) if window else None)

    def fail(_: object, error: BaseException, __: object) -> None:
        """Qt would print a handler's exception and carry on, in every frame."""
        failures.append(error)
        application.exit()

    window = make(Settings(on_warning), on_warning)
    outer_hook, sys.excepthook = sys.excepthook, fail
    try:
        with _signals_go_to(_interrupt), progress.watched_by(None):
            window.show()
            application.exec()
    finally:
        sys.excepthook = outer_hook
        for each in GameWindow.opened:
            each.surface.close_scene()
    if failures:
        raise failures[0]


def _first_table(
    board: BoardOptions,
    card: int | None,
    settings: Settings,
    autosave: AutosaveFile,
    on_warning: Callable[[str], None],
) -> MinesSession:
    if board._replace(backend=None) == BoardOptions():  # plain `gpucomb` carries on
        backend = board.open_backend(card)
        with terminal_progress():
            resumed = autosave.resume(Game, backend, on_warning)
        if resumed:
            table = MinesSession(resumed.game, seed_was_chosen=False)
            table.restore_metadata(resumed.metadata)
            return table
        board = board._replace(**{term: settings[term] for term in ("level", "grid", "start")})
    table = MinesSession(game := board.make_game(board.open_backend(card)), board.seed is not None)
    if board.file:
        table.seat(game, loaded=True)
    return table


def _interrupt(number: int) -> None:
    """Ctrl+C stops long work. With none, it closes the windows, as a request to end always does."""
    dialog, busy = (
        start_qt().activeModalWidget(),
        [each for each in GameWindow.opened if each.tasks.busy],
    )
    if number == signal.SIGINT and busy and not dialog:
        busy[0].stop()
        return
    for window in filter(None, (dialog, *GameWindow.opened)):
        window.close()


@contextmanager
def _signals_go_to(handler: Callable[[int], None]) -> Iterator[None]:
    """Python handles a signal only once it runs again, so have the signal wake Qt's idle loop."""

    def handle(number: int, _: object) -> None:
        QTimer.singleShot(0, lambda: handler(number))

    reader, writer = socket.socketpair()
    with reader, writer:
        writer.setblocking(False)
        notifier = QSocketNotifier(reader.fileno(), QSocketNotifier.Type.Read)
        notifier.activated.connect(lambda: reader.recv(64))
        outer_socket = signal.set_wakeup_fd(writer.fileno())
        outer = {
            number: signal.signal(number, handle) for number in (signal.SIGINT, signal.SIGTERM)
        }
        try:
            yield
        finally:
            for number, outer_handler in outer.items():
                signal.signal(number, outer_handler)
            signal.set_wakeup_fd(outer_socket)
            notifier.setEnabled(False)
