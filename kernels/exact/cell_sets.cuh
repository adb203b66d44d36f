// Sets of a board's cells, in a warp's registers. A lane holds the row `lane()` and, on a board of
// over 32 rows, the row `lane() + 32` too. ROWS, COLUMNS and HEX are fixed at compile time.
#pragma once
#include "exact/warp.cuh"

constexpr int CELLS = ROWS * COLUMNS;

#if COLUMNS <= 32
typedef u32 RowBits;
#else
typedef u64 RowBits;
#endif
constexpr int PARTS = (ROWS + WARP - 1) / WARP;
constexpr RowBits EVEN_COLUMNS = RowBits(0x5555555555555555ull);

struct CellSet {
  RowBits part[PARTS];
};

template <class Make>
__device__ inline CellSet set_of(Make make) {
  CellSet set;
#pragma unroll
  for (int i = 0; i < PARTS; i++) set.part[i] = make(i);
  return set;
}

#define CELL_SET(row) set_of([&](int i) -> RowBits { return row; })
__device__ inline CellSet operator&(CellSet a, CellSet b) {
  return CELL_SET(a.part[i] & b.part[i]);
}
__device__ inline CellSet operator|(CellSet a, CellSet b) {
  return CELL_SET(a.part[i] | b.part[i]);
}
__device__ inline CellSet operator^(CellSet a, CellSet b) {
  return CELL_SET(a.part[i] ^ b.part[i]);
}
__device__ inline CellSet operator~(CellSet a) { return CELL_SET(~a.part[i]); }
__device__ inline int row_of(int part) { return part * WARP + lane(); }

__device__ inline CellSet whole_board() {
  return CELL_SET(row_of(i) < ROWS ? ~RowBits(0) >> (8 * sizeof(RowBits) - COLUMNS) : 0);
}

__device__ inline CellSet only(int cell) {
  return CELL_SET(RowBits(row_of(i) == cell / COLUMNS) << cell % COLUMNS);
}

__device__ inline bool any(CellSet set) { return vote((set.part[0] | set.part[PARTS - 1]) != 0); }

__device__ inline int size_of(CellSet set) {
  return warp_sum(u32(count_bits(set.part[0]) + (PARTS > 1 ? count_bits(set.part[PARTS - 1]) : 0)));
}

// Returns the lowest cell's number, or -1.
__device__ inline int first_of(CellSet set) {
  u32 cell = ~0u;
#pragma unroll
  for (int i = PARTS - 1; i >= 0; i--)
    if (set.part[i]) cell = row_of(i) * COLUMNS + lowest(set.part[i]);
  return warp_min(cell);
}

// Calls visit(part, column) for the cells that this lane holds.
template <class Visit>
__device__ inline void for_own_cells(CellSet set, Visit visit) {
#pragma unroll
  for (int i = 0; i < PARTS; i++)
    for (RowBits rest = set.part[i]; rest; rest &= rest - 1) visit(i, lowest(rest));
}

// Gives each cell the bit of each of its neighbours. On hex the last two sets are empty.
struct Neighbours {
  CellSet of[8];
};

__device__ inline Neighbours neighbours(CellSet set) {
  const CellSet before = CELL_SET(from_lane(set.part[i], (lane() + WARP - 1) % WARP));
  const CellSet after = CELL_SET(from_lane(set.part[i], (lane() + 1) % WARP));
  const CellSet up = CELL_SET(lane() > 0 ? before.part[i] : i > 0 ? before.part[0] : 0);
  const CellSet down =
      CELL_SET(lane() < WARP - 1 ? after.part[i] : i < PARTS - 1 ? after.part[PARTS - 1] : 0);
  const auto left = [](CellSet a) { return CELL_SET(a.part[i] << 1); };
  const auto right = [](CellSet a) { return CELL_SET(a.part[i] >> 1); };
  if (!HEX)
    return {{up, down, left(set), right(set), left(up), right(up), left(down), right(down)}};
  const CellSet slant =
      CELL_SET((up.part[i] & EVEN_COLUMNS) | (down.part[i] & ~EVEN_COLUMNS));
  return {{up, down, left(set), right(set), left(slant), right(slant), {}, {}}};
}

// Returns the cells that touch a set cell. Some may lie off the board.
__device__ inline CellSet touching(CellSet set) {
  const Neighbours n = neighbours(set);
  return n.of[0] | n.of[1] | n.of[2] | n.of[3] | n.of[4] | n.of[5] | n.of[6] | n.of[7];
}

// A number from 0 to 15 in every cell, as a set for each binary digit.
struct Numbers {
  CellSet digit[4];
};

__device__ inline CellSet majority(CellSet a, CellSet b, CellSet c) { return (a & b) | (c & (a | b)); }
__device__ inline CellSet nonzero(const Numbers& n) {
  return n.digit[0] | n.digit[1] | n.digit[2] | n.digit[3];
}

__device__ inline u32 number_at(const Numbers& numbers, int part, int column) {
  u32 number = 0;
#pragma unroll
  for (int d = 0; d < 4; d++) number |= u32(numbers.digit[d].part[part] >> column & 1) << d;
  return number;
}

__device__ inline Numbers count_neighbours(CellSet set) {
  const Neighbours n = neighbours(set);
  const CellSet a = n.of[0] ^ n.of[1] ^ n.of[2], two_a = majority(n.of[0], n.of[1], n.of[2]);
  const CellSet b = n.of[3] ^ n.of[4] ^ n.of[5], two_b = majority(n.of[3], n.of[4], n.of[5]);
  const CellSet c = n.of[6] ^ n.of[7], two_c = n.of[6] & n.of[7];
  const CellSet two_d = majority(a, b, c), twos = two_a ^ two_b ^ two_c;
  const CellSet four_a = majority(two_a, two_b, two_c), four_b = twos & two_d;
  return {{a ^ b ^ c, twos ^ two_d, four_a ^ four_b, four_a & four_b}};
}

// Returns a - b, and adds the cells where that is negative to `negative`.
__device__ inline Numbers subtract(const Numbers& a, const Numbers& b, CellSet& negative) {
  Numbers difference;
  CellSet borrow = {};
#pragma unroll
  for (int d = 0; d < 4; d++) {
    difference.digit[d] = a.digit[d] ^ b.digit[d] ^ borrow;
    borrow = majority(~a.digit[d], b.digit[d], borrow);
  }
  negative = negative | borrow;
  return difference;
}
