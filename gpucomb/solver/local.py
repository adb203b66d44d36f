"""Looking at a game as its player does: all of it exactly, or windows along its frontier."""

from collections.abc import Iterator
from contextlib import suppress
from enum import Enum, auto
from itertools import islice
from typing import NamedTuple

import numpy as np

from gpucomb.grid import Cell, neighbour_sums
from gpucomb.mines.game import Game, state_of
from gpucomb.solver.counting import BudgetExceeded
from gpucomb.solver.position import Mask, Position, Probabilities
from gpucomb.symbols import Symbol

_SPOT, _MARGIN, _BINS, _MOST_SPOTS = 32, 6, 32, 12
_WINDOW_STEPS = 40_000


class _Order(Enum):
    NEAREST = auto()
    MOST_CLOSED = auto()
    ANYWHERE = auto()


class LocalAnalysis(NamedTuple):
    """A window, with chances that are estimates unless they are 0 or 1."""

    corner: Cell
    position: Position
    chances: Probabilities
    inner: Mask  # its cells that are far enough from a cut edge to be judged


def position_of(game: Game, rows: range, columns: range, own_flags: bool = False) -> Position:
    state = state_of(game)
    shown = state.backend.to_host(state.symbols(rows, columns, show_ending=False)).astype(np.uint8)
    mines = (shown == Symbol.EXPLODED) | (own_flags & (shown == Symbol.FLAG))
    shown[shown > Symbol.EIGHT] = Symbol.HIDDEN
    shown[mines] = Symbol.FLAG
    cut = rows.start > 0, rows.stop < game.rows, columns.start > 0, columns.stop < game.columns
    return Position(shown, game.grid, cut)


def glimpses(game: Game, near: Cell, own_flags: bool = False) -> Iterator[LocalAnalysis]:
    """A few windows that have a cell to choose: the nearest, and then some on the widest front."""
    whole, found = (range(game.rows), range(game.columns)), False
    for order in (_Order.NEAREST, _Order.MOST_CLOSED, _Order.ANYWHERE):
        last_resort = order is _Order.ANYWHERE
        for spot in islice(_spots(game, *whole, near, order), None if last_resort else _MOST_SPOTS):
            if found and last_resort:
                return
            glimpse = _glimpse(game, spot, own_flags)
            if (glimpse.inner & (glimpse.chances.of_mine < 1)).any():
                found = True
                yield glimpse


def _glimpse(game: Game, spot: Cell, own_flags: bool) -> LocalAnalysis:
    rows, columns = (
        range(max(0, at - _MARGIN), min(size, at + _SPOT + _MARGIN))
        for at, size in zip(spot, (game.rows, game.columns), strict=True)
    )
    position = position_of(game, rows, columns, own_flags)
    inner = np.zeros(position.shown.shape, bool)
    inner[spot[0] - rows.start :, spot[1] - columns.start :][:_SPOT, :_SPOT] = True
    while True:
        with suppress(BudgetExceeded):
            chances = position.estimated(game.mines / (game.rows * game.columns), _WINDOW_STEPS)
            return LocalAnalysis((rows.start, columns.start), position, chances, inner)
        position.is_clue[tuple(np.argwhere(position.is_clue)[::2].T)] = (
            False  # fewer are still true
        )


def _spots(game: Game, rows: range, columns: range, near: Cell, order: _Order) -> Iterator[Cell]:
    """The corners of squares worth a look, found by summing up ever smaller bins of the board."""
    state = state_of(game)
    side = _SPOT
    while side * _BINS < max(len(rows), len(columns)):
        side *= 2
    bins = [range(max(0, at.start - side) // side * side, min(size, at.stop + side), side)
            for at, size in ((rows, game.rows), (columns, game.columns))]  # fmt: skip
    shares = state.backend.to_host(state.bin_counts(*bins)).astype(float)
    opened, _, flagged, closed = np.moveaxis(shares, -1, 0)
    beside = neighbour_sums("square", opened) > 0
    # Flags are only a guide to where the player has finished; the last resort ignores them.
    wanted = (closed > 0) & ((opened > 0) | beside & (order is _Order.NEAREST))
    wanted = closed + flagged > 0 if order is _Order.ANYWHERE else wanted
    down, across = (np.array(at) + side // 2 - to for at, to in zip(bins, near, strict=True))
    rank = -closed * opened if order is _Order.MOST_CLOSED else abs(down)[:, None] + abs(across)
    places = np.argwhere(wanted)[rank[wanted].argsort(kind="stable")].tolist()
    corners = [(bins[0][row], bins[1][column]) for row, column in places]
    for top, left in corners:
        if top in rows and left in columns:
            if side == _SPOT:
                yield top, left
            else:
                yield from _spots(
                    game, range(top, top + side), range(left, left + side), near, order
                )
