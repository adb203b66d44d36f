// The memory in which a warp counts.
//
// A box is the unknown cells that touch the same clues. Boxes are filled one after another, and a
// clue is pending from its first box to its last. All that matters of the boxes filled so far is
// a key: what each pending clue still needs, in a slot of 4 bits, and the mines used, in the top
// 12. The keys that can arise after a box are one layer of nodes.
//
// The host sets the sizes: MAX_WIDTH (a power of two from 16 up), MAX_NODES and KEY_BITS.
#pragma once
#include "exact/position.cuh"

typedef unsigned short u16;

// How a piece of work ended. After OUTGROWN the host tries again, with larger tables.
enum Status : u8 { SOLVED, NO_LAYOUT, OUTGROWN, PAUSED };

#if KEY_BITS == 64
typedef u64 Key;
#else
typedef unsigned __int128 Key;
#endif
constexpr int MINES_SHIFT = KEY_BITS - 12;
constexpr int SLOTS = MINES_SHIFT / 4;
// The top bit of every slot. It is spare, because a need is under 8.
constexpr Key GUARDS = ((Key(1) << MINES_SHIFT) - 1) / 15 * 8;

#if MAX_WIDTH < 65535
typedef u16 Edge;
#else
typedef u32 Edge;
#endif
constexpr Edge NO_EDGE = Edge(~0u);
constexpr int MAX_EDGES = 3 * MAX_NODES;

// A place is a cell's index in a map with a border of two. It is even if its column is.
constexpr int PITCH = (COLUMNS + 5) / 2 * 2;
constexpr int PLACES = (ROWS + 4) * PITCH;
__device__ inline int place_at(int row, int column) { return (row + 2) * PITCH + column + 2; }
__device__ inline int place_of(int cell) { return place_at(cell / COLUMNS, cell % COLUMNS); }

// What the map holds: 0, or one of these. A clue adds room << 4 | need, and a box its index.
constexpr u32 UNBOXED = 0x1000, BOXED = 0x2000, CLUE = 0x4000, MET = 0x8000, INDEX = 0xfff;
constexpr u32 INTERIOR = 1;  // only while cells are being ranked

struct Box {
  double risk;  // of each of its cells
  int width;    // of the layer before it
  u16 size;
  u16 counts;  // bit n is set if some layout has n mines in it
};

constexpr int MAX_ENDGAME_LAYOUTS = 1024, ENDGAME_STACK = 8 * MAX_ENDGAME_LAYOUTS, MEMO = 4096;

// A warp's tables, in global memory. The little of them that is used stays in the cache: on an
// H100, shared memory was no faster.
struct Tables {
  Key keys[2][MAX_WIDTH];     // of the two layers at work
  u32 hashed[2 * MAX_WIDTH];  // 1 + a node's index in the new layer, or 0
  double ways[MAX_NODES];
  Box boxes[CELLS];
  Edge edges[MAX_EDGES];  // by box, then by its mines, then by node: the node in the next layer
  u64 memo[MEMO];
  u32 layouts[ENDGAME_STACK];
};

struct Workspace {
  u16* map;
  Tables* tables;
  const double* log_factorial;
};

// What counting found, besides the boxes' risks.
struct Count {
  Status status;
  int boxes;
  CellSet boxed, interior;  // the cells that were unknown, and touch a clue or none
  double interior_risk;
  double log_layouts;
  double log_unit;  // a node's ways to finish are in units of exp(this)
  int mines;        // in all those cells
  int nodes;        // in all layers, which measures the work
};

__device__ inline double box_risk(const Workspace& work, int row, int column) {
  return work.tables->boxes[work.map[place_at(row, column)] & INDEX].risk;
}
