"""Laying the mines of many small games at once, as docs/seeds.md defines.

It follows `lay_mines` in kernels/batch_step.cu. Each of that function's variables is an array
here, and each of its loops goes on with the games that still need it.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from gpucomb.compute.batch_types import Start
from gpucomb.compute.cpu.batch import GameArrays, Indices, Plane
from gpucomb.compute.splitmix import DENSITY_DIGITS, random_words

Keys = NDArray[np.uint64]
Counts = NDArray[np.int64]

_BATCH_WORDS = 1 << 14  # of random words, so that they stay in cache while they are mixed


def lay_mines(games: GameArrays, which: Indices, first: Indices) -> None:
    """Lay the mines of some ready games, around the first cell of each."""
    mines = games.params.mines
    allowed = _allowed_cells(games, first)
    allowed_cells = count_cells(allowed)
    invert = 2 * mines > allowed_cells
    wanted = np.where(invert, allowed_cells - mines, mines)
    target = np.maximum(0, wanted - 3 * np.sqrt(wanted).astype(np.int64))
    density = (target << DENSITY_DIGITS) // np.maximum(allowed_cells, 1)

    seed_keys = random_words(games.seeds[which], 0)
    keys = random_words(seed_keys, 0)
    picks = _scatter(games, keys, density) & allowed
    attempt = 0
    while (again := np.flatnonzero(count_cells(picks) > wanted)).size:
        attempt += 1
        keys[again] = random_words(seed_keys[again], attempt)
        picks[:, again] = _scatter(games, keys[again], density[again]) & allowed[:, again]

    unpicked = allowed ^ picks
    _top_up(games, keys, unpicked, wanted - count_cells(picks))
    games.set_mines(which, np.where(invert, unpicked, allowed ^ unpicked))
    games.first_cell[which] = first


def count_cells(plane: Plane) -> Counts:
    """Count the set cells of each game."""
    counts: Counts = np.bitwise_count(plane).sum(axis=0, dtype=np.uint16).astype(np.int64)
    return counts


def locate(games: GameArrays, numbers: Indices) -> tuple[Indices, Plane]:
    """Return the rows of a plane that hold some cells, and their bits."""
    rows = numbers // games.shape.columns
    columns = numbers - rows * games.shape.columns
    return rows + 1, games.word(1) << columns.astype(games.word)


def _allowed_cells(games: GameArrays, first: Indices) -> Plane:
    """Return the cells that the start lets hold a mine."""
    safe_zone = games.new_plane(first.size)
    if games.params.start != Start.ANY:
        rows, bits = locate(games, first)
        safe_zone[rows, np.arange(first.size)] = bits
    if games.params.start == Start.OPENING:
        opening = games.dilate(safe_zone)
        has_room = games.params.mines <= games.shape.cells - count_cells(opening)
        safe_zone = opening if has_room.all() else np.where(has_room, opening, safe_zone)
    safe_zone[1:-1] ^= games.all_columns
    return safe_zone


def _scatter(games: GameArrays, keys: Keys, density: Counts) -> Plane:
    """Pick each cell of each game with its own probability. See kernels/picks.cuh."""
    rows = games.shape.rows
    digits = np.arange(DENSITY_DIGITS)
    indices = digits[:, None, None] + DENSITY_DIGITS * np.arange(rows)[:, None]
    scatter_keys = random_words(keys, 0)
    noise: NDArray[Any] = np.empty((DENSITY_DIGITS, rows, keys.size), games.word)
    flat_indices = indices.reshape(-1, 1)
    flat_noise = noise.reshape(-1, keys.size)
    size = max(1, _BATCH_WORDS // keys.size)
    for start in range(0, len(flat_indices), size):
        part = slice(start, start + size)
        flat_noise[part] = random_words(scatter_keys, flat_indices[part])  # keeps the low bits

    # The games differ in their digits, so both cases are one formula. Where a digit is 1, it gives
    # noise | picks, and where it is 0, noise & picks.
    is_one = ((density >> digits[:, None]) & 1).astype(games.word) * games.all_columns
    forced = noise & is_one[:, None]
    noise |= is_one[:, None]
    plane = games.new_plane(keys.size)
    picks = plane[1:-1]
    for digit in range(DENSITY_DIGITS):
        picks &= noise[digit]
        picks |= forced[digit]
    return plane


def _top_up(games: GameArrays, keys: Keys, unpicked: Plane, missing: Counts) -> None:
    """Draw the picks that each game is missing, in rounds, and clear them in `unpicked`."""
    cells = np.uint64(games.shape.cells)
    count = keys.size
    words = unpicked.reshape(-1)
    last_draw = np.empty(count * games.shape.cells, np.int32)
    # One entry for each draw of the round. A game's draws lie together.
    game = np.repeat(np.arange(count), missing)
    round_number = 0
    while game.size:
        round_number += 1
        draws = np.arange(game.size)
        own_index = draws - _first_of_each_run(game, draws)
        noise = random_words(random_words(keys, round_number)[game], own_index)
        numbers = (noise - noise // cells * cells).view(np.int64)  # NumPy's % is far slower
        rows, bits = locate(games, numbers)
        at = rows * count + game

        # Of the draws that hit one cell, only the one that was stored last counts.
        cell = game * games.shape.cells + numbers
        last_draw[cell] = draws
        bits &= words[at]
        bits *= last_draw[cell] == draws
        np.subtract.at(words, at, bits)  # NumPy has a quick path for this, and none for XOR
        game = game[bits == 0]  # each draw that picked nothing is made up for in the next round


def _first_of_each_run(values: Indices, indices: Indices) -> Indices:
    """For each entry of a sorted array, return the index of the first that equals it."""
    starts = indices.copy()
    starts[1:] *= values[1:] != values[:-1]
    return np.maximum.accumulate(starts)
