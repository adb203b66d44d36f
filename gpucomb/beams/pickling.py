"""A Beams puzzle as plain, versioned data, for pickle."""

from typing import Any

from gpucomb.beams.state import BeamsState
from gpucomb.errors import require_known_version

VERSION = 1

Data = dict[str, Any]


def to_data(state: BeamsState) -> Data:
    """Everything about a puzzle, its history included. It shares nothing that a move changes."""
    with state.lock:
        return {
            "version": VERSION,
            "rows": state.shape.rows,
            "columns": state.shape.columns,
            "energies": state.energies,
            "lengths": dict(state.lengths),
            "done": list(state.done),
            "undone": list(state.undone),
        }


def from_data(data: Data) -> BeamsState:
    """The puzzle that `to_data` gave this for, in this release or an earlier one."""
    if "_energies" in data:
        data = _from_unversioned(data)
    require_known_version("this pickled Beams", data["version"], VERSION)
    state = BeamsState(data["rows"], data["columns"], data["energies"])
    state.load(data["lengths"], data["done"], data["undone"])
    return state


def _from_unversioned(old: Data) -> Data:
    """Migrate to version 1, from the private attributes that pickle took by itself."""
    return {
        "version": 1,
        "rows": old["_shape"].rows,
        "columns": old["_shape"].columns,
        "energies": old["_energies"],
        "lengths": old["_lengths"],
        "done": old["_done"],
        "undone": old["_undone"],
    }
