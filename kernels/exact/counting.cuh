// Counting every layout of a position, which gives each cell's exact risk of being a mine.
//
// A pass forward through the boxes gives each node the ways to reach it. The cells that touch no
// clue, the interior, take the mines that are left, in a binomial number of ways. A pass back gives
// each node the ways to finish from it. The products of the two give the risks.
// gpucomb/solver/counting.py does the same on the host.
#pragma once
#include "exact/planner.cuh"

// Returns binomial(size, n) in byte n % 8, for a size of up to 8.
__device__ inline u64 pascal_row(int size) {
  u64 row = 1;
  for (int i = 0; i < size; i++) row += row << 8;
  return row;
}

__device__ inline u32 binomial_in(u64 row, int n) { return u8(row >> 8 * (n % 8)); }

__device__ inline u32 hash_of(Key key) {
  const u64 folded = u64(key) + u64(key >> 32 >> 32) * 0x632be5ab;
  return (u32(folded) * 0x9e3779b1u + u32(folded >> 32)) * 0x85ebca6bu;
}

// Makes the layer after a box, and returns its width: over MAX_WIDTH if it does not fit. For one
// count of mines no two nodes meet, so the sums need no atomics and their order is fixed.
__device__ inline int advance(const BoxStep& step, int most_mines, int width, const Key* keys,
                              Key* new_keys, u32* hashed, double* ways, Edge* edges) {
  const bool merges = step.merges && width > 1;
  int hash_bits = 5;
  if (merges) {
    while (1 << hash_bits < 2 * min(width * step.size, MAX_WIDTH)) hash_bits++;
    for (int i = lane(); i < 1 << hash_bits; i += WARP) hashed[i] = 0;
    __syncwarp();
  }
  const u32 hash_mask = (1 << hash_bits) - 1;
  const u64 binomials = pascal_row(step.size);
  double* new_ways = ways + width;
  int new_width = 0;
  Key change = step.fresh + GUARDS;
  for (int mines = 0; mines <= step.size; mines++) {
    const double choices = binomial_in(binomials, mines);
    const bool may_exist = merges && new_width > 0;
    for (int first = 0; first < width; first += WARP) {
      const int node = first + lane();
      // A guard survives a subtraction unless its slot goes below 0.
      const Key guarded = keys[min(node, width - 1)] + change, key = guarded & ~GUARDS;
      const Key spare = (step.room | GUARDS) - key;
      const bool fits = node < width && (guarded & spare & GUARDS) == GUARDS &&
                        int(key >> MINES_SHIFT) <= most_mines;
      u32 at = hash_of(key) >> (32 - hash_bits);
      int child = -1;
      if (fits && may_exist)
        while ((child = hashed[at] - 1) >= 0 && new_keys[child] != key) at = (at + 1) & hash_mask;
      __syncwarp();
      const bool is_new = fits && child < 0;
      const u32 news = vote(is_new);
      if (is_new) child = new_width + votes_below(news);
      new_width += __popc(news);
      if (new_width > MAX_WIDTH) return new_width;
      if (node < width) edges[mines * width + node] = child;
      if (fits) new_ways[child] = ways[node] * choices + (is_new ? 0 : new_ways[child]);
      if (is_new) new_keys[child] = key;
      if (is_new && merges && mines < step.size)  // whichever entry is pushed out moves on
        for (u32 entry = child + 1; entry; at = (at + 1) & hash_mask)
          entry = atomicExch(hashed + at, entry);
      __syncwarp();
    }
    change += (Key(1) << MINES_SHIFT) - step.touched;
  }
  return new_width;
}

// Returns a share that is 0 or 1 only where that is certain.
__device__ inline double risk_of(double share, bool may_be_mine, bool may_be_safe) {
  return !may_be_mine ? 0 : !may_be_safe ? 1 : min(max(share, 1e-300), 1 - 0x1p-53);
}

// Replaces the ways to reach each node of a box's layer by the ways to finish from it.
__device__ inline void retreat(Box& box, double per_layout, double* ways, const Edge* edges) {
  const int width = box.width, size = box.size;
  const u64 binomials = pascal_row(size);
  double all_mines = 0;
  u32 counts = 0;
  for (int node = lane(); node < width; node += WARP) {
    double finishes = 0, mines_in_them = 0;
    for (int mines = 0; mines <= size; mines++) {
      const Edge child = edges[mines * width + node];
      const double these =
          child == NO_EDGE ? 0 : ways[width + child] * binomial_in(binomials, mines);
      finishes += these;
      mines_in_them += these * mines;
      counts |= u32(these > 0) << mines;
    }
    all_mines += ways[node] * mines_in_them;
    ways[node] = finishes;
  }
  counts = warp_or(counts);
  all_mines = warp_sum(all_mines);
  if (lane() == 0) {
    box.risk = risk_of(all_mines * per_layout / size, counts != 1, counts != 1u << size);
    box.counts = counts;
  }
  __syncwarp();
}

// Counts every layout of a position that `deduce` has been through, and moves the cells that are
// certain out of its unknown ones.
__device__ inline Count count_layouts(const Workspace& work, Position& position,
                                      const Numbers& need, const Numbers& room) {
  Tables& tables = *work.tables;
  Count count = {};
  const auto failed = [&](Status status) { return count.status = status, count; };
  const CellSet clues = position.clue & nonzero(room);
  count.boxed = position.unknown & touching(clues);
  count.interior = position.unknown & ~count.boxed;
  count.mines = position.total_mines - size_of(position.mine);

  __syncwarp();
  for (int i = lane(); i < PLACES; i += WARP) work.map[i] = 0;
  if (lane() == 0) tables.keys[0][0] = 0, tables.ways[0] = 1;
  __syncwarp();
  for_own_cells(clues | count.boxed, [&](int i, int column) {
    const u32 clue = CLUE | number_at(room, i, column) << 4 | number_at(need, i, column);
    work.map[place_at(row_of(i), column)] = clues.part[i] >> column & 1 ? clue : UNBOXED;
  });
  __syncwarp();

  // Forward.
  Planner planner = {clues};
  int width = 1, first_node = 0, first_edge = 0;
  for (int centre; (centre = planner.next_clue(work.map)) >= 0; count.boxes++) {
    BoxStep step;
    if (!planner.take_box(work.map, centre, count.boxes, step)) return failed(OUTGROWN);
    const int edges = width * (step.size + 1);
    if (first_edge + edges > MAX_EDGES || first_node + width + MAX_WIDTH > MAX_NODES)
      return failed(OUTGROWN);
    if (lane() == 0) tables.boxes[count.boxes] = {0, width, u16(step.size), 0};
    const int new_width = advance(step, count.mines, width, tables.keys[count.boxes % 2],
                                  tables.keys[1 - count.boxes % 2], tables.hashed,
                                  tables.ways + first_node, tables.edges + first_edge);
    if (new_width > MAX_WIDTH) return failed(OUTGROWN);
    if (new_width == 0) return failed(NO_LAYOUT);
    first_node += width, first_edge += edges, width = new_width;
  }

  count.nodes = first_node;

  // The last layer has a node for each count of mines, and the interior takes the rest.
  const int interior = size_of(count.interior);
  const auto rest_after = [&](int node) {
    return count.mines - int(tables.keys[count.boxes % 2][node] >> MINES_SHIFT);
  };
  const auto log_choices = [&](int rest) {
    if (rest < 0 || rest > interior) return -1.0;
    return max(0.0, work.log_factorial[interior] - work.log_factorial[rest] -
                        work.log_factorial[interior - rest]);
  };
  count.log_unit = -1;
  for (int node = lane(); node < width; node += WARP)
    count.log_unit = max(count.log_unit, log_choices(rest_after(node)));
  count.log_unit = warp_max(count.log_unit);
  if (count.log_unit < 0) return failed(NO_LAYOUT);
  double layouts = 0, interior_mines = 0;
  bool may_be_mine = false, may_be_safe = false, too_many = false;
  for (int node = lane(); node < width; node += WARP) {
    const int rest = rest_after(node);
    const double logarithm = log_choices(rest), reaches = tables.ways[first_node + node];
    // What is possible must not underflow to 0. The floor adds under 1e-50 to a risk.
    const double finishes = logarithm < 0 ? 0 : exp(max(logarithm - count.log_unit, -600.0));
    tables.ways[first_node + node] = finishes;
    layouts += reaches * finishes;
    interior_mines += reaches * finishes * rest;
    may_be_mine |= finishes > 0 && rest > 0;
    may_be_safe |= finishes > 0 && rest < interior;
    too_many |= reaches > 1e200;
  }
  if (vote(too_many)) return failed(OUTGROWN);
  layouts = warp_sum(layouts);
  const double per_layout = 1 / layouts;
  count.log_layouts = log(layouts) + count.log_unit;
  const u32 possible = warp_or(u32(may_be_mine | may_be_safe << 1));
  count.interior_risk =
      risk_of(warp_sum(interior_mines) * per_layout / max(interior, 1), possible & 1, possible & 2);
  __syncwarp();

  // Back.
  for (int index = count.boxes - 1; index >= 0; index--) {
    Box& box = tables.boxes[index];
    first_node -= box.width, first_edge -= box.width * (box.size + 1);
    retreat(box, per_layout, tables.ways + first_node, tables.edges + first_edge);
  }

  CellSet safe = count.interior_risk == 0 ? count.interior : CellSet{};
  CellSet mines = count.interior_risk == 1 ? count.interior : CellSet{};
  for_own_cells(count.boxed, [&](int i, int column) {
    const double risk = box_risk(work, row_of(i), column);
    safe.part[i] |= RowBits(risk == 0) << column;
    mines.part[i] |= RowBits(risk == 1) << column;
  });
  position.mine = position.mine | mines;
  position.unknown = position.unknown & ~(safe | mines);
  return count;
}

// Deduces, and then counts.
__device__ inline Count analyse(const Workspace& work, Position& position) {
  Numbers need, room;
  if (!deduce(position, need, room)) return {NO_LAYOUT};
  return count_layouts(work, position, need, room);
}
