"""A game as plain, versioned data, for pickle.

A pickle outlives the code that wrote it, so it holds only Python's own types and NumPy arrays,
and names no class of ours but Game.
"""

from dataclasses import asdict
from itertools import product
from typing import Any

import numpy as np

from gpucomb.compute.protocols import Backend
from gpucomb.compute.select import open_backend
from gpucomb.compute.tiling import Tiling
from gpucomb.compute.types import Plane, Snapshot
from gpucomb.errors import BackendError, require_known_version
from gpucomb.grid import Shape
from gpucomb.mines.history import Direction, History, Step
from gpucomb.mines.moves import MoveLog
from gpucomb.mines.params import Params, Placement
from gpucomb.mines.state import GameState
from gpucomb.system import memory

VERSION = 2  # which adds the moves
_BAND_WORDS = 1 << 19  # a plane is copied in bands, so that a full card can be pickled

Data = dict[str, Any]


class UnversionedScore:
    """Receives the attributes of the class `_Score`, which unversioned pickles name."""


def to_data(state: GameState) -> Data:
    """Return everything about a game, its history included, on the host."""
    backend = state.backend
    words = Tiling(state.shape).words
    memory.require_on_host(len(Plane) * 8 * words, "pickling this game")
    planes = {plane.value: np.empty(words, np.uint64) for plane in Plane}
    with state.lock:
        for plane, start in product(Plane, range(0, words, _BAND_WORDS)):
            band = state.read_words(plane, start, start + _BAND_WORDS)
            planes[plane.value][start : start + band.size] = backend.to_host(band)
        # Each step's moves are the start of the longest log.
        steps = [step for way in Direction for step in state.history.steps(way)]
        logs = filter(None, [state.summary.moves, *(step.moves for step in steps)])
        return {
            "version": VERSION,
            "all_moves": max(logs, key=lambda log: log.size, default=MoveLog.of()).packed(),
            "moves": _size_of(state.summary.moves),
            "backend": backend.full_name,
            "shape": asdict(state.shape),
            "params": asdict(state.params),
            "placement": tuple(state.placement),
            "elapsed": state.elapsed,
            "planes": planes,
            "done": _steps_to_data(state, Direction.UNDO),
            "undone": _steps_to_data(state, Direction.REDO),
        }


def from_data(data: Data) -> GameState:
    """Return the game that `to_data` described, in this release or an earlier one."""
    if "version" not in data:
        data = _from_unversioned(data)
    require_known_version("this pickled Game", data["version"], VERSION)
    backend = nearest_backend(data["backend"])
    records = bytearray(data.get("all_moves", b""))
    done = [_step_from_data(step, backend, records) for step in data["done"]]
    undone = [_step_from_data(step, backend, records) for step in data["undone"]]
    state = GameState(backend, Shape(**data["shape"]), Params(**data["params"]))
    state.load(
        [(plane, 0, data["planes"][plane.value]) for plane in Plane],
        Placement(*data["placement"]),
        History.of(done, undone),
        _moves_from(data, records),
    )
    state.elapsed = data["elapsed"]
    return state


def nearest_backend(name: str) -> Backend:
    """Open the backend that a pickle names, or "auto" if this machine lacks that backend."""
    try:
        return open_backend(name)
    except BackendError:
        return open_backend("auto")


def _steps_to_data(state: GameState, direction: Direction) -> list[Data]:
    def on_host(snapshot: Snapshot) -> Data:
        tiles = state.backend.to_host(snapshot.tiles)
        words = state.backend.to_host(snapshot.words)
        return {"tiles": tiles, "words": words, "count": snapshot.count, "height": snapshot.height}

    return [
        {
            "snapshots": list(map(on_host, step.snapshots)),
            "placement": tuple(step.placement),
            "moves": _size_of(step.moves),
        }
        for step in state.history.steps(direction)
    ]


def _step_from_data(data: Data, backend: Backend, records: bytearray) -> Step:
    def on_backend(snapshot: Data) -> Snapshot:
        joined = np.concatenate([snapshot["tiles"].view(np.uint64), snapshot["words"]])
        return Snapshot(backend.asarray(joined, np.uint64), snapshot["count"], snapshot["height"])

    snapshots = tuple(map(on_backend, data["snapshots"]))
    return Step(snapshots, Placement(*data["placement"]), moves=_moves_from(data, records))


def _size_of(moves: MoveLog | None) -> int | None:
    return None if moves is None else moves.size


def _moves_from(data: Data, records: bytearray) -> MoveLog | None:
    return None if data.get("moves") is None else MoveLog(records, data["moves"])


def _from_unversioned(old: Data) -> Data:
    """Convert an unversioned pickle's data to version 1.

    The history arrives as instances of today's classes, but with the old classes' attributes. So
    the attributes are read through `vars`. An undone step had its snapshots in the opposite order.
    """

    def step_data(step: object, is_undone: bool) -> Data:
        snapshots = [vars(snapshot) for snapshot in vars(step)["snapshots"]]
        score = vars(vars(step)["other_score"])
        return {
            "snapshots": snapshots[::-1] if is_undone else snapshots,
            "placement": (score["laid"], score["first"]),
        }

    mine, flag, unsure, _ = old["planes"]
    history = vars(old["history"])
    return {
        "version": 1,
        "backend": old["backend"],
        "shape": old["shape"],
        "params": old["terms"],
        "placement": (old["score"]["laid"], old["score"]["first"]),
        "elapsed": old["score"]["elapsed"],
        "planes": {"mine": mine, "flag": flag, "unsure": unsure},
        "done": [step_data(step, is_undone=False) for step in history["done"]],
        "undone": [step_data(step, is_undone=True) for step in history["undone"]],
    }
