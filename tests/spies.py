"""Watching what the code under test calls."""

from gpucomb.compute.select import open_backend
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


def record_launches(monkeypatch):
    """Return a list that gains the name and the number of threads of each launch on card 0."""
    launches = []
    functions = open_backend("cuda").launcher.functions
    for name, function in list(functions.items()):

        def recorded(grid, block, arguments, name=name, function=function):
            launches.append((name, grid[0] * block[0]))
            function(grid, block, arguments)

        monkeypatch.setitem(functions, name, recorded)
    return launches


def assert_only_launches(count):
    """Since its traffic was last replaced, the stand-in has had these launches and nothing else."""
    traffic = machine.traffic
    assert traffic.launches == count
    assert traffic.waits == traffic.array_operations == traffic.to_host == 0
    assert traffic.to_card <= 220 * count  # the launches' arguments, and no array
