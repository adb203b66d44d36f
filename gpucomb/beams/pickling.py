"""A Beams puzzle as plain, versioned data, for pickle."""

from typing import Any

from gpucomb.beams.state import BeamsState
from gpucomb.errors import require_known_version

VERSION = 1

Data = dict[str, Any]

_UNVERSIONED_NAMES = {"_shape", "_energies", "_revision", "_lengths", "_owners", "_done", "_undone"}


def to_data(state: BeamsState, attributes: Data) -> Data:
    """Return everything about a puzzle, its history included, as data that no move changes.

    `attributes` are those that a caller or a subclass has given the puzzle.
    """
    with state.lock:
        return {
            "version": VERSION,
            "rows": state.shape.rows,
            "columns": state.shape.columns,
            "energies": state.energies,
            "lengths": dict(state.lengths),
            "done": list(state.done),
            "undone": list(state.undone),
            "attributes": attributes,
        }


def from_data(data: Data) -> tuple[BeamsState, Data]:
    """Return the state and the attributes that `to_data` stored, in this or an earlier release."""
    if "_energies" in data:
        data = _from_unversioned(data)
    require_known_version("this pickled Beams", data["version"], VERSION)
    state = BeamsState(data["rows"], data["columns"], data["energies"])
    state.load(data["lengths"], data["done"], data["undone"])
    return state, data["attributes"]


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
        "attributes": {name: old[name] for name in old.keys() - _UNVERSIONED_NAMES},
    }
