"""A Beams puzzle in a .comb: for each emitter, its row, column and energy, and its four beams."""

from typing import Any, BinaryIO

import numpy as np

from gpucomb import memory, validate
from gpucomb.beams.logic import DIRECTIONS
from gpucomb.beams.puzzle import Beams, state_of
from gpucomb.errors import FormatError
from gpucomb.formats import comb

_EMITTER = np.dtype([("cell", "<u4", 2), ("energy", "<u4"), ("lengths", "<u4", 4)])
_BLOCK_EMITTERS = 1 << 16


def write_puzzle(file: BinaryIO, puzzle: Beams, notes: dict[str, Any]) -> None:
    state = state_of(puzzle)
    with state.lock:
        shape = state.shape
        rows = [
            (cell, energy, [state.lengths.get((cell, way), 0) for way in range(4)])
            for cell, energy in state.energies.items()
        ]
    emitters = np.array(rows, _EMITTER)
    header = {"kind": "beams", "rows": shape.rows, "columns": shape.columns, "emitters": len(rows)}
    starts = range(0, len(rows), _BLOCK_EMITTERS)
    comb.write(
        file,
        header | {"notes": notes},
        (emitters[at:][:_BLOCK_EMITTERS].tobytes() for at in starts),
    )


def read_puzzle(reader: comb.Reader) -> Beams:
    header = reader.header
    try:
        shape = validate.shape("square", header.get("rows"), header.get("columns"))
        count = validate.integer(
            "emitters", header.get("emitters"), "1 or more, and fit", 1, shape.cells
        )
    except (TypeError, ValueError) as error:
        raise FormatError(f"the header, at byte 16, is wrong: {error}") from None
    sizes = (
        _EMITTER.itemsize * min(_BLOCK_EMITTERS, count - at)
        for at in range(0, count, _BLOCK_EMITTERS)
    )
    blocks, cells = [], count
    for block in reader.blocks(sizes, "Loading", count // _BLOCK_EMITTERS + 1):
        blocks.append(np.frombuffer(block, _EMITTER))
        cells += int(blocks[-1]["energy"].sum())
        memory.require_on_host(20 * len(block), "this puzzle")
    emitters = np.concatenate(blocks)
    longest = shape.rows + shape.columns - 2
    if (
        cells != shape.cells
        or emitters["energy"].max() > longest
        or (emitters["cell"] >= (shape.rows, shape.columns)).any()
    ):
        raise FormatError("the emitters, after the header, do not fit the board that it gives")

    memory.require_on_host(8 * shape.cells, "this puzzle")
    clues = np.full((shape.rows, shape.columns), -1)
    clues[tuple(emitters["cell"].T)] = emitters["energy"]
    try:
        puzzle = Beams.from_clues(clues)
    except ValueError as error:
        raise FormatError(f"the emitters, after the header, are wrong: {error}") from None
    for (row, column), lengths in zip(
        emitters["cell"].tolist(), emitters["lengths"].tolist(), strict=True
    ):
        for way, length in zip(DIRECTIONS, lengths, strict=True):
            if length and puzzle.stretch(row, column, way, length) != length:
                raise FormatError(
                    f"the {way} beam of the emitter at ({row}, {column}) does not fit"
                )
    state_of(puzzle).done.clear()  # a save holds no history
    return puzzle
