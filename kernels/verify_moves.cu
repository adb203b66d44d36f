// The rules that a flood and the solver must have kept, at every cell. See verify.cuh.
#include "board.cuh"
#include "verify.cuh"

// Returns the cells of a word that are on the board, and have a neighbour in some set of cells.
// `cells_of(word)` gives that set, a word at a time.
template <class CellsOf>
__device__ inline u64 touching(const Board& board, i64 word, CellsOf cells_of) {
  const i64 strip = word / board.rows;
  const i64 row = word % board.rows;
  u64 result = 0;
#pragma unroll 1
  for (int down = -1; down <= 1; down++) {
    if (row + down < 0 || row + down >= board.rows) continue;
    const i64 middle = word + down;
    const u64 straight = cells_of(middle);
    u64 beside = straight << 1 | straight >> 1;
    if (strip > 0) beside |= cells_of(middle - board.rows) >> 63;
    if (strip + 1 < board.strips) beside |= cells_of(middle + board.rows) << 63;
    if (down == 0)
      result |= beside;
    else
      result |= straight | (beside & (down < 0 ? board.slant_up : board.slant_down));
  }
  return result & real_columns(board, strip);
}

// After one reveal and no marks, just the first cell and the neighbours of open zeros are open.
// This cannot tell whether they are all connected: a second flood does that.
extern "C" __global__ void check_flood(Board board, Cell first, u64* findings) {
  const auto mines = [&](i64 word) { return board.mine[word]; };
  const auto open_zeros = [&](i64 word) {
    return board.flag[word] & ~board.mine[word] & ~touching(board, word, mines);
  };
  check_words(board.strips * board.rows, findings, [&](i64 word) {
    const u64 clicked = word == word_of(board, first) ? bit_of(first) : 0;
    return board.flag[word] ^ (touching(board, word, open_zeros) | clicked);
  });
}

// After the solver, every flag is a mine, no mine is open, and no cell is marked unsure. And no
// clue has anything left to tell, as it would if its hidden neighbours were all mines or all safe.
extern "C" __global__ void check_solution(Board board, u64* findings) {
  const auto hidden_mines = [&](i64 word) { return ~board.flag[word] & board.mine[word]; };
  const auto hidden_safe = [&](i64 word) {
    return ~(board.flag[word] | board.mine[word]) & real_columns(board, word / board.rows);
  };
  check_words(board.strips * board.rows, findings, [&](i64 word) {
    const u64 decided = board.flag[word];
    const u64 open = decided & ~board.mine[word];
    const u64 tells_more = touching(board, word, hidden_mines) ^ touching(board, word, hidden_safe);
    return (board.unsure[word] ^ open) | (open & tells_more);
  });
}
