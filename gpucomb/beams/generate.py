"""Making Beams puzzles.

The generator fills a board with beams, and the puzzle is the energies of its emitters. That puzzle
is always solvable, but rarely unique.

For a unique puzzle, it then repairs the board by local search. An emitter is faulty if the bounds
of logic.py leave one of its beams undecided, or if it clutters the board. Each round changes some
faulty emitters a little, and the board stays solved throughout. Once no emitter is faulty, the
bounds alone solve the puzzle, which proves that its solution is unique.

To keep the cost in proportion to the cells, the search takes one tile of the board at a time, in
reading order. A round narrows only the bounds near that tile, and takes the earlier tiles as
solved. A repair can spoil an earlier tile, so the proof is a check of the whole board afterwards,
and the tiles that fail it are repaired again.
"""

from collections.abc import Iterator, Mapping
from itertools import pairwise, product
from typing import NamedTuple

from gpucomb import progress
from gpucomb.beams.logic import Area, Logic
from gpucomb.beams.solved_board import MAX_ENERGY, SolvedBoard, along
from gpucomb.grid import Cell

# A tile is about this many cells a side.
_TILE_SIDE = 36
# A tile is repaired together with this much of the earlier tiles, which its repairs often change.
_OVERLAP = 2
# Its bounds are narrowed together with those of the emitters up to this far away.
_MARGIN = 6

# Emitters are crowded if they are over this fraction of the cells that they and their beams take.
# The weak ones are then faulty.
_MAX_EMITTER_FRACTION = 0.245
_MAX_WEAK_ENERGY = 3
# A narrower board may be unable to meet that limit, and is not held to it.
_MIN_SIDE_FOR_LIMIT = 6

# A round that adds more faults than this is rejected, but only so many times in a row.
_MAX_NEW_FAULTS = 6
_MAX_REJECTIONS = 4
# A fault may be beyond mending from inside one tile, so the search leaves it after this many.
_MAX_ROUNDS = 100


class _Faults(NamedTuple):
    """What a check found."""

    # Each faulty emitter, with the directions of its undecided beams. Clutter has none listed.
    emitters: dict[Cell, list[int]]
    is_clutter: bool


def generate(rows: int, columns: int, seed: int, unique: bool) -> dict[Cell, int]:
    """Make a puzzle, and return each emitter's energy, in reading order."""
    board = SolvedBoard(rows, columns, seed, unique)
    board.fill(product(range(rows), range(columns)))
    if unique and rows * columns > 1:  # a board of one cell can only be an emitter of energy 0
        _make_unique(board)
    return dict(sorted(board.energies.items()))


def _make_unique(board: SolvedBoard) -> None:
    """Repair a board, tile after tile, until no emitter is faulty."""
    all_tiles = [Area(*spans) for spans in product(_spans(board.rows), _spans(board.columns))]
    tiles = all_tiles
    while tiles:
        for done, tile in enumerate(tiles):
            with progress.part_of("Making the puzzle unique", done, len(tiles)):
                _repair_tile(board, tile)
        faulty = _check_board(board).emitters
        tiles = [tile for tile in all_tiles if any(cell in faulty for cell in tile.cells())]


def _spans(size: int) -> list[range]:
    """Split a board's rows or columns evenly among tiles."""
    count = max(1, round(size / _TILE_SIDE))
    edges = [size * index // count for index in range(count + 1)]
    return [range(start, stop) for start, stop in pairwise(edges)]


def _repair_tile(board: SolvedBoard, tile: Area) -> None:
    """Repair a tile, round after round, until no emitter is faulty or the rounds run out."""
    faults = _check_tile(board, tile)
    rejections = 0
    for done in range(_MAX_ROUNDS):
        if not faults.emitters:
            return
        progress.report("Repairing a tile", done, _MAX_ROUNDS)
        board.repair(faults.emitters)
        new_faults = _check_tile(board, tile)
        # One bad change can leave half the tile undecided, so such a round is tried again.
        # Accepting it in the end keeps the search out of a dead end.
        is_much_worse = not faults.is_clutter and (
            len(new_faults.emitters) > len(faults.emitters) + _MAX_NEW_FAULTS
        )
        if is_much_worse and rejections < _MAX_REJECTIONS:
            board.undo_repair()
            rejections += 1
        else:
            faults = new_faults
            rejections = 0


def _check_board(board: SolvedBoard) -> _Faults:
    """Find the emitters that clutter the board or, if none do, those with undecided beams."""
    energies = board.energies
    clutter = _zeros(energies) or _crowding(board, energies)
    if clutter:
        return _Faults({emitter: [] for emitter in clutter}, is_clutter=True)
    logic = Logic.of_board(board.rows, board.columns, energies)
    return _Faults(_undecided(logic), is_clutter=False)


def _check_tile(board: SolvedBoard, tile: Area) -> _Faults:
    """Do the same for a tile and its overlap, as if the rest of the earlier tiles were solved.

    Given those tiles, this decides no more than `_check_board` does. So the first tile that fails
    that check fails this one too, and gets repaired.
    """
    checked = _widened(board, tile, before=_OVERLAP, after=0)
    energies = _energies_in(board, checked)
    clutter = _zeros(energies) or _crowding(board, _energies_in(board, tile))
    if clutter:
        return _Faults({emitter: [] for emitter in clutter}, is_clutter=True)

    def is_solved(emitter: Cell) -> bool:
        row, column = emitter
        is_earlier = row < tile.rows.start or (row in tile.rows and column < tile.columns.start)
        return is_earlier and emitter not in energies

    def is_obstacle(cell: Cell) -> bool:
        owner = board.owners.get(cell)  # which an emitter, or a cell off the board, lacks
        return owner is None or is_solved(owner[0])

    area = _widened(board, checked, before=_MARGIN, after=_MARGIN)
    nearby = _energies_in(board, area) | dict(_emitters_reaching_into(board, area))
    clues = {emitter: energy for emitter, energy in nearby.items() if not is_solved(emitter)}
    undecided = _undecided(Logic(area, clues, is_obstacle))
    faulty = {emitter: undecided[emitter] for emitter in energies if emitter in undecided}
    return _Faults(faulty, is_clutter=False)


def _zeros(energies: Mapping[Cell, int]) -> list[Cell]:
    return [emitter for emitter, energy in energies.items() if energy == 0]


def _crowding(board: SolvedBoard, energies: Mapping[Cell, int]) -> list[Cell]:
    """List the weak ones among these emitters, if they are crowded."""
    has_limit = min(board.rows, board.columns) >= _MIN_SIDE_FOR_LIMIT
    cells = len(energies) + sum(energies.values())
    if has_limit and len(energies) > _MAX_EMITTER_FRACTION * cells:
        return [emitter for emitter, energy in energies.items() if energy <= _MAX_WEAK_ENERGY]
    return []


def _undecided(logic: Logic) -> dict[Cell, list[int]]:
    """Narrow the bounds, and return the directions of the undecided beams, by emitter."""
    bounds = logic.narrowed()
    assert bounds is not None, "the board itself is a solution"
    undecided: dict[Cell, list[int]] = {}
    for beam, (low, high) in enumerate(zip(*bounds, strict=True)):
        if low < high:
            undecided.setdefault(logic.emitters[beam // 4], []).append(beam % 4)
    return undecided


def _energies_in(board: SolvedBoard, area: Area) -> dict[Cell, int]:
    return {cell: sum(board.lengths[cell]) for cell in area.cells() if cell in board.lengths}


def _emitters_reaching_into(board: SolvedBoard, area: Area) -> Iterator[tuple[Cell, int]]:
    """The emitters outside an area that could send a beam into it, with their energies."""
    rows, columns = area
    sides = (  # in the order of the directions that lead out of them
        product(rows[:1], columns),
        product(rows[-1:], columns),
        product(rows, columns[:1]),
        product(rows, columns[-1:]),
    )
    for direction, side in enumerate(sides):
        for start in side:
            for distance in range(1, MAX_ENERGY + 1):
                cell = along(start, direction, distance)
                if cell not in board.owners:
                    energy = sum(board.lengths.get(cell, ()))
                    if energy >= distance:
                        yield cell, energy
                    break


def _widened(board: SolvedBoard, area: Area, before: int, after: int) -> Area:
    """Add rows and columns at an area's top and left, and at its bottom and right, if they fit."""
    rows, columns = area
    return Area(
        range(max(0, rows.start - before), min(board.rows, rows.stop + after)),
        range(max(0, columns.start - before), min(board.columns, columns.stop + after)),
    )
