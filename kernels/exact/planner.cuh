// Dividing the frontier into boxes, and putting those in order. See tables.cuh.
#pragma once
#include "exact/tables.cuh"

// How one box changes a key.
struct BoxStep {
  int size;
  Key fresh;    // the needs of the clues that start with this box
  Key touched;  // 1 in the slot of each of its clues
  Key room;     // each pending clue's cells in later boxes
  bool merges;  // whether two nodes can lead to the same one
};

// A window is the 5 x 5 cells around a clue, row by row: all the clues of its boxes lie within it.
constexpr int WINDOW = 25, MIDDLE = 12;
__device__ inline int window_offset(int index) { return (index / 5 - 2) * PITCH + index % 5 - 2; }

// Returns the neighbours of one of the middle nine cells of a window.
__device__ inline u32 window_neighbours(int index, int place) {
  const u32 above = !HEX || place % 2 == 1 ? 0b111 : 0b010;
  const u32 below = !HEX || place % 2 == 0 ? 0b111 : 0b010;
  return (below << 10 | 0b101 << 5 | above) << ((index - 6) & 31);
}

// Finds the boxes, in an order that keeps few clues pending: the next is one of the pending clue
// that has the fewest cells left. Lane n looks after slot n.
struct Planner {
  CellSet waiting;  // clues that may not have been met
  Key room = 0;
  u32 own_clue = 0;  // the place of this slot's clue, and above it a rank that favours the newest

  __device__ u32 own_room() const { return lane() < SLOTS ? u32(room >> 4 * lane()) & 15 : 0; }

  // Returns the place of the clue to go on with, or -1 at the end.
  __device__ int next_clue(const u16* map) {
    if (room != 0) return warp_min(own_room() ? own_room() << 28 | own_clue : ~0u) & 0xffff;
    u32 first = ~0u;
#pragma unroll
    for (int i = PARTS - 1; i >= 0; i--) {
      RowBits& row = waiting.part[i];
      while (row && map[place_at(row_of(i), lowest(row))] & MET) row &= row - 1;
      if (row) first = place_at(row_of(i), lowest(row));
    }
    return warp_min(first);
  }

  // Takes a box beside that clue. Returns false if the slots run out.
  __device__ bool take_box(u16* map, int centre, int box, BoxStep& step) {
    const int place = centre + (lane() < WINDOW ? window_offset(lane()) : 0);
    const u32 tag = lane() < WINDOW ? map[place] : 0;
    const u32 own_clues = vote(tag & CLUE) & window_neighbours(lane(), place);
    const u32 unmet = vote((tag & (CLUE | MET)) == CLUE);
    const bool is_free = tag == UNBOXED && window_neighbours(MIDDLE, centre) >> lane() & 1;
    const int leader = warp_min(is_free ? __popc(own_clues & unmet) << 5 | lane() : ~0u) & 31;
    const u32 clues = from_lane(own_clues, leader);
    const bool is_member = is_free && own_clues == clues;
    __syncwarp();
    if (is_member) map[place] = BOXED | box;
    if (clues >> lane() & 1) map[place] = tag | MET;
    __syncwarp();

    step = {__popc(vote(is_member)), 0, 0, 0, true};
    u32 free_slots = vote(lane() < SLOTS && own_room() == 0);
    for (u32 rest = clues; rest; rest &= rest - 1) {
      const u32 clue = from_lane(tag << 16 | place, lowest(rest));
      int slot = lowest(vote((own_clue & 0xffff) == (clue & 0xffff)));
      if (slot < 0) {
        if (free_slots == 0) return false;
        slot = lowest(free_slots);
        free_slots &= free_slots - 1;
        const int cells = clue >> 20 & 15;
        step.fresh += Key(clue >> 16 & 15) << 4 * slot;
        room += Key(cells) << 4 * slot;
        if (cells > step.size) step.merges = false;  // its need records this box's mines
        if (lane() == slot) own_clue = (INDEX - box) << 16 | (clue & 0xffff);
      }
      step.touched |= Key(1) << 4 * slot;
    }
    step.room = room -= step.touched * u32(step.size);
    return true;
  }
};
