// The board: four planes of one bit a cell.
//
// A word holds 64 cells of one row, with column c at bit c % 64. The words of the same 64 columns
// make a strip, stored from top to bottom: word = strip * rows + row. So a warp that takes
// consecutive rows reads consecutive memory. Bits past the last column are always 0.
//
//   flag  unsure
//    0      0     hidden         mine      the layout
//    1      0     flagged        pending   what the move under way has reached; 0 between moves
//    0      1     unsure
//    1      1     open (exploded, on a mine)
//
// A tile is 64 rows of one strip: tile = strip * tiles_down + row / 64. Each tile has its own
// CellCounts, so that a move has to count only the tiles that it touched.
#pragma once
#include "common.cuh"

constexpr int STRIP_COLUMNS = 64;
constexpr int TILE_ROWS = 64;

// How many cells of each kind there are in a tile, or in part of a word.
struct CellCounts {
  u32 safe;  // open safe cells
  u32 exploded;
  u32 flags;
};

// The planes and their sizes. Kernels take it by value.
struct Board {
  u64* mine;
  u64* flag;
  u64* unsure;
  u64* pending;
  CellCounts* tile_counts;
  i64 rows;
  i64 columns;
  i64 strips;
  i64 tiles_down;
  // The columns whose cells touch the diagonals below them, and above them. On a square grid
  // that is all of them. On hex, even columns slant down and odd ones slant up.
  u64 slant_down;
  u64 slant_up;
};

// The cells that a slice of rows and a slice of columns pick. Results are stored row by row.
struct CellRange {
  i64 top;
  i64 row_step;
  i64 rows;
  i64 left;
  i64 column_step;
  i64 columns;
};

// A rectangle of tiles. `left` and `width` count strips.
struct Region {
  i64 top;
  i64 left;
  i64 height;
  i64 width;
};

struct Cell {
  i64 row;
  i64 column;
};

// What a cell shows, besides the numbers 0 to 8. See gpucomb/symbols.py.
enum Symbol : u8 { HIDDEN = 9, FLAG, UNSURE, MINE, EXPLODED, WRONG_FLAG };

// Returns the cell at an index of a range, counted row by row.
__device__ inline Cell cell_in(const CellRange& range, i64 index) {
  return {range.top + index / range.columns * range.row_step,
          range.left + index % range.columns * range.column_step};
}

// As unsigned, a negative index is huge, so one comparison checks both ends.
__device__ inline bool has_cell(const Board& board, Cell cell) {
  return u64(cell.row) < u64(board.rows) && u64(cell.column) < u64(board.columns);
}

__device__ inline bool has_word(const Board& board, i64 strip, i64 row) {
  return u64(row) < u64(board.rows) && u64(strip) < u64(board.strips);
}

__device__ inline i64 strip_of(Cell cell) { return u64(cell.column) / STRIP_COLUMNS; }
__device__ inline u64 bit_of(Cell cell) { return 1ull << u64(cell.column) % STRIP_COLUMNS; }

__device__ inline i64 word_of(const Board& board, Cell cell) {
  return strip_of(cell) * board.rows + cell.row;
}

// Tells whether a plane has this cell set. A cell off the board is never set.
__device__ inline bool is_set(const Board& board, const u64* plane, Cell cell) {
  return has_cell(board, cell) && (plane[word_of(board, cell)] & bit_of(cell));
}

// Returns the bits of a strip's words that are cells: all but the padding of the last strip.
__device__ inline u64 real_columns(const Board& board, i64 strip) {
  const i64 remaining = board.columns - strip * STRIP_COLUMNS;
  return remaining < STRIP_COLUMNS ? (1ull << remaining) - 1 : ~0ull;
}

// Counts the open, exploded and flagged cells among some of a word's cells.
__device__ inline CellCounts count_cells(const Board& board, i64 word, u64 cells) {
  const u64 flag = board.flag[word] & cells;
  const u64 unsure = board.unsure[word];
  const u64 open = flag & unsure;
  const u64 exploded = open ? open & board.mine[word] : 0;  // most words need not read the mines
  return {u32(__popcll(open ^ exploded)), u32(__popcll(exploded)), u32(__popcll(flag ^ open))};
}

// Reads a word of a plane. Off the board it is 0.
//
// It always loads, from word 0 if need be. A load behind a branch would have to finish before the
// next could start, and callers read a dozen words at a time.
__device__ inline u64 word_or_zero(const Board& board, const u64* plane, i64 strip, i64 row) {
  const bool on_board = has_word(board, strip, row);
  const u64 word = plane[on_board ? strip * board.rows + row : 0];
  return on_board ? word : 0;
}

// Returns the bits of a word that are cells. Off the board there are none.
__device__ inline u64 real_cells(const Board& board, i64 strip, i64 row) {
  return has_word(board, strip, row) ? real_columns(board, strip) : 0;
}

// Returns the cells of a word that are hidden and unmarked: those that a move may open.
__device__ inline u64 openable(const Board& board, i64 strip, i64 row) {
  const u64 flag = word_or_zero(board, board.flag, strip, row);
  const u64 unsure = word_or_zero(board, board.unsure, strip, row);
  return ~(flag | unsure) & real_cells(board, strip, row);
}
