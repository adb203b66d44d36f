"""Watching what the code under test calls."""

from tests.simt import machine


def count_calls(monkeypatch, owner, name):
    """Return a list that gains the arguments of each call of a function or a method."""
    calls = []
    original = getattr(owner, name)

    def counted(*arguments):
        calls.append(arguments)
        return original(*arguments)

    monkeypatch.setattr(owner, name, counted)
    return calls


def assert_only_launches(count):
    """Since its traffic was last replaced, the stand-in has had these launches and nothing else."""
    traffic = machine.traffic
    assert traffic.launches == count
    assert traffic.waits == traffic.array_operations == traffic.to_host == 0
    assert traffic.to_card <= 190 * count  # the launches' arguments, and no array
