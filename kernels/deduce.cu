// Deduction: one launch a round, one warp a solver tile, all in registers. See solver_tiles.cuh.
//
//   until the queue is empty:                            (a round; the host launches each)
//     for each solver tile in the queue:                 (a warp)
//       unknown = its cells that are neither open nor proved
//       up to `steps` times, or until nothing is found:
//         clues = its safe cells that are not unknown
//         found = the unknown cells that one clue decides
//         if there are none: found = those that two clues decide
//         unknown -= found
//       pending |= all that was found
//       queue the solver tiles that overlap those cells, and this one if it ran out of steps
//
// clue_rules.cuh explains the two rules.
#include "clue_rules.cuh"
#include "solver_tiles.cuh"

// Reads a lane's two rows of a solver tile. `read(word, strip)` must return a word of the board.
//
// A row is the end of one word and the start of another. Neither shift is by 64, which would be
// undefined, because a corner's column is 2 from a multiple of 4.
template <class Read>
__device__ inline WarpTile read_solver_tile(const Board& board, Cell corner, Read read) {
  const i64 first_strip = corner.column >> 6;  // unlike a division, this takes column -2 to -1
  const int skipped = corner.column & 63;
  const auto word_at = [&](i64 strip, i64 row) {
    return has_word(board, strip, row) ? read(strip * board.rows + row, strip) : 0;
  };
  const auto row_at = [&](i64 row) {
    return word_at(first_strip, row) >> skipped | word_at(first_strip + 1, row) << (64 - skipped);
  };
  return {row_at(corner.row + 2 * lane()), row_at(corner.row + 2 * lane() + 1)};
}

// Makes cells of a solver tile's row pending. Returns those that no other warp had made pending.
__device__ inline u64 write_row(const Board& board, const Worklist& work, Cell first, u64 cells) {
  const i64 first_strip = first.column >> 6;
  const int skipped = first.column & 63;
  const auto add = [&](i64 strip, u64 part) -> u64 {
    if (part == 0) return 0;
    touch(board, work, strip, first.row);
    return part & ~atomicOr(board.pending + strip * board.rows + first.row, part);
  };
  const u64 left = add(first_strip, cells << skipped) >> skipped;
  const u64 right = add(first_strip + 1, cells >> (64 - skipped)) << (64 - skipped);
  return left | right;
}

// Returns a bit for each of the 3 x 3 solver tiles around this one, row by row, that holds a cell
// of `columns`. Each lane gives the columns of its own two rows.
__device__ inline u32 overlapping_tiles(u64 columns) {
  // The first four columns lie in the tile to the left too, and the last four in that to the right.
  u32 sides = 0;
  if ((columns & 15) != 0) sides |= 1;
  if (columns != 0) sides |= 2;
  if ((columns >> SOLVER_TILE_STRIDE) != 0) sides |= 4;
  // In the same way, the first two lanes' rows lie in the tiles above, and the last two's below.
  u32 tiles = sides << 3;
  if (lane() < 2) tiles |= sides;
  if (lane() >= WARP - 2) tiles |= sides << 6;
  return warp_or(tiles);
}

// Deduces in one solver tile, and queues for `round` those in which more may follow.
template <bool HEX>
__device__ inline void deduce_tile(const Board& board, const Worklist& work,
                                   const Worklist& solver_work, i64 solver_tile, bool trust_flags,
                                   u32 steps, u32 round) {
  const i64 down = solver_tile % solver_tiles_along(board.rows);
  const i64 across = solver_tile / solver_tiles_along(board.rows);
  const Cell corner = {down * SOLVER_TILE_STRIDE - SOLVER_TILE_HALO,
                       across * SOLVER_TILE_STRIDE - SOLVER_TILE_HALO};
  const WarpTile cells =
      read_solver_tile(board, corner, [&](i64, i64 strip) { return real_columns(board, strip); });
  const WarpTile mines =
      read_solver_tile(board, corner, [&](i64 word, i64) { return board.mine[word]; });
  const WarpTile known = read_solver_tile(
      board, corner, [&](i64 word, i64) { return known_cells(board, word, trust_flags); });
  // A cell on the edge has neighbours outside this solver tile, so it cannot be a clue here.
  const u64 inner_columns = ~0ull >> 2 << 1;
  const WarpTile inner = {lane() == 0 ? 0 : inner_columns, lane() == WARP - 1 ? 0 : inner_columns};
  const WarpTile possible_clues = cells & ~mines & inner;

  WarpTile unknown = cells & ~known;
  bool unfinished = true;
  for (u32 step = 0; step < steps && unfinished; step++) {
    const WarpTile found = decided_cells<HEX>(board, possible_clues & ~unknown, mines, unknown);
    unfinished = has_any(found);
    unknown = unknown & ~found;
  }

  const WarpTile proved = cells & ~known & ~unknown;
  const i64 row = corner.row + 2 * lane();
  const u64 new_upper = write_row(board, work, {row, corner.column}, proved.upper);
  const u64 new_lower = write_row(board, work, {row + 1, corner.column}, proved.lower);
  // Lanes 0 to 8 take one of the 3 x 3 solver tiles each. Lane 4 has this one.
  const u32 changed_tiles = overlapping_tiles(new_upper | new_lower);
  if (lane() == 4 ? unfinished : (changed_tiles >> lane()) & 1)
    enqueue_solver_tile(board, solver_work, down + lane() / 3 - 1, across + lane() % 3 - 1, round);
}

// Runs one round, in which each queued solver tile takes up to `steps` steps. As in the flood, the
// queue's length stays on the card.
extern "C" __global__ void deduce(Board board, Worklist work, Worklist solver_work,
                                  bool trust_flags, u32 steps, u32 round) {
  if (thread_index() == 0) *queue_length(solver_work, round + 2) = 0;
  const i64 length = *queue_length(solver_work, round);
  const bool is_square = board.slant_up == board.slant_down;
  for (i64 i = warp_index(); i < length; i += warp_count()) {
    const i64 solver_tile = queue_of(solver_work, round)[i];
    if (is_square)
      deduce_tile<false>(board, work, solver_work, solver_tile, trust_flags, steps, round + 1);
    else
      deduce_tile<true>(board, work, solver_work, solver_tile, trust_flags, steps, round + 1);
  }
}
