// Choosing a cell when none is safe. The first of these rules that applies decides:
//
// 1. With few layouts left, the endgame is searched.
// 2. A 50/50 that no clue can ever settle is taken at once.
// 3. The best-ranked cells are candidates. The position is counted again for each number that a
//    candidate may show, and the candidate whose outcomes are worth most is chosen.
//
// The constants in capitals that no file here defines are in gpucomb/compute/guess_policy.py.
#pragma once
#include "exact/endgame.cuh"

// Safeties are compared as multiples of 1 / CERTAIN, so that rounding does not break ties.
constexpr u32 CERTAIN = 1 << 26;
// The endgame's search gives way to the other rules after this many steps.
constexpr int ENDGAME_STEPS = 20000;
// Looking ahead takes no further candidate after this much work. That keeps a launch short.
constexpr int LOOKAHEAD_NODES = 1 << 19;

// Returns one of two cells that hold at most one mine and that no clue can ever tell apart, or -1.
// If there is a mine, the guess cannot be avoided, so what it shows may as well be had now.
__device__ inline int forced_guess(const Workspace& work, const Position& position,
                                   const Count& count) {
  const auto tag_at = [&](int i, int column) { return work.map[place_at(row_of(i), column)]; };
  CellSet paired = {};
  for_own_cells(count.boxed, [&](int i, int column) {
    const Box& box = work.tables->boxes[tag_at(i, column) & INDEX];
    paired.part[i] |= RowBits(box.size == 2 && box.counts >> 1 == 1) << column;
  });
  for (int cell; (cell = first_of(paired)) >= 0;) {
    CellSet pair = {};
    for_own_cells(paired, [&](int i, int column) {
      pair.part[i] |= RowBits(tag_at(i, column) == work.map[place_of(cell)]) << column;
    });
    const CellSet telling = touching(only(cell)) ^ touching(pair ^ only(cell));
    if (!any(telling & position.unknown & ~pair)) return cell;
    paired = paired ^ pair;
  }
  return -1;
}

// Lane n holds the n-th best.
struct Candidates {
  int size;
  int own_cell;
  double own_safety;
};

// Ranks the cells by their safety, with a bonus for the chance that the neighbours are safe too.
// Cells of one rank are mostly alike, as the corners are, so only the first is kept.
__device__ inline Candidates best_ranked(const Workspace& work, const Position& position,
                                         const Count& count) {
  __syncwarp();
  for_own_cells(count.interior & position.unknown,
                [&](int i, int column) { work.map[place_at(row_of(i), column)] = INTERIOR; });
  __syncwarp();
  const auto safety_at = [&](int place) {  // 0 unless the cell is unknown
    const u32 tag = work.map[place];
    if (tag & BOXED) return 1 - work.tables->boxes[tag & INDEX].risk;
    return tag == INTERIOR ? 1 - count.interior_risk : 0.0;
  };
  constexpr int TURNS = (CELLS + WARP - 1) / WARP;
  u32 ranks[TURNS];
#pragma unroll 1
  for (int turn = 0; turn < TURNS; turn++) {
    const int cell = turn * WARP + lane(), place = place_of(min(cell, CELLS - 1));
    const double safety = cell < CELLS ? safety_at(place) : 0;
    double all_safe = 1;
    for (u32 near = safety > 0 ? window_neighbours(MIDDLE, place) : 0; near; near &= near - 1) {
      const double other = safety_at(place + window_offset(lowest(near)));
      if (other > 0) all_safe *= other;
    }
    const double rank = safety * (all_safe < 1 ? 1 + ZERO_BONUS * all_safe : DEAD_SHARE);
    ranks[turn] = safety > 0 ? u32(rank * CERTAIN + 1.5) : 0;
  }

  Candidates found = {};
  static_assert(CANDIDATES <= WARP);
  for (u32 ceiling = ~0u, floor = 1; found.size < CANDIDATES; found.size++) {
    u32 rank = 0, cell = 0;
#pragma unroll 1
    for (int turn = 0; turn < TURNS; turn++)
      if (ranks[turn] > rank && ranks[turn] < ceiling)
        rank = ranks[turn], cell = turn * WARP + lane();
    ceiling = warp_max(rank);
    if (ceiling < floor) break;
    if (found.size == 0) floor = max(1u, u32(ceiling * LEAST_RANK_SHARE));
    cell = warp_min(rank == ceiling ? cell : ~0u);
    if (lane() == found.size) found.own_cell = cell;
  }
  found.own_safety = safety_at(place_of(found.own_cell));
  return found;
}

// Returns what a position is worth: the safety of its best next moves, with a bonus for progress.
// A cell with no unknown neighbour can tell nothing, so it is left out.
__device__ inline double worth(const Workspace& work, const Position& position,
                               const Count& count) {
  if (!any(position.unknown)) return 1 + PROGRESS_BONUS + PLENTY_BONUS;
  const CellSet telling = touching(position.unknown);
  const int safe_cells = size_of(proved_safe(position) & telling);
  if (safe_cells >= 2)
    return 1 + PROGRESS_BONUS + PLENTY_BONUS * (1 - 2.0 / safe_cells);
  u32 best = 0, second = 0;
  const auto offer = [&](double risk) {
    const u32 safety = u32((1 - risk) * CERTAIN + 0.5);
    second = max(second, min(best, safety));
    best = max(best, safety);
  };
  if (any(count.interior & position.unknown) && lane() < 2) offer(count.interior_risk);
  for_own_cells(count.boxed & position.unknown & telling,
                [&](int i, int column) { offer(box_risk(work, row_of(i), column)); });
  if (lane() == 0) offer(safe_cells ? 0 : 0.5), offer(0.5);  // nothing is rated below a coin toss
  const u32 safest = warp_max(best);
  const u32 next = warp_max(lane() == lowest(vote(best == safest)) ? second : best);
  return (safest + (double(next) - safest) * SECOND_SHARE) / CERTAIN +
         safe_cells * PROGRESS_BONUS;
}

// Counts again for each number that each candidate may show, and chooses the one whose outcomes are
// worth most. The ratio of two counts of layouts is a number's exact chance.
__device__ inline Status look_ahead(const Workspace& work, const Position& position,
                                    double log_layouts, const Candidates& candidates, int& chosen) {
  const double most_worth = 1 + PROGRESS_BONUS + PLENTY_BONUS;
  double best_score = 0;
  for (int index = 0, nodes = 0; index < candidates.size && nodes < LOOKAHEAD_NODES; index++) {
    const int cell = from_lane(candidates.own_cell, index);
    const CellSet here = only(cell), near = touching(here);
    const int least = size_of(near & position.mine);
    const int most = least + size_of(near & position.unknown);
    double score = 0, unseen = from_lane(candidates.own_safety, index);
    int numbers = 0;
    for (int number = least; number <= most && unseen > 1e-9; number++) {
      if (score + unseen * most_worth <= best_score) break;
      Position after = position;
      after.clue = after.clue | here;
      after.unknown = after.unknown ^ here;
#pragma unroll
      for (int d = 0; d < 4; d++)
        if (number >> d & 1) after.number.digit[d] = after.number.digit[d] | here;
      const Count next = analyse(work, after);
      nodes += next.nodes;
      if (next.status == NO_LAYOUT) continue;
      if (next.status != SOLVED) return next.status;
      double chance = exp(next.log_layouts - log_layouts);
      if (++numbers > 1 && unseen - chance < UNLIKELY) chance = unseen;
      score += chance * worth(work, after, next);
      unseen -= chance;
    }
    if (numbers == 1) score *= DEAD_SHARE;
    if (score > best_score + 1e-7) best_score = score, chosen = cell;
  }
  return SOLVED;
}

// Chooses a cell where none is safe. `count` is of the position, and the tables still hold it.
__device__ inline Status guess(const Workspace& work, const Position& position, const Count& count,
                               int& chosen) {
  static_assert(ENDGAME_LAYOUTS <= MAX_ENDGAME_LAYOUTS);
  if (count.log_layouts < log(ENDGAME_LAYOUTS + 0.5) && size_of(position.unknown) <= WARP) {
    const int layouts = int(exp(count.log_layouts) + 0.5);
    chosen = best_ending(work, position, count, layouts, ENDGAME_STEPS);
    if (chosen >= 0) return SOLVED;
  }
  if ((chosen = forced_guess(work, position, count)) >= 0) return SOLVED;
  const Candidates candidates = best_ranked(work, position, count);
  chosen = from_lane(candidates.own_cell, 0);
  if (candidates.size < 2) return SOLVED;
  return look_ahead(work, position, count.log_layouts, candidates, chosen);
}
