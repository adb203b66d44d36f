"""A whole game of Minesweeper in a .comb, streamed block by block."""

from collections.abc import Iterator
from typing import Any, BinaryIO

import numpy as np
from numpy.typing import NDArray

from gpucomb import progress, validate
from gpucomb.compute.protocols import Backend
from gpucomb.compute.tiling import ALL_COLUMNS, STRIP_COLUMNS, Tiling
from gpucomb.compute.types import Plane
from gpucomb.errors import FormatError, LaterReleaseError
from gpucomb.formats import comb
from gpucomb.grid import GRIDS
from gpucomb.mines import arguments
from gpucomb.mines.game import Game, game_of, state_of
from gpucomb.mines.params import STARTS, Params, Placement
from gpucomb.mines.state import GameState

_BLOCK_WORDS = comb.BLOCK_BYTES // 8
_TERMS = ("grid", "rows", "columns", "mines", "seed", "start", "lives")


def write_game(file: BinaryIO, game: Game, metadata: dict[str, Any]) -> None:
    """Write a game, but not its history. `metadata` is stored with it, for whoever loads it."""
    state = state_of(game)
    words = Tiling(state.shape).words
    laid = state.placement.is_done

    def read(plane: Plane, start: int) -> NDArray[np.uint64]:
        band = state.read_words(plane, start, start + _BLOCK_WORDS)
        return np.asarray(state.backend.to_host(band), "<u8")

    def blocks() -> Iterator[bytes]:
        for start in range(0, words, _BLOCK_WORDS):
            progress.report("Saving", start, words)
            flag = read(Plane.FLAG, start)
            mine = read(Plane.MINE, start) if laid else np.zeros_like(flag)
            yield mine.tobytes()
            yield flag.tobytes()
            yield (flag ^ read(Plane.UNSURE, start)).tobytes()

    header = {name: getattr(game, name) for name in (*_TERMS, "elapsed")}
    header |= {"kind": "mines", "laid": laid, "first": state.no_guess_start, "notes": metadata}
    comb.write(file, header, blocks())


def read_game(reader: comb.Reader, backend: Backend) -> Game:
    header = reader.header
    tiling = _checked_header(header)
    # A first pass proves the file whole, before the board that it claims is allocated.
    mines = 0
    for start, mine, flag, unsure in _bands(reader, tiling, "Checking the file"):
        mines += int(np.bitwise_count(mine).sum())
        last_strip = slice(max(0, tiling.words - tiling.rows - start), None)
        real = np.uint64(ALL_COLUMNS >> (-tiling.columns % STRIP_COLUMNS))
        if ((mine | flag | unsure)[last_strip] & ~real).any():
            raise FormatError(f"the planes have cells off the board, after word {start}")
        if not header["laid"] and (flag & unsure).any():
            raise FormatError(f"the planes have open cells but no mines, after word {start}")
    if mines != header["mines"] * header["laid"]:
        raise FormatError(f"the planes hold {mines} mines, which is not what the header says")

    params = Params(header["mines"], header["seed"], header["start"], header["lives"])
    state = GameState(backend, tiling.shape, params)
    bands = (
        (plane, start, words)
        for start, *planes in _bands(reader, tiling, "Loading")
        for plane, words in zip(Plane, planes, strict=True)
    )
    first = header.get("first")
    first_cell = (first[0], first[1]) if first and header["laid"] else None
    state.load(bands, Placement(header["laid"], first_cell))
    state.elapsed = float(header["elapsed"])
    return game_of(state)


def _checked_header(header: dict[str, Any]) -> Tiling:
    # The checksum was right, so a name that we do not know is no accident.
    for key, known in (("kind", ("mines",)), ("grid", GRIDS), ("start", STARTS)):
        if isinstance(name := header.get(key), str) and name not in known:
            raise LaterReleaseError(
                f"the header, at byte 16, gives the {key} {name[:20]!r}, which this gpucomb "
                "cannot play: it is from a newer gpucomb"
            )
    try:
        validate.instance("kind", header["kind"], str)
        shape = validate.shape(header["grid"], header["rows"], header["columns"])
        validate.integer(
            "mines", header["mines"], "a count that leaves a safe cell", 0, shape.cells - 1
        )
        validate.choice("start", header["start"], STARTS)
        arguments.lives(header["lives"])
        validate.seconds("elapsed", header["elapsed"])
        validate.seed(header["seed"])
        if not validate.boolean("laid", header["laid"]) and header["seed"] is None:
            raise ValueError("it has neither a layout nor a seed")
        if header.get("first") is not None:
            row, column = header["first"]
            validate.cell(shape, row, column)
    except KeyError as error:
        raise FormatError(f"the header, at byte 16, lacks {error}") from None
    except (TypeError, ValueError, IndexError, OverflowError) as error:
        raise FormatError(f"the header, at byte 16, is wrong: {error}") from None
    return Tiling(shape)


def _bands(reader: comb.Reader, tiling: Tiling, task: str) -> Iterator[tuple[Any, ...]]:
    """Each band's first word, and its words of the mine, flag and unsure planes."""
    starts = range(0, tiling.words, _BLOCK_WORDS)
    sizes = (8 * min(_BLOCK_WORDS, tiling.words - start) for start in starts for _ in range(3))
    blocks = reader.blocks(sizes, task, 3 * -(-tiling.words // _BLOCK_WORDS))
    planes = (np.frombuffer(block, "<u8").astype(np.uint64, copy=False) for block in blocks)
    for number, (mine, flag, marked) in enumerate(zip(planes, planes, planes, strict=True)):
        yield number * _BLOCK_WORDS, mine, flag, flag ^ marked
