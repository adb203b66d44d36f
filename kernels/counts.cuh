// Neighbours and their counts. Counts are never stored: they are read off the planes when needed.
#pragma once
#include "board.cuh"

// Calls visit(neighbour) for the six or eight neighbours of a cell, on the board or off it.
template <class Visit>
__device__ inline void for_neighbours(const Board& board, Cell cell, Visit visit) {
  visit(Cell{cell.row - 1, cell.column});
  visit(Cell{cell.row + 1, cell.column});
#pragma unroll
  for (int side = -1; side <= 1; side += 2) {
    visit(Cell{cell.row, cell.column + side});
    if (board.slant_up & bit_of(cell)) visit(Cell{cell.row - 1, cell.column + side});
    if (board.slant_down & bit_of(cell)) visit(Cell{cell.row + 1, cell.column + side});
  }
}

// Returns the number that a cell shows when it is open.
__device__ inline int count_mines(const Board& board, Cell cell) {
  int count = 0;
  for_neighbours(board, cell, [&](Cell near) {
    if (is_set(board, board.mine, near)) count++;
  });
  return count;
}

// Tells whether a cell is an open number that equals the flags and exploded mines around it.
__device__ inline bool is_accounted_for(const Board& board, Cell cell) {
  const bool open = is_set(board, board.flag, cell) && is_set(board, board.unsure, cell);
  if (!open || is_set(board, board.mine, cell)) return false;
  int accounted = 0;
  for_neighbours(board, cell, [&](Cell near) {
    // With the flag bit set, a cell is flagged or open; an open one counts if it is a mine.
    if (!is_set(board, board.flag, near)) return;
    if (!is_set(board, board.unsure, near) || is_set(board, board.mine, near)) accounted++;
  });
  return accounted == count_mines(board, cell);
}

// Three words of one strip, from consecutive rows. The functions below answer for the middle row.
struct ThreeRows {
  u64 above;
  u64 middle;
  u64 below;
};

// Returns the columns that have a set cell which touches the middle row of the two columns beside
// it. Shifted one column left or right, that gives the cells so touched.
__device__ inline u64 sideways(const Board& board, ThreeRows set) {
  return set.middle | (set.above & board.slant_down) | (set.below & board.slant_up);
}

// Returns the cells that are set or touch a set cell, leaving the other strips out of account.
__device__ inline u64 dilate(const Board& board, ThreeRows set) {
  const u64 beside = sideways(board, set);
  return set.above | set.middle | set.below | beside << 1 | beside >> 1;
}

// Reads the mines of a word, and of the words above and below it. Off the board there are none.
__device__ inline ThreeRows mines_around(const Board& board, i64 strip, i64 row) {
  const auto load = [&](i64 at) { return word_or_zero(board, board.mine, strip, at); };
  return {load(row - 1), load(row), load(row + 1)};
}

// Returns the cells of a word that would open as 0.
__device__ inline u64 zeros(const Board& board, i64 strip, i64 row) {
  return ~(dilate(board, mines_around(board, strip, row)) |
           sideways(board, mines_around(board, strip - 1, row)) >> 63 |
           sideways(board, mines_around(board, strip + 1, row)) << 63);
}
