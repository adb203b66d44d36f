"""How a board is cut into words, strips, tiles and bands. See kernels/board.cuh."""

from collections.abc import Iterator

from gpucomb.grid import Shape

STRIP_COLUMNS = 64
TILE_ROWS = 64
ALL_COLUMNS = 0xFFFF_FFFF_FFFF_FFFF
EVEN_COLUMNS = 0x5555_5555_5555_5555
SOLVER_TILE_STRIDE, SOLVER_TILE_HALO = 60, 2  # see kernels/solver_tiles.cuh
BAND_CELLS = 1 << 22


class Tiling:
    """The sizes that follow from a board's shape."""

    def __init__(self, shape: Shape) -> None:
        self.shape = shape
        self.rows = shape.rows
        self.columns = shape.columns
        self.strips = -(-shape.columns // STRIP_COLUMNS)
        self.words = self.strips * shape.rows
        self.tiles_down = -(-shape.rows // TILE_ROWS)
        self.tiles = self.strips * self.tiles_down
        self.solver_tiles_down = -(-shape.rows // SOLVER_TILE_STRIDE)
        self.solver_tiles_across = -(-shape.columns // SOLVER_TILE_STRIDE)
        self.solver_tiles = self.solver_tiles_down * self.solver_tiles_across
        self.slant_down = EVEN_COLUMNS if shape.grid == "hex" else ALL_COLUMNS
        self.slant_up = ALL_COLUMNS ^ EVEN_COLUMNS if shape.grid == "hex" else ALL_COLUMNS


def board_bytes(shape: Shape) -> int:
    """Four planes, and for each tile a tile_counts, a stamp and three list entries."""
    tiling = Tiling(shape)
    return 4 * 8 * tiling.words + (12 + 4 + 3 * 8) * tiling.tiles


def bands(rows: int, columns: int) -> Iterator[tuple[slice, slice]]:
    """Cut a rectangle into pieces of a bounded size, each starting on a strip's edge."""
    width = max(1, min(columns, BAND_CELLS // min(max(rows, 1), 256) // 64 * 64))
    height = BAND_CELLS // max(width, STRIP_COLUMNS)
    for top in range(0, rows, height):
        for left in range(0, columns, width):
            yield slice(top, min(top + height, rows)), slice(left, min(left + width, columns))
