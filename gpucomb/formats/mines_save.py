"""A game of Minesweeper in a .comb, streamed band by band so that any size of board fits.

Each band of words takes three chunks: the mine plane, the flag plane, and the flag plane XOR the
unsure plane. An open cell is set in both of those planes, so the XOR leaves only the marked cells,
which compresses far better.

The game's moves follow the last band, if they are known.
"""

from collections.abc import Iterator
from itertools import chain, islice
from typing import Any, BinaryIO

import numpy as np
from numpy.typing import NDArray

from gpucomb import validate
from gpucomb.compute.protocols import Backend
from gpucomb.compute.tiling import ALL_COLUMNS, STRIP_COLUMNS, Tiling, ceil_div
from gpucomb.compute.types import Plane
from gpucomb.errors import FormatError, LaterReleaseError
from gpucomb.formats import comb
from gpucomb.grid import GRIDS
from gpucomb.mines import arguments
from gpucomb.mines.game import Game, game_of, state_of
from gpucomb.mines.moves import RECORD, RECORD_DTYPE, Action, MoveLog
from gpucomb.mines.params import STARTS, Params, Placement
from gpucomb.mines.state import GameState
from gpucomb.system import progress

_Words = NDArray[np.uint64]
_Band = dict[Plane, _Words]

_WORD_BYTES = 8
_CHUNK_WORDS = comb.CHUNK_BYTES // _WORD_BYTES
_CHUNKS_PER_BAND = 3
_CHUNK_MOVES = 1 << 16


def write_game(file: BinaryIO, game: Game, metadata: dict[str, Any]) -> None:
    """Write a game, without its history. `metadata` is stored in the header."""
    state = state_of(game)
    log = state.summary.moves
    moves = memoryview(log.packed() if log else b"")
    step = RECORD.size * _CHUNK_MOVES
    header = {
        "kind": "mines",
        "grid": game.grid,
        "rows": game.rows,
        "columns": game.columns,
        "mines": game.mines,
        "seed": game.seed,
        "start": game.start,
        "lives": game.lives,
        "elapsed": game.elapsed,
        "laid": state.placement.is_done,
        "first": state.no_guess_start,
        "moves": len(moves) // RECORD.size if log else None,
        "notes": metadata,
    }
    move_chunks = (moves[start : start + step] for start in range(0, len(moves), step))
    comb.write(file, header, chain(_chunks_of(state), move_chunks))


def read_game(reader: comb.Reader, backend: Backend) -> Game:
    """Read a game onto a backend, or raise FormatError.

    The file is read twice, so that all of it is checked before the board is allocated.
    """
    header = reader.header
    _refuse_unknown_names(header)
    tiling = _checked_header(header)
    records = bytearray()
    _check_planes(reader, tiling, records)
    _check_moves(records, tiling)
    moves = None if header.get("moves") is None else MoveLog(records, len(records))

    def planes() -> Iterator[tuple[Plane, int, _Words]]:
        for start, words in _read_bands(reader, tiling, "Loading", bytearray()):
            for plane in Plane:
                yield plane, start, words[plane]

    first_cell = None if header.get("first") is None else tuple(header["first"])
    params = Params(header["mines"], header["seed"], header["start"], header["lives"])
    state = GameState(backend, tiling.shape, params)
    state.load(planes(), Placement(header["laid"], first_cell), moves=moves)
    state.elapsed = float(header["elapsed"])
    return game_of(state)


def _chunks_of(state: GameState) -> Iterator[memoryview]:
    def read(plane: Plane, start: int) -> _Words:
        words = state.read_words(plane, start, start + _CHUNK_WORDS)
        return np.asarray(state.backend.to_host(words), "<u8")

    total_words = Tiling(state.shape).words
    for start in range(0, total_words, _CHUNK_WORDS):
        progress.report("Saving", start, total_words)
        flag = read(Plane.FLAG, start)
        # Until the mines are placed, their plane may still hold a layout that was undone.
        mine = read(Plane.MINE, start) if state.placement.is_done else np.zeros_like(flag)
        yield mine.data
        yield flag.data
        marked = read(Plane.UNSURE, start)
        marked ^= flag
        yield marked.data


def _refuse_unknown_names(header: dict[str, Any]) -> None:
    """Raise LaterReleaseError for an unknown kind, grid or start.

    The header's checksum was right, so an unknown name comes from a later release.
    """
    known_names = {"kind": ("mines",), "grid": GRIDS, "start": STARTS}
    for key, known in known_names.items():
        name = header.get(key)
        if isinstance(name, str) and name not in known:
            raise LaterReleaseError(
                f"the header, at byte 16, gives the {key} {name[:20]!r}, which this gpucomb "
                "cannot play: it is from a newer gpucomb"
            )


def _checked_header(header: dict[str, Any]) -> Tiling:
    """Check every field of the header, and return the tiling of the board that it describes."""
    with comb.checking_header():
        validate.instance("kind", header["kind"], str)
        shape = validate.shape(header["grid"], header["rows"], header["columns"])
        validate.integer(
            "mines", header["mines"], "a count that leaves a safe cell", 0, shape.cells - 1
        )
        validate.choice("start", header["start"], STARTS)
        arguments.lives(header["lives"])
        validate.seconds("elapsed", header["elapsed"])
        validate.seed(header["seed"])
        if header.get("moves") is not None:
            validate.integer("moves", header["moves"], "a count, or null", 0)
        if not validate.boolean("laid", header["laid"]) and header["seed"] is None:
            raise ValueError("it has neither a layout nor a seed")
        if header["seed"] is None and header["start"] != "any":
            raise ValueError(f"`start` is {header['start']!r}, but a given layout has no seed")
        if header.get("first") is not None:
            row, column = header["first"]
            validate.cell(shape, row, column)
            if not header["laid"]:
                raise ValueError("`first` is set, but `laid` is false")
            if header["start"] != "no-guess":
                raise ValueError(f"`first` is set, but `start` is {header['start']!r}")
    return Tiling(shape)


def _check_moves(records: bytearray, tiling: Tiling) -> None:
    moves = np.frombuffer(records, RECORD_DTYPE)
    is_right = (
        (moves["action"] < len(Action)) & (moves["seconds"] >= 0) & (moves["seconds"] < np.inf)
    )
    is_right &= (moves["row"] < tiling.rows) & (moves["column"] < tiling.columns)
    if not is_right.all():
        raise FormatError(f"move {is_right.argmin() + 1} is impossible on this board")


def _check_planes(reader: comb.Reader, tiling: Tiling, moves: bytearray) -> None:
    """Read the whole file, and raise FormatError unless its planes agree with its header."""
    has_layout = reader.header["laid"]
    # The last strip of the board may be narrower than a word.
    last_strip_start = tiling.words - tiling.rows
    unused_columns = -tiling.columns % STRIP_COLUMNS
    off_board = ~np.uint64(ALL_COLUMNS >> unused_columns)
    first = reader.header.get("first")
    mines = 0
    for start, words in _read_bands(reader, tiling, "Checking the file", moves):
        mine, flag, unsure = words.values()
        mines += int(np.bitwise_count(mine).sum())
        last_strip = (mine | flag | unsure)[max(0, last_strip_start - start) :]
        if (last_strip & off_board).any():
            raise FormatError(f"the planes have cells off the board, after word {start}")
        if not has_layout and (flag & unsure).any():
            raise FormatError(f"the planes have open cells but no mines, after word {start}")
        if first is not None:
            strip, bit = divmod(first[1], STRIP_COLUMNS)
            word = strip * tiling.rows + first[0] - start
            if 0 <= word < len(mine) and int(mine[word]) >> bit & 1:
                raise FormatError("the header, at byte 16, is wrong: `first` is on a mine")
    expected_mines = reader.header["mines"] if has_layout else 0
    if mines != expected_mines:
        raise FormatError(f"the planes hold {mines} mines, which is not what the header says")


def _read_bands(
    reader: comb.Reader, tiling: Tiling, task: str, records: bytearray
) -> Iterator[tuple[int, _Band]]:
    """Yield the index of each band's first word, and the band's words in each plane.

    The moves that follow the bands are added to `records`.
    """
    moves = reader.header.get("moves") or 0

    def sizes() -> Iterator[int]:
        for start in range(0, tiling.words, _CHUNK_WORDS):
            size = _WORD_BYTES * min(_CHUNK_WORDS, tiling.words - start)
            yield from [size] * _CHUNKS_PER_BAND
        for start in range(0, moves, _CHUNK_MOVES):
            yield RECORD.size * min(_CHUNK_MOVES, moves - start)

    def as_words(chunk: bytes) -> _Words:
        return np.frombuffer(chunk, "<u8").astype(np.uint64, copy=False)

    total = _CHUNKS_PER_BAND * ceil_div(tiling.words, _CHUNK_WORDS) + ceil_div(moves, _CHUNK_MOVES)
    chunks = reader.chunks(sizes(), task, total)
    for start in range(0, tiling.words, _CHUNK_WORDS):
        mine, flag, marked = map(as_words, islice(chunks, _CHUNKS_PER_BAND))
        yield start, {Plane.MINE: mine, Plane.FLAG: flag, Plane.UNSURE: flag ^ marked}
    for chunk in chunks:  # this also checks the end of the file
        records += chunk
