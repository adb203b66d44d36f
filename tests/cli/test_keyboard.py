"""A game in a real terminal, which is saved as a window's is."""

import os
import pty
import select
import signal
import subprocess
import sys
import time
from contextlib import suppress

import psutil
import pytest

from gpucomb import Game, load
from tests.hardware import ROOT, environment, gpucomb


class Terminal:
    """gpucomb with no display, on a pseudo-terminal that is its controlling one."""

    def __init__(self, *words):
        self.end, theirs = pty.openpty()
        command = ["setsid", "--ctty", sys.executable, "-m", "gpucomb", "--backend", "cpu", *words]
        streams = {"stdin": theirs, "stdout": theirs, "stderr": theirs}
        self.process = subprocess.Popen(command, cwd=ROOT, env=environment(), **streams)
        os.close(theirs)

    def __enter__(self):
        self.shown = self._read()
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.wait()
        self.hang_up()

    def _read(self):
        """What is printed up to the next prompt, or to the end."""
        shown = b""
        with suppress(OSError):
            while not shown.endswith(b"\n> "):
                assert select.select([self.end], [], [], 60)[0], shown
                shown += os.read(self.end, 1 << 16)
            # Python heeds a signal that comes between its prompt and its read only after the read.
            while psutil.Process(self.process.pid).status() == psutil.STATUS_RUNNING:
                time.sleep(0.01)
        return shown.decode().replace("\r", "")

    def type(self, line):
        os.write(self.end, f"{line}\n".encode())
        return self._read()

    def hang_up(self):
        if self.end is not None:
            os.close(self.end)
        self.end = None


@pytest.mark.parametrize("ending", ["q", "ctrl+d", "hang-up", "SIGTERM", "SIGINT", "SIGKILL"])
def test_a_game_carries_on_however_it_was_left(ending):
    game = Game(seed=7, backend="cpu")
    game.reveal(3, 4)
    with Terminal("--seed", "7") as terminal:
        assert str(game) in terminal.type("r 3 4")
        if ending == "hang-up":
            terminal.hang_up()
        elif ending.startswith("SIG"):
            terminal.process.send_signal(signal.Signals[ending])
        else:
            terminal.type("q" if ending == "q" else "\x04")
        terminal.process.wait(60)
    with Terminal() as terminal:
        assert str(game) in terminal.shown
        assert "Give up" in terminal.type("n")
        assert str(game) in terminal.type("no")


def test_a_marathon_is_offered_again_and_kept_if_declined(home):
    with Terminal("--level", "marathon") as terminal:
        opened = terminal.type("r 50 50").splitlines()[2]
        assert opened.endswith("are open.")
        terminal.type("q")
        assert terminal.process.wait(60) == 0
    for answer, is_resumed in [("n", False), ("y", True)]:
        with Terminal("--level", "marathon") as terminal:
            assert "Resume it?" in terminal.shown
            assert (opened in terminal.type(answer)) == is_resumed
            terminal.type("q")
    (save,) = home.glob("autosaves/*")
    assert load(save, backend="cpu").revealed


def test_a_finished_game_and_moves_from_a_pipe_leave_no_file(home):
    assert gpucomb("--backend", "cpu", typed="r 3 4\n").returncode == 0
    assert not home.exists()
    game = Game(seed=7, backend="cpu")
    game.reveal(3, 4)
    rows, columns = game.mine_mask().nonzero()
    with Terminal("--seed", "7") as terminal:
        terminal.type("r 3 4")
        assert "FAILURE" in terminal.type(f"r {rows[0]} {columns[0]}")
        terminal.type("q")
    assert not list(home.glob("autosaves/*"))
