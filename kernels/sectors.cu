// Sectors: squares of 16 x 16 cells, so that a tile has 4 x 4 of them.
//
// A sector is cleared once all its safe cells are open. It is then clean or, if a mine in it has
// exploded, scarred. That follows from the planes, and is kept only as a cache: one word a tile,
// with bit 4 * row + column set for a clean sector, and the bit 16 higher for a scarred one.
#include "board.cuh"

constexpr int SECTOR_SIDE = 16;
constexpr int SECTORS_A_SIDE = 4;  // of a tile
constexpr int SCARRED_SHIFT = 16;

// The entries of `Sectors::summary`: three counts, and then the first few sectors just cleared.
enum SectorSummary : u8 { CLEAN_SECTORS, SCARRED_SECTORS, FRESH_SECTORS, FIRST_FRESH };
constexpr int MAX_FRESH = 10;

// The glyphs of the symbols in a clean sector, and in a stripe of a scarred one.
constexpr u8 FIRST_CLEAN_GLYPH = WRONG_FLAG + 3;
constexpr u8 FIRST_SCARRED_GLYPH = FIRST_CLEAN_GLYPH + WRONG_FLAG + 1;

struct Sectors {
  u32* states;
  u32* open_counts;  // of each tile, when its state was derived
  u64* summary;
};

__device__ inline u32 open_count_of(CellCounts counts) {
  return counts.safe | counts.exploded << 16;
}

// Returns a bit for each of a word's four sectors that holds one of these cells.
__device__ inline u32 sectors_with(u64 cells) {
  u32 found = 0;
  for (int i = 0; i < SECTORS_A_SIDE; i++)
    found |= u32((cells >> SECTOR_SIDE * i & 0xffff) != 0) << i;
  return found;
}

// Derives one tile's state from the planes. The whole warp must call it.
__device__ inline u32 derive_state(const Board& board, i64 tile) {
  const i64 strip = tile / board.tiles_down;
  u32 on_board = 0;
  u32 unfinished = 0;
  u32 exploded = 0;
  for (int down = lane(); down < TILE_ROWS; down += WARP) {
    const i64 row = tile % board.tiles_down * TILE_ROWS + down;
    const u64 cells = real_cells(board, strip, row);
    const u64 mines = word_or_zero(board, board.mine, strip, row);
    const u64 open =
        word_or_zero(board, board.flag, strip, row) & word_or_zero(board, board.unsure, strip, row);
    const int shift = down / SECTOR_SIDE * SECTORS_A_SIDE;
    on_board |= sectors_with(cells) << shift;
    unfinished |= sectors_with(cells & ~open & ~mines) << shift;
    exploded |= sectors_with(open & mines) << shift;
  }
  const u32 cleared = warp_or(on_board) & ~warp_or(unfinished);
  const u32 scarred = cleared & warp_or(exploded);
  return (cleared ^ scarred) | scarred << SCARRED_SHIFT;
}

// Stores a tile's state, and brings the summary up to date. The counts wrap around as they fall.
__device__ inline void store_state(const Board& board, const Sectors& sectors, i64 tile,
                                   u32 state) {
  const u32 old = sectors.states[tile];
  if (state == old) return;
  sectors.states[tile] = state;
  const auto change = [&](u32 bits) { return u64(i64(__popc(state & bits) - __popc(old & bits))); };
  atomicAdd(sectors.summary + CLEAN_SECTORS, change(0xffff));
  atomicAdd(sectors.summary + SCARRED_SECTORS, change(0xffffu << SCARRED_SHIFT));
  u32 fresh = (state | state >> SCARRED_SHIFT) & ~(old | old >> SCARRED_SHIFT) & 0xffff;
  u64 slot = atomicAdd(sectors.summary + FRESH_SECTORS, u64(__popc(fresh)));
  const i64 first_sector = tile * SECTORS_A_SIDE * SECTORS_A_SIDE;
  for (; fresh != 0 && slot < MAX_FRESH; fresh &= fresh - 1)
    sectors.summary[FIRST_FRESH + slot++] = first_sector + __ffs(fresh) - 1;
}

// Derives the state of `every` tile, or of those whose open cells have changed in number.
//
// Each lane compares one tile's counts. The warp then takes those that differ, one after another.
extern "C" __global__ void update_sectors(Board board, Sectors sectors, bool every) {
  const i64 tiles = board.strips * board.tiles_down;
  for (i64 own = thread_index(); own - lane() < tiles; own += thread_count()) {
    const u32 open_count = own < tiles ? open_count_of(board.tile_counts[own]) : 0;
    const bool is_stale = own < tiles && (every || open_count != sectors.open_counts[own]);
    u32 own_state = 0;
    for (u32 due = __ballot_sync(ALL_LANES, is_stale); due != 0; due &= due - 1) {
      const int owner = __ffs(due) - 1;
      const u32 state = derive_state(board, own - lane() + owner);
      if (lane() == owner) own_state = state;
    }
    if (!is_stale) continue;
    sectors.open_counts[own] = open_count;
    store_state(board, sectors, own, own_state);
  }
}

// Returns the state of the sector that holds a cell: bit 0 if clean, and bit 16 if scarred.
__device__ inline u32 state_at(const Board& board, const Sectors& sectors, Cell cell) {
  const u32 state = sectors.states[strip_of(cell) * board.tiles_down + cell.row / TILE_ROWS];
  const int down = cell.row % TILE_ROWS / SECTOR_SIDE;
  const int across = cell.column % STRIP_COLUMNS / SECTOR_SIDE;
  return state >> (SECTORS_A_SIDE * down + across) & (1 | 1 << SCARRED_SHIFT);
}

// Changes the symbols of a range, in cleared sectors, to their glyphs there. A scarred sector has
// diagonal stripes, so that it differs from a clean one in more than colour.
extern "C" __global__ void tint_sectors(Board board, Sectors sectors, CellRange range, u8* glyphs) {
  for (i64 i = thread_index(); i < range.rows * range.columns; i += thread_count()) {
    const Cell cell = cell_in(range, i);
    const u32 state = state_at(board, sectors, cell);
    if (state == 0 || glyphs[i] > WRONG_FLAG) continue;
    if (state == 1) glyphs[i] += FIRST_CLEAN_GLYPH;
    else if ((cell.row + cell.column) & 2) glyphs[i] += FIRST_SCARRED_GLYPH;
  }
}

// Counts the clean and the scarred sectors of a bin, in this lane's share of it.
__device__ inline void count_sectors(const Board& board, const Sectors& sectors, Cell first,
                                     Cell end, i64 side, u64& clean, u64& scarred) {
  // A bin of a tile or more takes whole tiles, and a smaller one single sectors.
  const bool by_tile = side >= TILE_ROWS;
  const i64 step = by_tile ? TILE_ROWS : SECTOR_SIDE;
  const i64 height = (end.row - first.row + step - 1) / step;
  const i64 width = (end.column - first.column + step - 1) / step;
  for (i64 i = lane(); i < height * width; i += WARP) {
    const Cell cell = {first.row + i % height * step, first.column + i / height * step};
    const i64 tile = strip_of(cell) * board.tiles_down + cell.row / TILE_ROWS;
    const u32 state = by_tile ? sectors.states[tile] : state_at(board, sectors, cell);
    clean += __popc(state & 0xffff);
    scarred += __popc(state >> SCARRED_SHIFT);
  }
}

// Counts the mines of a bin that are neither flagged nor exploded, in this lane's share of it.
__device__ inline u64 count_unfound_mines(const Board& board, Cell first, Cell end, i64 side) {
  const u64 columns = side < STRIP_COLUMNS ? ((1ull << side) - 1) * bit_of(first) : ~0ull;
  const i64 height = end.row - first.row;
  const i64 width = (end.column - first.column + STRIP_COLUMNS - 1) / STRIP_COLUMNS;
  u64 mines = 0;
  for (i64 i = lane(); i < height * width; i += WARP) {
    const i64 word = word_of(board, first) + i / height * board.rows + i % height;
    const u64 is_flagged_or_open = board.flag[word];
    mines += __popcll(board.mine[word] & ~is_flagged_or_open & columns);
  }
  return mines;
}

// Writes, for each bin, the fractions of its sectors that are clean and scarred and, `with_mines`,
// the fraction of its cells that a loss shows as mines. See bin_counts.cu for `bins`.
extern "C" __global__ void bin_outcomes(Board board, Sectors sectors, CellRange bins,
                                        bool with_mines, float4* outcomes) {
  const i64 side = bins.row_step;
  for (i64 bin = warp_index(); bin < bins.rows * bins.columns; bin += warp_count()) {
    const Cell first = cell_in(bins, bin);
    const Cell end = {min(first.row + side, board.rows), min(first.column + side, board.columns)};
    u64 clean = 0;
    u64 scarred = 0;
    count_sectors(board, sectors, first, end, side, clean, scarred);
    clean = warp_sum(clean);
    scarred = warp_sum(scarred);
    const u64 mines = with_mines ? warp_sum(count_unfound_mines(board, first, end, side)) : 0;

    const i64 height = end.row - first.row;
    const i64 width = end.column - first.column;
    const float count =
        ((height + SECTOR_SIDE - 1) / SECTOR_SIDE) * ((width + SECTOR_SIDE - 1) / SECTOR_SIDE);
    const float cells = height * width;
    if (lane() == 0) outcomes[bin] = make_float4(clean / count, scarred / count, mines / cells, 0);
  }
}
