// A move on one cell that changes only that cell's tile, as nearly every click does.
//
// The general way takes many launches, because the host must learn how many tiles to copy before it
// commits. Here it is known: `snapshot_tile` copies the one tile, and a second launch makes the
// whole move in one warp's registers, with no pending plane and no worklist.
//
// The host bounds a click's time, and it passes two numbers faster than a struct. So a cell comes
// as its row and its column.
#include "flood.cuh"
#include "halo.cuh"
#include "history.cuh"
#include "totals.cuh"
#include "worklist.cuh"

// Copies a cell's tile into the array of a snapshot of one tile: its number, and then its words.
extern "C" __global__ void snapshot_tile(Board board, i64 cell_row, i64 cell_column, u64* data) {
  const Cell cell = {cell_row, cell_column};
  const i64 height = min(board.rows, i64(TILE_ROWS));
  const Snapshot saved = {reinterpret_cast<i64*>(data), data + 1, 1, height};
  const i64 tile = tile_of(board, strip_of(cell), cell.row);
  if (thread_index() == 0) saved.tiles[0] = tile;
  save_rows(board, saved, [&](i64) { return tile; });
}

// Adds to a tile's counts and the board's. They wrap around, so a change may be negative.
__device__ inline void add_to_counts(const Board& board, Cell cell, u64* totals, i64 safe,
                                     i64 exploded, i64 flags) {
  CellCounts& counts = board.tile_counts[tile_of(board, strip_of(cell), cell.row)];
  counts.safe += safe;
  counts.exploded += exploded;
  counts.flags += flags;
  totals[0] += safe;
  totals[1] += exploded;
  totals[2] += flags;
}

// Reveals a cell or chords on it, with its flood; or changes nothing, if that would leave its tile.
extern "C" __global__ void open_in_tile(Board board, u64* totals, bool is_chord, i64 cell_row,
                                        i64 cell_column) {
  if (warp_index() != 0) return;
  const Cell cell = {cell_row, cell_column};
  const i64 strip = strip_of(cell);
  const i64 row = cell.row / TILE_ROWS * TILE_ROWS + 2 * lane();
  const WarpTile clicked = {row == cell.row ? bit_of(cell) : 0,
                            row + 1 == cell.row ? bit_of(cell) : 0};
  const WarpTile may_open = {openable(board, strip, row), openable(board, strip, row + 1)};
  const WarpTile passable = passable_cells(board, strip, row);

  // A chord opens what its cell touches, as if that cell were a zero of the flood.
  const bool chords = is_chord && is_accounted_for(board, cell);
  const WarpTile centre = chords ? clicked : WarpTile{0, 0};
  const WarpTile first = (is_chord ? dilate(board, centre) : clicked) & may_open;
  const Halo halo = halo_of(board, row, centre | fill_tile(board, first & passable, passable));

  u64 outside = 0;
#pragma unroll
  for (int i = 0; i < 9; i++) {
    const bool is_own = i == 1 || i == 4;
    const u64 cells = is_own ? 0 : halo.words[i / 3][i % 3];
    outside |= cells & openable(board, strip + i % 3 - 1, halo.rows[i / 3]);
  }
  if (__any_sync(ALL_LANES, outside != 0)) {
    if (lane() == 0) totals[OUTCOME] = OUTCOME_LEAVES_TILE;
    return;
  }

  __syncwarp();  // lanes have read each other's rows, and are about to write their own
  const WarpTile opened = (first | WarpTile{halo.words[0][1], halo.words[1][1]}) & may_open;
  u64 safe = 0;
  u64 exploded = 0;
  const auto open_word = [&](i64 at, u64 cells) {
    if (cells == 0) return;
    const i64 word = strip * board.rows + at;
    board.flag[word] |= cells;
    board.unsure[word] |= cells;
    safe += __popcll(cells & ~board.mine[word]);
    exploded += __popcll(cells & board.mine[word]);
  };
  open_word(row, opened.upper);
  open_word(row + 1, opened.lower);
  safe = warp_sum(safe);
  exploded = warp_sum(exploded);
  if (lane() == 0) {
    add_to_counts(board, cell, totals, safe, exploded, 0);
    totals[OUTCOME] = safe + exploded != 0 ? OUTCOME_CHANGED : OUTCOME_UNCHANGED;
  }
}

// Sets a cell's mark `to` HIDDEN, FLAG or UNSURE or, given 0, to the next of those. It reports the
// mark that the cell then has, or 0 if it is open.
extern "C" __global__ void mark_cell(Board board, u64* totals, u8 to, i64 cell_row,
                                     i64 cell_column) {
  if (thread_index() != 0) return;
  const Cell cell = {cell_row, cell_column};
  const bool flag = is_set(board, board.flag, cell);
  const bool unsure = is_set(board, board.unsure, cell);
  totals[OUTCOME] = OUTCOME_UNCHANGED;
  totals[NEW_MARK] = 0;
  if (flag && unsure) return;

  const u8 old_mark = flag ? FLAG : unsure ? UNSURE : HIDDEN;
  const u8 next_mark = flag ? UNSURE : unsure ? HIDDEN : FLAG;
  const u8 mark = to != 0 ? to : next_mark;
  totals[NEW_MARK] = mark;
  if (mark == old_mark) return;
  if (flag != (mark == FLAG)) board.flag[word_of(board, cell)] ^= bit_of(cell);
  if (unsure != (mark == UNSURE)) board.unsure[word_of(board, cell)] ^= bit_of(cell);
  add_to_counts(board, cell, totals, 0, 0, int(mark == FLAG) - int(flag));
  totals[OUTCOME] = OUTCOME_CHANGED;
}
