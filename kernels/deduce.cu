// Deduction: one launch a round, one warp a pane, all in registers. See solver_tiles.cuh.
//
// A clue is a safe cell that is decided. Its number, less the decided mines around it, is how many
// of its undecided neighbours are mines. Numbers are not stored, and need not be added up here:
//
//   One clue decides its neighbours if that remainder is 0, or is all of them. That is so exactly
//   when they hold no mine, or no safe cell.
//
//   Two clues decide the neighbours that they do not share if their remainders differ by as many as
//   the first has to itself. That is so exactly when the first's hold no safe cell, and the
//   second's no mine.
//
// So the mine plane is asked only what the numbers answer. Both rules still apply once more is
// known, so the end result does not depend on the order of the warps.
#include "warp_tile.cuh"
#include "solver_tiles.cuh"

// A way from one cell to another. On hex, `down` is counted as if each pair of columns lay one row
// higher than the last, which makes the ways to a cell's neighbours the same everywhere.
struct Offset {
  int down;
  int across;
};

__device__ inline bool is_near(Offset way, bool hex) {
  return abs(way.down) <= 1 && abs(way.across) <= 1 && !(hex && way.down * way.across < 0);
}

// Brings to each cell of a row the bit of the cell that lies that way. `row_at` gives other rows.
template <bool HEX, class Rows>
__device__ inline u64 look(Offset way, Rows row_at) {
  const auto slid = [&](u64 row) { return way.across < 0 ? row << -way.across : row >> way.across; };
  if (!HEX) return slid(row_at(way.down));
  const u64 even = 0x5555555555555555ull;
  return (slid(row_at(way.down - (way.across >> 1))) & even) |
         (slid(row_at(way.down - ((way.across + 1) >> 1))) & ~even);
}

// The same for a whole pane, up to two cells away.
template <bool HEX>
__device__ inline WarpTile look(Offset way, WarpTile set) {
  const WarpTile above = {__shfl_up_sync(ALL_LANES, set.upper, 1), __shfl_up_sync(ALL_LANES, set.lower, 1)};
  const WarpTile below = {__shfl_down_sync(ALL_LANES, set.upper, 1),
                      __shfl_down_sync(ALL_LANES, set.lower, 1)};
  const auto row = [&](int at) {
    if (at < 0) return lane() == 0 ? 0 : at == -2 ? above.upper : above.lower;
    if (at > 1) return lane() == WARP - 1 ? 0 : at == 2 ? below.upper : below.lower;
    return at == 0 ? set.upper : set.lower;
  };
  return {look<HEX>(way, row), look<HEX>(way, [&](int at) { return row(at + 1); })};
}

// The cells with a set neighbour, leaving out those neighbours that a cell at `other` has too.
// With a `sign` of -1 it goes the other way: from set cells to those neighbours of theirs.
template <bool HEX>
__device__ inline WarpTile unshared(const LaneRows& set, Offset other, int sign) {
  const auto rows = [](const ThreeRows& stack) {
    return [&](int at) { return at < 0 ? stack.above : at > 0 ? stack.below : stack.middle; };
  };
  WarpTile found = {0, 0};
#pragma unroll
  for (int i = 0; i < 9; i++) {
    const Offset way = {i / 3 - 1, i % 3 - 1};
    const Offset from_other = {sign * way.down - other.down, sign * way.across - other.across};
    if (i != 4 && is_near(way, HEX) && !is_near(from_other, HEX))
      found = found | WarpTile{look<HEX>(way, rows(set.upper)), look<HEX>(way, rows(set.lower))};
  }
  return found;
}

__device__ inline WarpTile by_one_clue(const Board& board, WarpTile clues, WarpTile safe, WarpTile mines) {
  return dilate(board, clues & ~(dilate(board, safe) & dilate(board, mines)));
}

template <bool HEX>
__device__ inline WarpTile by_two_clues(WarpTile clues, WarpTile safe, WarpTile mines) {
  const LaneRows safe_near = with_adjacent_rows(safe), mines_near = with_adjacent_rows(mines);
  WarpTile found = {0, 0};
#pragma unroll 1
  for (int i = 0; i < 25; i++) {
    const Offset there = {i / 5 - 2, i % 5 - 2}, back = {-there.down, -there.across};
    if (i == 12 || (HEX && abs(there.down - there.across) > 2)) continue;
    const WarpTile seconds = clues & ~unshared<HEX>(mines_near, back, 1);
    const WarpTile firsts = clues & ~unshared<HEX>(safe_near, there, 1) & look<HEX>(there, seconds);
    if (!has_any(firsts)) continue;
    found = found | unshared<HEX>(with_adjacent_rows(firsts), there, -1) |
            unshared<HEX>(with_adjacent_rows(look<HEX>(back, firsts)), back, -1);
  }
  return found;
}

// A lane's two rows of a pane, from what `read` gives for a word and its strip.
template <class Read>
__device__ inline WarpTile read_pane(const Board& board, Cell corner, Read read) {
  const i64 strip = corner.column >> 6;
  const int skipped = corner.column & 63;  // never 0, since the corner is 2 from a multiple of 4
  const auto word = [&](i64 at, i64 row) {
    return has_word(board, at, row) ? read(at * board.rows + row, at) : 0;
  };
  const auto row = [&](i64 at) { return word(strip, at) >> skipped | word(strip + 1, at) << (64 - skipped); };
  return {row(corner.row + 2 * lane()), row(corner.row + 2 * lane() + 1)};
}

// Makes a row of a pane pending. Gives the cells that no other warp had.
__device__ inline u64 write_row(const Board& board, const Worklist& work, Cell first, u64 cells) {
  const int skipped = first.column & 63;
  const auto add = [&](i64 strip, u64 part) -> u64 {
    if (part == 0) return 0;
    touch(board, work, strip, first.row);
    return part & ~atomicOr(board.pending + strip * board.rows + first.row, part);
  };
  return add(first.column >> 6, cells << skipped) >> skipped |
         add((first.column >> 6) + 1, cells >> (64 - skipped)) << (64 - skipped);
}

template <bool HEX>
__device__ inline void deduce_pane(const Board& board, const Worklist& work, const Worklist& panes,
                                   i64 pane, bool own_flags, u32 steps, u32 round) {
  const i64 down = pane % panes_along(board.rows), across = pane / panes_along(board.rows);
  const Cell corner = {down * SOLVER_TILE_STRIDE - SOLVER_TILE_HALO, across * SOLVER_TILE_STRIDE - SOLVER_TILE_HALO};
  const WarpTile cells = read_pane(board, corner, [&](i64, i64 at) { return real_columns(board, at); });
  const WarpTile mines = read_pane(board, corner, [&](i64 word, i64) { return board.mine[word]; });
  const WarpTile known =
      read_pane(board, corner, [&](i64 word, i64) { return decided(board, word, own_flags); });
  // A cell on the pane's edge has neighbours outside it, so it is no clue here.
  const u64 inner = ~0ull >> 2 << 1;
  const WarpTile may_tell = cells & ~mines & WarpTile{lane() == 0 ? 0 : inner, lane() == WARP - 1 ? 0 : inner};

  WarpTile unknown = cells & ~known;
  bool busy = true;
  for (u32 step = 0; step < steps && busy; step++) {
    const WarpTile clues = may_tell & ~unknown, safe = unknown & ~mines, hidden_mines = unknown & mines;
    WarpTile found = by_one_clue(board, clues, safe, hidden_mines) & unknown;
    if (!has_any(found)) {
      // Only clues that still have something to decide can help.
      const WarpTile open = clues & dilate(board, unknown);
      if (has_any(open)) found = by_two_clues<HEX>(open, safe, hidden_mines) & unknown;
      busy = has_any(found);
    }
    unknown = unknown & ~found;
  }

  const WarpTile found = cells & ~known & ~unknown;
  const i64 row = corner.row + 2 * lane();
  const u64 gained = write_row(board, work, {row, corner.column}, found.upper) |
                     write_row(board, work, {row + 1, corner.column}, found.lower);
  // The first four rows are those of lanes 0 and 1, and are the pane above's too.
  const u32 sides = u32((gained & 15) != 0) | u32(gained != 0) << 1 | u32(gained >> 60 != 0) << 2;
  const u32 sharers = warp_or(sides << 3 | (lane() < 2 ? sides : lane() >= WARP - 2 ? sides << 6 : 0));
  if (lane() == 4 ? busy : sharers >> lane() & 1)
    wake_pane(board, panes, down + lane() / 3 - 1, across + lane() % 3 - 1, round);
}

// Each pane takes up to `steps` steps. As in the flood, the queue's length stays on the card.
extern "C" __global__ void deduce(Board board, Worklist work, Worklist panes, bool own_flags,
                                  u32 steps, u32 round) {
  if (thread_index() == 0) *queue_length(panes, round + 2) = 0;
  const i64 length = *queue_length(panes, round);
  for (i64 i = thread_index() / WARP; i < length; i += thread_count() / WARP) {
    const i64 pane = queue_of(panes, round)[i];
    if (board.slant_up == board.slant_down)
      deduce_pane<false>(board, work, panes, pane, own_flags, steps, round + 1);
    else
      deduce_pane<true>(board, work, panes, pane, own_flags, steps, round + 1);
  }
}
