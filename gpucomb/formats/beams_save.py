"""A Beams puzzle in a .comb: each emitter's row, column and energy, and its four beams' lengths."""

from typing import Any, BinaryIO

import numpy as np
from numpy.typing import NDArray

from gpucomb import validate
from gpucomb.beams.logic import DIRECTIONS
from gpucomb.beams.puzzle import Beams, state_of
from gpucomb.errors import FormatError
from gpucomb.formats import comb
from gpucomb.grid import Shape
from gpucomb.system import memory

_EMITTER = np.dtype([("cell", "<u4", 2), ("energy", "<u4"), ("lengths", "<u4", 4)])
_CHUNK_EMITTERS = 1 << 16


def write_puzzle(file: BinaryIO, puzzle: Beams, metadata: dict[str, Any]) -> None:
    """Write a puzzle and its beams, but not its history. `metadata` is stored with it."""
    state = state_of(puzzle)
    records = []
    with state.lock:
        shape = state.shape
        for cell, energy in state.energies.items():
            lengths = [state.lengths.get((cell, direction), 0) for direction in range(4)]
            records.append((cell, energy, lengths))
    emitters = np.array(records, _EMITTER)
    header = {
        "kind": "beams",
        "rows": shape.rows,
        "columns": shape.columns,
        "emitters": len(emitters),
        "notes": metadata,
    }
    starts = range(0, len(emitters), _CHUNK_EMITTERS)
    chunks = (emitters[start : start + _CHUNK_EMITTERS].tobytes() for start in starts)
    comb.write(file, header, chunks)


def read_puzzle(reader: comb.Reader) -> Beams:
    """Read a puzzle and its beams, or raise FormatError."""
    header = reader.header
    with comb.checking_header():
        shape = validate.shape("square", header["rows"], header["columns"])
        accepts = "1 or more, and fit"
        count = validate.integer("emitters", header["emitters"], accepts, 1, shape.cells)
    starts = range(0, count, _CHUNK_EMITTERS)
    sizes = (_EMITTER.itemsize * min(_CHUNK_EMITTERS, count - start) for start in starts)
    chunks = reader.chunks(sizes, "Loading", total=count // _CHUNK_EMITTERS + 1)
    emitters = np.frombuffer(b"".join(chunks), _EMITTER)
    _check_fit(emitters, shape)  # before a board of the size that the header claims is allocated

    memory.require_on_host(8 * shape.cells, "this puzzle")
    clues = np.full((shape.rows, shape.columns), -1)
    rows, columns = emitters["cell"].T
    clues[rows, columns] = emitters["energy"]
    try:
        puzzle = Beams.from_clues(clues)
    except ValueError as error:
        raise FormatError(f"the emitters, after the header, are wrong: {error}") from None
    _stretch_beams(puzzle, emitters)
    state_of(puzzle).done.clear()  # a save holds no history
    return puzzle


def _check_fit(emitters: NDArray[np.void], shape: Shape) -> None:
    """Raise FormatError unless the emitters are on the board, with just the energy to fill it."""
    energies = emitters["energy"]
    max_energy = shape.rows + shape.columns - 2
    if (
        len(emitters) + int(energies.sum()) != shape.cells
        or energies.max() > max_energy
        or (emitters["cell"] >= (shape.rows, shape.columns)).any()
    ):
        raise FormatError("the emitters, after the header, do not fit the board that it gives")


def _stretch_beams(puzzle: Beams, emitters: NDArray[np.void]) -> None:
    """Play the stored beams as moves, so that the rules check them."""
    cells = emitters["cell"].tolist()
    for (row, column), lengths in zip(cells, emitters["lengths"].tolist(), strict=True):
        for direction, length in zip(DIRECTIONS, lengths, strict=True):
            if length and puzzle.stretch(row, column, direction, length) != length:
                raise FormatError(
                    f"the {direction} beam of the emitter at ({row}, {column}) does not fit"
                )
