// The best guess when few layouts are left, found by searching every line of play.
// gpucomb/solver/endgame.py explains the search. Here it has a stack of its own, and no recursion.
//
// Lane n looks after the n-th unknown cell, and a layout is a word with a bit for each.
#pragma once
#include "exact/counting.cuh"

// Returns the `rank`-th of the `all` ways to put some mines in a set of cells.
__device__ inline u32 nth_choice(u32 cells, int mines, int all, int rank) {
  u32 chosen = 0;
  for (; mines > 0 && cells; cells &= cells - 1) {
    const int with_this = all * mines / __popc(cells);
    if (rank < with_this) chosen |= 1u << lowest(cells), all = with_this, mines--;
    else rank -= with_this, all -= with_this;
  }
  return chosen;
}

// Lists the layouts, each by one walk through the nodes.
__device__ inline void list_layouts(const Workspace& work, const Count& count, int layouts,
                                    int own_cell) {
  const Tables& tables = *work.tables;
  const double unit = exp(count.log_unit);
  const u32 own_tag = own_cell < 0 ? CLUE : work.map[place_of(own_cell)];
  for (int first = 0; first < layouts; first += WARP) {
    int rank = min(first + lane(), layouts - 1), node = 0, rest = count.mines;
    u32 layout = 0;
    const double* ways = tables.ways;
    const Edge* edges = tables.edges;
    for (int index = 0; index < count.boxes; index++) {
      const Box box = tables.boxes[index];
      const u32 cells = vote(own_tag == (BOXED | index));
      const u64 binomials = pascal_row(box.size);
      ways += box.width;
      for (int mines = 0; mines <= box.size; mines++) {
        const Edge child = edges[mines * box.width + node];
        const int choices = binomial_in(binomials, mines);
        const int these = child == NO_EDGE ? 0 : choices * int(ways[child] * unit + 0.5);
        if (rank < these) {
          layout |= nth_choice(cells, mines, choices, rank % choices);
          rank /= choices, node = child, rest -= mines;
          break;
        }
        rank -= these;
      }
      edges += box.width * (box.size + 1);
    }
    layout |= nth_choice(vote(own_tag == 0), rest, int(ways[node] * unit + 0.5), rank);
    if (first + lane() < layouts) work.tables->layouts[first + lane()] = layout;
  }
  __syncwarp();
}

// A set of layouts under search, and the move that is being tried in it.
struct Frame {
  u64 hash;
  int first, size;
  int best;              // the most layouts that a move has won
  int move, wins, left;  // `left` layouts survive the move and have not been searched
  u32 numbers;           // which the move's cell may show, and have not been searched
  u32 own_numbers;       // the same for this lane's cell
  int own_survivors;     // 0 once the cell has been tried, or if it can tell nothing
};

__device__ inline Frame survey(const u32* layouts, int first, int size, u64 hash, u32 own_near) {
  Frame frame = {hash, first, size};
  for (int i = 0; i < size; i++) {
    const u32 layout = layouts[first + i], is_safe = ~layout >> lane() & 1;
    frame.own_survivors += is_safe;
    frame.own_numbers |= is_safe << __popc(layout & own_near);
  }
  if (__popc(frame.own_numbers) < 2) frame.own_survivors = 0;
  return frame;
}

// Returns the cell that wins the most layouts, or -1 if the search is too long or no cell tells.
__device__ inline int best_ending(const Workspace& work, const Position& position,
                                  const Count& count, int layout_count, int steps) {
  int own_cell = -1;
  CellSet rest = position.unknown;
  for (int index = 0, cell; (cell = first_of(rest)) >= 0; index++, rest = rest ^ only(cell))
    if (lane() == index) own_cell = cell;
  const u32 around = window_neighbours(MIDDLE, own_cell % COLUMNS);
  u32 own_near = 0;
  for (int other = 0; other < WARP; other++) {
    const int cell = from_lane(own_cell, other);
    const int down = cell / COLUMNS - own_cell / COLUMNS;
    const int across = cell % COLUMNS - own_cell % COLUMNS;
    if (cell >= 0 && own_cell >= 0 && abs(down) <= 1 && abs(across) <= 1)
      own_near |= (around >> (MIDDLE + 5 * down + across) & 1) << other;
  }
  u32* layouts = work.tables->layouts;
  u64* memo = work.tables->memo;  // 48 bits of a set's hash, and its wins
  for (int i = lane(); i < MEMO; i += WARP) memo[i] = 0;
  list_layouts(work, count, layout_count, own_cell);

  Frame parents[WARP], frame = survey(layouts, 0, layout_count, 0, own_near);
  int depth = 0, best_move = -1;
  while (steps-- > 0) {
    if (frame.numbers && frame.wins + frame.left > frame.best) {  // search the move's next number
      const int number = lowest(frame.numbers), top = frame.first + frame.size;
      const u32 near = from_lane(own_near, frame.move);
      frame.numbers &= frame.numbers - 1;
      if (top + frame.left > ENDGAME_STACK) return -1;
      int size = 0;
      u32 high = 0, low = 0;
      __syncwarp();
      for (int first = frame.first; first < top; first += WARP) {
        const u32 layout = first + lane() < top ? layouts[first + lane()] : ~0u;
        const bool shows = !(layout >> frame.move & 1) && __popc(layout & near) == number;
        const u32 showing = vote(shows);
        if (shows) {
          layouts[top + size + votes_below(showing)] = layout;
          u64 mixed = (layout + 1ull) * 0x9e3779b97f4a7c15ull;
          mixed = (mixed ^ mixed >> 32) * 0xbf58476d1ce4e5b9ull;
          high += mixed >> 32, low += mixed ^ mixed >> 29;
        }
        size += __popc(showing);
      }
      __syncwarp();
      frame.left -= size;
      if (size == 1) {
        frame.wins++;
        continue;
      }
      const u64 hash = u64(warp_sum(high)) << 32 | warp_sum(low), known = memo[hash % MEMO];
      if ((known ^ hash) >> 16 == 0) {
        frame.wins += known & 0xffff;
      } else {
        parents[depth++] = frame;
        frame = survey(layouts, top, size, hash, own_near);
      }
      continue;
    }
    if (frame.wins > frame.best) {
      frame.best = frame.wins;
      if (depth == 0) best_move = frame.move;
    }
    const u32 safest = warp_max(u32(frame.own_survivors << 5 | (31 - lane())));
    if (int(safest >> 5) > frame.best) {  // no move wins more layouts than it survives
      frame.move = 31 - safest % 32, frame.wins = 0, frame.left = safest >> 5;
      frame.numbers = from_lane(frame.own_numbers, frame.move);
      // News at no risk cannot be beaten.
      if (lane() == frame.move || frame.left == frame.size) frame.own_survivors = 0;
      continue;
    }
    if (depth == 0) return best_move < 0 ? -1 : from_lane(own_cell, best_move);
    const int wins = max(frame.best, 1);
    __syncwarp();
    if (lane() == 0) memo[frame.hash % MEMO] = frame.hash >> 16 << 16 | wins;
    frame = parents[--depth];
    frame.wins += wins;
  }
  return -1;
}
