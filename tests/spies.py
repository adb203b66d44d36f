"""Watching what the code under test calls."""


def count_calls(monkeypatch, owner, name):
    """Return a list that gains the arguments of each call of a function or a method."""
    calls = []
    original = getattr(owner, name)

    def counted(*arguments):
        calls.append(arguments)
        return original(*arguments)

    monkeypatch.setattr(owner, name, counted)
    return calls
