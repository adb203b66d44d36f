"""The real program on a real X display, worked with xdotool."""

import ast
import subprocess
import sys
import time

import numpy as np
from PIL import ImageGrab

from tests.hardware import ROOT, environment


class Desktop:
    def __init__(self, display, *words, python=(sys.executable,), **variables):
        self.display = display
        self.killed = False
        self.process = subprocess.Popen(
            [*python, "-m", "tests.gui.probe", *map(str, words)],
            cwd=ROOT,
            env=environment(DISPLAY=display, **variables),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
        )

    def __enter__(self):
        self.until("frames")
        self.focus("gpucomb: ")
        return self

    def __exit__(self, failure, *_):
        with self.process as process:
            try:
                if not failure and not self.killed:
                    said = process.communicate(timeout=30)[1].splitlines()
                    complaints = [line for line in said if not line.startswith("Making the")]
                    assert complaints == []
                    assert process.returncode == 0
            finally:
                process.kill()

    def kill(self):
        self.killed = True
        self.process.kill()

    def ask(self, expression):
        print(expression, file=self.process.stdin, flush=True)
        answer = self.process.stdout.readline()
        assert answer, self.process.stderr.read()
        return ast.literal_eval(answer)

    def until(self, condition):
        deadline = time.monotonic() + 60
        while not self.ask(f"bool({condition})"):
            assert time.monotonic() < deadline, f"never true: {condition}"
            time.sleep(0.03)

    def settle(self):
        """Wait until no more frames come, but for the clock's.

        Counting them is not enough, since on a slow machine one frame can outlast the wait.
        """
        while True:
            self.until("not frames[-1]")
            before = self.ask("len(frames)")
            time.sleep(0.5)
            if self.ask(f"len(frames) <= {before + 1} and not frames[-1]"):
                return

    def do(self, *words):
        command = ["xdotool", *map(str, words)]
        subprocess.run(command, env=environment(DISPLAY=self.display), check=True, timeout=60)

    def find(self, title):
        """Wait for a window, and return its X id.

        The program is asked, since `xdotool search` dies if any window closes while it looks.
        """
        self.until(f"window_id({title!r})")
        return self.ask(f"window_id({title!r})")

    def focus(self, title):
        """There is no window manager to do it."""
        self.do("windowfocus", "--sync", self.find(title))
        self.until(f"is_active({title!r})")

    def choose_from_menus(self, *keys):
        """Type the keys of a menu, of its submenus and of an entry.

        Each key waits for its menu. Sent at once to a busy program, one can reach the wrong menu.
        """
        for depth, key in enumerate(keys):
            self.until(f"open_menus() == {depth}")
            self.do("key", key)

    def resize(self, width, height):
        self.do("windowsize", self.find("gpucomb: "), width, height)

    def click(self, row, column, button=1, *options):
        self.do("mousemove", *self.ask(f"cell({row}, {column})"), "click", *options, button)

    def screenshot(self):
        return np.asarray(ImageGrab.grab(xdisplay=self.display))
