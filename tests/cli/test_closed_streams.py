"""Commands that start with a standard stream closed."""

import json
import sys

import pytest

from gpucomb.cli import main
from tests.hardware import run


def test_a_command_works_with_every_stream_closed(tmp_path):
    command = (sys.executable, "-m", "gpucomb", "solve", "--backend", "cpu", "--json")
    done = run("sh", "-c", '"$@" <&- >&- 2>&-', "sh", *command, tmp_path / "a.json")
    assert done.returncode == 0
    assert json.loads((tmp_path / "a.json").read_text())["games"] == 1


@pytest.mark.parametrize(
    ("closed", "command", "status", "words"),
    [
        ("stdout", "solve --backend cpu", 0, ""),
        ("stdout", "convert a.txt b.mbf", 0, ""),
        ("stdout", "convert a.txt", 1, "standard output is closed"),
        ("stdout", "solve --json -", 1, "standard output is closed"),
        ("stdout", "info --json -", 1, "standard output is closed"),
        ("stdin", "play --text --backend cpu", 0, ""),
        ("stderr", "solve --backend cpu --json -", 0, ""),
        ("stderr", "convert missing.txt", 1, ""),
    ],
)
def test_a_closed_stream_is_no_crash(tmp_path, monkeypatch, capsys, closed, command, status, words):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "a.txt").write_text("*..\n...\n")
    with monkeypatch.context() as patch:
        for name in (closed, f"__{closed}__"):  # as Python leaves them
            patch.setattr(sys, name, None)
        assert main(command.split()) == status
        getattr(sys, closed).close()
    out, err = capsys.readouterr()
    assert words in err
    assert "gpucomb: " not in out
