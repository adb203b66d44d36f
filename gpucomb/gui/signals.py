"""Handling Ctrl+C, and a request to end, while Qt's event loop sleeps."""

import signal
import socket
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from PySide6.QtCore import QSocketNotifier, QTimer

from gpucomb.storage.autosave import ending_signals


@contextmanager
def signals_handled_by(handler: Callable[[int], None]) -> Iterator[None]:
    """Call a handler from the event loop, with the number of each SIGINT, SIGTERM or SIGHUP.

    Python handles a signal only when it next runs, and an idle window never runs it. So the
    signal is also made to write to a socket, which wakes Qt.
    """

    def defer(number: int, _: object) -> None:
        QTimer.singleShot(0, lambda: handler(number))

    reader, writer = socket.socketpair()
    with reader, writer:
        writer.setblocking(False)
        notifier = QSocketNotifier(reader.fileno(), QSocketNotifier.Type.Read)
        notifier.activated.connect(lambda: reader.recv(64))
        outer_wakeup = signal.set_wakeup_fd(writer.fileno())
        outer_handlers = {
            number: signal.signal(number, defer) for number in (signal.SIGINT, *ending_signals())
        }
        try:
            yield
        finally:
            for number, outer_handler in outer_handlers.items():
                signal.signal(number, outer_handler)
            signal.set_wakeup_fd(outer_wakeup)
            notifier.setEnabled(False)
