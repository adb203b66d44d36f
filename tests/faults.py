"""Ways to make a move go wrong at a chosen moment."""

import resource
import signal
import sys
from contextlib import contextmanager, suppress
from itertools import count

from tests.hardware import ROOT


@contextmanager
def at_line(number, act, package=""):
    """Call `act` at the nth line that runs in a package of gpucomb. Yields whether it was reached.

    Python drops a trace function that raises, so `act` runs once at most.
    """
    folder = str(ROOT / "gpucomb" / package)
    lines = count()
    reached = []

    def trace(frame, event, _):
        if not frame.f_code.co_filename.startswith(folder):
            return None
        if event == "line" and next(lines) == number:
            reached.append(frame.f_code.co_name)
            act()
        return trace

    outer = sys.gettrace()
    sys.settrace(trace)
    try:
        yield reached
    finally:
        sys.settrace(outer)


def count_lines(move, game, package=""):
    """How many lines a move runs in a package of gpucomb."""
    folder = str(ROOT / "gpucomb" / package)
    lines = count()

    def trace(frame, event, _):
        if not frame.f_code.co_filename.startswith(folder):
            return None
        if event == "line":
            next(lines)
        return trace

    outer = sys.gettrace()
    sys.settrace(trace)
    try:
        with suppress(MemoryError):
            move(game)
    finally:
        sys.settrace(outer)
    return next(lines)


@contextmanager
def files_limited_to(size):
    """Act as a full disk does: a write past this size is cut short, and the next one fails."""
    outer = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, outer[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, outer)


def press_ctrl_c():
    signal.raise_signal(signal.SIGINT)


def interrupted_at_each_line(make, move, package):
    """Yield a new game for each line of a move, after Ctrl+C was pressed on that line."""
    for number in count():
        game = make()
        with suppress(KeyboardInterrupt), at_line(number, press_ctrl_c, package) as reached:
            move(game)
        if not reached:
            assert number > 10, "the move was never traced"
            return
        yield game


@contextmanager
def eager_thread_switching():
    outer = sys.getswitchinterval()
    sys.setswitchinterval(1e-6)
    try:
        yield
    finally:
        sys.setswitchinterval(outer)
