"""How a board is cut into words, strips, tiles and bands. See kernels/board.cuh."""

from collections.abc import Iterator

from gpucomb.compute.types import TILE_COUNTS
from gpucomb.grid import Shape

STRIP_COLUMNS = 64
TILE_ROWS = 64
ALL_COLUMNS = 0xFFFF_FFFF_FFFF_FFFF
EVEN_COLUMNS = 0x5555_5555_5555_5555
ODD_COLUMNS = ALL_COLUMNS ^ EVEN_COLUMNS

SECTOR_SIDE = 16  # see kernels/sectors.cu
SECTORS_A_SIDE = TILE_ROWS // SECTOR_SIDE  # of a tile

# A solver tile is 60 x 60 cells and a halo, which makes 64 x 64. See kernels/solver_tiles.cuh.
SOLVER_TILE_STRIDE = 60
SOLVER_TILE_HALO = 2
PATCH_SIDE = 8  # see kernels/no_guess.cu

# Work that takes a byte or more for each cell is done in bands of this size, to bound its memory.
BAND_CELLS = 1 << 22
# A band is narrowed until it has this many rows, because a plane's memory runs down its strips.
_BAND_ROWS = 256


def ceil_div(count: int, size: int) -> int:
    """Divide and round up."""
    return -(-count // size)


class Tiling:
    """The sizes that follow from a board's shape.

    The launcher fills the kernels' `struct Board` from the attributes of the same names.
    """

    def __init__(self, shape: Shape) -> None:
        self.shape = shape
        self.rows = shape.rows
        self.columns = shape.columns
        self.strips = ceil_div(shape.columns, STRIP_COLUMNS)
        self.words = self.strips * shape.rows  # in each plane
        self.tiles_down = ceil_div(shape.rows, TILE_ROWS)
        self.tiles = self.strips * self.tiles_down
        self.solver_tiles_down = ceil_div(shape.rows, SOLVER_TILE_STRIDE)
        self.solver_tiles_across = ceil_div(shape.columns, SOLVER_TILE_STRIDE)
        self.solver_tiles = self.solver_tiles_down * self.solver_tiles_across
        # The columns whose cells touch the diagonals below them, and above them.
        self.slant_down = EVEN_COLUMNS if shape.grid == "hex" else ALL_COLUMNS
        self.slant_up = ODD_COLUMNS if shape.grid == "hex" else ALL_COLUMNS


def worklist_bytes(tiles: int) -> int:
    """Return the size of a worklist on a card: a stamp and three list entries for each tile."""
    return (4 + 3 * 8) * tiles


def board_bytes(shape: Shape) -> int:
    """Return the memory that a board takes: four planes, its tiles' counts, and a worklist."""
    tiling = Tiling(shape)
    planes = 4 * 8 * tiling.words
    return planes + TILE_COUNTS.itemsize * tiling.tiles + worklist_bytes(tiling.tiles)


def bands(rows: int, columns: int) -> Iterator[tuple[slice, slice]]:
    """Cut a rectangle into bands of at most BAND_CELLS, each starting on a strip's edge."""
    least_height = min(max(rows, 1), _BAND_ROWS)
    most_width = BAND_CELLS // least_height // STRIP_COLUMNS * STRIP_COLUMNS
    width = max(1, min(columns, most_width))
    height = BAND_CELLS // max(width, STRIP_COLUMNS)
    for top in range(0, rows, height):
        for left in range(0, columns, width):
            yield slice(top, min(top + height, rows)), slice(left, min(left + width, columns))
