import pytest

from gpucomb.cli import main
from gpucomb.errors import error_message


def test_only_a_memory_error_is_called_out_of_memory():
    assert error_message(MemoryError()) == "out of memory"
    assert error_message(ValueError()).startswith("ValueError, with no message")


@pytest.mark.parametrize(("debug", "shown"), [("1", True), ("0", False), ("", False)])
def test_the_debug_variable_shows_the_traceback(monkeypatch, capsys, debug, shown):
    monkeypatch.setenv("GPUCOMB_DEBUG", debug)
    assert main(["--text", "--mines", "999", "--backend", "cpu"]) == 1
    errors = capsys.readouterr().err
    assert ("in mine_count" in errors) == shown
    assert errors.splitlines()[-1].startswith("gpucomb: mines must be")
