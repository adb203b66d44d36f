// What a player knows of a game, and the rule of one clue.
#pragma once
#include "board.cuh"
#include "exact/cell_sets.cuh"

struct Position {
  CellSet clue;      // open and safe
  Numbers number;  // what the clues show, and 0 elsewhere
  CellSet mine;      // exploded, or proved
  CellSet unknown;   // hidden, and not proved either way
  int total_mines;
};

__device__ inline CellSet proved_safe(const Position& position) {
  return whole_board() & ~(position.clue | position.mine | position.unknown);
}

// Applies the rule until it yields no more. Returns false if a clue cannot be met. Otherwise each
// clue with unknown neighbours has `room` of them, and `need` are mines, with 0 < need < room.
__device__ inline bool deduce(Position& position, Numbers& need, Numbers& room) {
  for (;;) {
    CellSet broken = {};
    need = subtract(position.number, count_neighbours(position.mine), broken);
    room = count_neighbours(position.unknown);
    const Numbers spare = subtract(room, need, broken);
    if (any(broken & position.clue)) return false;
    const CellSet active = position.clue & nonzero(room);
    const CellSet empty = active & ~nonzero(need), full = active & ~nonzero(spare);
    if (!any(empty | full)) return true;
    position.mine = position.mine | (touching(full) & position.unknown);
    position.unknown = position.unknown & ~touching(empty | full);
  }
}

// Reads what a game shows. The mines that a finished game shows count as hidden cells.
__device__ inline Position read_position(const u8* symbols, int total_mines) {
  Position position = {};
#pragma unroll
  for (int i = 0; i < PARTS; i++) {
    for (int column = 0; column < COLUMNS && row_of(i) < ROWS; column++) {
      const u32 symbol = symbols[row_of(i) * COLUMNS + column];
      position.clue.part[i] |= RowBits(symbol < HIDDEN) << column;
      position.mine.part[i] |= RowBits(symbol == EXPLODED) << column;
#pragma unroll
      for (int d = 0; d < 4; d++)
        position.number.digit[d].part[i] |= RowBits(symbol >> d & 1) << column;
    }
  }
  for (CellSet& digit : position.number.digit) digit = digit & position.clue;
  position.unknown = whole_board() & ~(position.clue | position.mine);
  position.total_mines = total_mines;
  return position;
}
