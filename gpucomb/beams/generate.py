"""Making Beams puzzles.

The generator fills a board with beams, and the puzzle is the energies of its emitters. That puzzle
is always solvable, but rarely unique.

For a unique puzzle, it then takes the board's tiles in reading order. It repairs the emitters of a
tile until the bounds of logic.py decide all their beams, on two terms: the emitters of earlier
tiles are unsolved, and those of later tiles are solved, so that their cells are mere obstacles.
An earlier emitter that a repair changes is counted with this tile from then on.

So the bounds solve the finished puzzle backwards, which proves that its solution is unique: they
decide the last tile, and each tile once those after it are decided. A tile's proof uses no clue
of a later tile, so no later repair can spoil it, and an emitter that leaves for a later tile is
only one more obstacle. No check needs the whole board, and each tile costs about the same.
"""

from collections.abc import Iterator
from itertools import pairwise, product

from gpucomb.beams.logic import Area, Logic
from gpucomb.beams.solved_board import MAX_ENERGY, SolvedBoard, along
from gpucomb.grid import Cell
from gpucomb.system import progress

# A tile is about this many cells a side.
_TILE_SIDE = 18
# Its bounds are narrowed together with those of the earlier emitters up to this far away.
_MARGIN = 6

# A board is crowded if over this fraction of its cells are emitters. Weak ones are then repaired.
_MAX_EMITTER_FRACTION = 0.245
_MAX_WEAK_ENERGY = 3
# A narrower board may be unable to meet that limit, and is not held to it.
_MIN_SIDE_FOR_LIMIT = 6


def generate(rows: int, columns: int, seed: int, unique: bool) -> dict[Cell, int]:
    """Make a puzzle, and return each emitter's energy, in reading order."""
    board = SolvedBoard(rows, columns, seed, unique)
    board.fill(product(range(rows), range(columns)))
    if unique and rows * columns > 1:  # a board of one cell can only be an emitter of energy 0
        _make_unique(board)
    return dict(sorted(board.energies.items()))


def _make_unique(board: SolvedBoard) -> None:
    """Repair a board, tile after tile, until the bounds alone solve it."""
    tiles = [Area(*spans) for spans in product(_spans(board.rows), _spans(board.columns))]
    later = set(product(range(board.rows), range(board.columns)))  # the cells of later tiles
    for done, tile in enumerate(tiles):
        later.difference_update(tile.cells())
        emitters = {cell for cell in tile.cells() if cell in board.lengths}
        while emitters:
            progress.report("Making the puzzle unique", done, len(tiles))
            if clutter := _clutter(board, emitters):
                changed = board.regrow_with_neighbours(clutter)
            elif undecided := _undecided(board, emitters, later):
                changed = board.regrow_each(undecided)
            else:
                break
            emitters = {cell for cell in emitters | changed if cell in board.lengths} - later


def _spans(size: int) -> list[range]:
    """Split a board's rows or columns evenly among tiles."""
    count = max(1, round(size / _TILE_SIDE))
    edges = [size * index // count for index in range(count + 1)]
    return [range(start, stop) for start, stop in pairwise(edges)]


def _clutter(board: SolvedBoard, emitters: set[Cell]) -> set[Cell]:
    """Return the emitters of energy 0 and, if the board is crowded, the weak ones too."""
    has_limit = min(board.rows, board.columns) >= _MIN_SIDE_FOR_LIMIT
    fraction = len(board.lengths) / (board.rows * board.columns)
    most = _MAX_WEAK_ENERGY if has_limit and fraction > _MAX_EMITTER_FRACTION else 0
    return {emitter for emitter in emitters if sum(board.lengths[emitter]) <= most}


def _undecided(board: SolvedBoard, emitters: set[Cell], later: set[Cell]) -> set[Cell]:
    """Return the tile's emitters that the bounds leave undecided once later tiles are solved."""

    def is_obstacle(cell: Cell) -> bool:
        owner = board.owners.get(cell)  # which an emitter, or a cell off the board, lacks
        return owner is None or owner[0] in later

    area = _area_around(board, emitters)
    nearby = [cell for cell in area.cells() if cell in board.lengths]
    nearby += _emitters_reaching_into(board, area)
    clues = {cell: sum(board.lengths[cell]) for cell in nearby if cell not in later}
    logic = Logic(area, clues, is_obstacle)
    bounds = logic.narrowed()
    assert bounds is not None, "the board itself is a solution"
    return emitters & {
        logic.emitters[beam // 4]
        for beam, (low, high) in enumerate(zip(*bounds, strict=True))
        if low < high
    }


def _area_around(board: SolvedBoard, emitters: set[Cell]) -> Area:
    """The rectangle that holds these emitters and a margin, as far as the board goes."""
    rows, columns = zip(*emitters, strict=True)
    return Area(
        range(max(0, min(rows) - _MARGIN), min(board.rows, max(rows) + 1 + _MARGIN)),
        range(max(0, min(columns) - _MARGIN), min(board.columns, max(columns) + 1 + _MARGIN)),
    )


def _emitters_reaching_into(board: SolvedBoard, area: Area) -> Iterator[Cell]:
    """The emitters outside an area that could send a beam into it."""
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
                    if sum(board.lengths.get(cell, ())) >= distance:
                        yield cell
                    break
