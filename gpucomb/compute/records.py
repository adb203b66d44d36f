"""This exists only so that old, unversioned pickles of a Game, which name it, still load."""

from gpucomb.compute.types import Snapshot

__all__ = ["Snapshot"]
