"""A whole game of Minesweeper in a .comb, streamed block by block."""

from collections.abc import Iterator
from typing import Any, BinaryIO

import numpy as np

from gpucomb import progress, validate
from gpucomb.compute.tiling import ALL_COLUMNS, STRIP_COLUMNS, Tiling
from gpucomb.errors import FormatError
from gpucomb.formats import comb
from gpucomb.mines import arguments
from gpucomb.mines.game import Game, has_layout, inside, no_guess_start, restore
from gpucomb.mines.placement import STARTS

_BLOCK_WORDS = comb.BLOCK_BYTES // 8
_TERMS = ("grid", "rows", "columns", "mines", "seed", "start", "lives")


def write_game(file: BinaryIO, game: Game, notes: dict[str, Any]) -> None:
    backend, board, *_ = inside(game)
    laid, words = has_layout(game), Tiling(board.shape).words

    def blocks() -> Iterator[bytes]:
        for start in range(0, words, _BLOCK_WORDS):
            progress.report("Saving", start, words)
            mine, flag, unsure = (
                np.asarray(backend.to_host(plane[start : start + _BLOCK_WORDS]), "<u8")
                for plane in (board.mine, board.flag, board.unsure)
            )
            for plane in (mine if laid else np.zeros_like(mine), flag, flag ^ unsure):
                yield plane.tobytes()

    header = {name: getattr(game, name) for name in (*_TERMS, "elapsed")}
    comb.write(
        file,
        header | {"kind": "mines", "laid": laid, "first": no_guess_start(game), "notes": notes},
        blocks(),
    )


def read_game(reader: comb.Reader, backend_name: str) -> Game:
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

    game = Game(**{name: header[name] for name in _TERMS}, backend=backend_name)
    backend, board, *_ = inside(game)
    for start, *planes in _bands(reader, tiling, "Loading"):
        for target, words in zip((board.mine, board.flag, board.unsure), planes, strict=True):
            backend.copyto(target[start : start + _BLOCK_WORDS], words)
    first = header.get("first")
    restore(game, header["seed"], header["laid"], first and (first[0], first[1]))
    game.elapsed = header["elapsed"]
    return game


def _checked_header(header: dict[str, Any]) -> Tiling:
    try:
        if header["kind"] != "mines":
            raise ValueError(f"this gpucomb cannot play the kind {str(header['kind'])[:20]!r}")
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
