"""Only for unpickling: the unversioned pickles of a Game name this module."""

from gpucomb.compute.types import Snapshot

__all__ = ["Snapshot"]
