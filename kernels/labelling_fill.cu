// The third launch of labelling.cu: filling the components that are joined to the flood.
#include "halo.cuh"
#include "labelling.cuh"
#include "worklist.cuh"

// A component that leads to a seam node, but was not known to be reached when its box was filled.
struct LooseEnd {
  i64 word;  // of one of its cells
  u32 column;
  u32 root;
};

struct LooseEnds {
  LooseEnd* list;
  u64* count;  // more than `room`, once the list has overflowed
  u64 room;
};

// Adds some of a tile's components to the loose ends. Lane n has the component whose label is
// `first_label + n`, with its `root`, and `loose` has a bit for each lane whose component is to be
// listed. The whole warp must call it.
__device__ inline void list_loose_ends(const Board& board, const LooseEnds& ends, TilePlace tile,
                                       const u32 (&own_labels)[SIDES], WarpTile passable,
                                       u32 first_label, u32 loose, u32 root) {
  u64 index = ends.room + 1;
  if (lane() == 0 && load_volatile(ends.count) <= ends.room)
    index = atomicAdd(ends.count, u64(__popc(loose)));
  index = __shfl_sync(ALL_LANES, index, 0);
  if (index + __popc(loose) > ends.room) return;
  const RimPairs pairs = rim_pairs(passable);
  for (; loose != 0; loose &= loose - 1, index++) {
    const u32 its_root = __shfl_sync(ALL_LANES, root, __ffs(loose) - 1);
    int row = -1;
    u32 column = 0;
#pragma unroll
    for (int side = 0; side < SIDES; side++) {
      if (own_labels[side] != first_label + __ffs(loose) - 1) continue;
      const int along = 2 * lane() + (pairs.cells[side] == 2);
      row = side == SIDE_TOP ? 0 : side == SIDE_BOTTOM ? 63 : along;
      column = side == SIDE_LEFT ? 0 : side == SIDE_RIGHT ? 63 : along;
    }
    if (lane() == __ffs(__ballot_sync(ALL_LANES, row >= 0)) - 1)
      ends.list[index] = {tile.strip * board.rows + tile.down * TILE_ROWS + row, column, its_root};
  }
}

// Returns the pairs of cells on a tile's rim that are connected to REACHED, and lists the tile's
// loose ends. The whole warp must call it.
__device__ inline WarpTile reached_rim(const Board& board, const Labels& labels,
                                       const LooseEnds& ends, TilePlace tile, u32 slot,
                                       WarpTile passable) {
  const u32 count = labels.counts[slot];
  u32 own_labels[SIDES];
#pragma unroll
  for (int side = 0; side < SIDES; side++)
    own_labels[side] = labels_along(labels, slot, side)[lane()];
  u32 sides = 0;  // a bit for each own pair that is reached
  for (u32 first = 1; first <= count; first += WARP) {  // a lane for each label
    u32 root = ~0u;
    if (first + lane() <= count)
      root = find_root(labels.parents, slot * NODES_A_SLOT + first + lane());
    const u32 reached = __ballot_sync(ALL_LANES, root == REACHED);
    const u32 loose = __ballot_sync(ALL_LANES, root < labels.seam_slots * NODES_A_SLOT) & ~reached;
    if (loose != 0) list_loose_ends(board, ends, tile, own_labels, passable, first, loose, root);
#pragma unroll
    for (int side = 0; side < SIDES; side++)
      if (const u32 at = own_labels[side] - first; at < WARP) sides |= (reached >> at & 1) << side;
  }
  // Widens a bit for each pair of the top or the bottom row into a bit for each cell.
  const auto row_of = [&](int side) {
    const u32 pairs = __ballot_sync(ALL_LANES, sides >> side & 1) >> lane() / 2;
    const u32 left_half = __ballot_sync(ALL_LANES, pairs & 1);
    return left_half | u64(__ballot_sync(ALL_LANES, pairs >> WARP / 2 & 1)) << WARP;
  };
  const u64 top = row_of(SIDE_TOP);
  const u64 bottom = row_of(SIDE_BOTTOM);
  const u64 both_ends = (sides >> SIDE_LEFT & 1) | u64(sides >> SIDE_RIGHT) << 63;
  return {both_ends | (lane() == 0 ? top : 0), both_ends | (lane() == WARP - 1 ? bottom : 0)};
}

// Lists as touched the tiles that have gained a cell, and queues those outside the region. Each has
// a bit in `gainers`, three to a row, from the tile above and to the left of `tile`.
__device__ inline void list_gainers(const Board& board, const Worklist& work, const Region& region,
                                    TilePlace tile, u32 gainers, u32 round) {
  if (!(gainers >> lane() & 1)) return;
  const TilePlace gainer = {tile.down + lane() / 3 - 1, tile.strip + lane() % 3 - 1};
  if (holds(region, gainer))
    touch(board, work, gainer.strip, gainer.down * TILE_ROWS);
  else
    enqueue_word(board, work, gainer.strip, gainer.down * TILE_ROWS, round + 1);
}

// Fills a box's tiles, in place of round `round` of the queue, all of whose tiles must be in the
// region. It queues for the next round the tiles outside the region that gain a cell.
//
// A warp takes a `stack` of up to 8 tiles, one below another, and lists all their gainers at once.
// Every warp that lists a tile waits for the same counter, so on an H100 a stack of 4 saves 1.7 ms
// on 10^10 cells.
extern "C" __global__ void fill_tiles(Board board, Worklist work, Labels labels, LooseEnds ends,
                                      Region box, u32 stack, u32 round) {
  if (thread_index() == 0) *queue_length(work, round + 2) = 0;
  const u32 stacks_down = (u32(box.height) + stack - 1) / stack;
  for (i64 i = warp_index(); i < stacks_down * box.width; i += warp_count()) {
    const u32 down = u32(i) % stacks_down * stack;
    const TilePlace first = {box.top + down, box.left + u32(i) / stacks_down};
    u32 gainers = 0;
    for (u32 step = 0; step < min(stack, u32(box.height) - down); step++) {
      const TilePlace tile = {first.down + step, first.strip};
      const i64 row = tile.down * TILE_ROWS + 2 * lane();
      const auto [passable, pending] = read_tile(board, tile.strip, tile.down);
      const u32 slot = slot_of(labels, box, tile);
      const WarpTile seeds =
          passable & (pending | reached_rim(board, labels, ends, tile, slot, passable));
      if (!has_any(seeds)) continue;
      const WarpTile filled = fill_tile(board, seeds, passable);
      gainers |= (is_inner(board, tile.strip, tile.down)
                      ? add_inner_halo(board, tile.strip, row, filled)
                      : add_halo_to_pending(board, tile.strip, row, filled))
                 << 3 * step;
    }
    list_gainers(board, work, labels.region, first, warp_or(gainers), round);
  }
}

// Fills the loose ends that have turned out to be reached, with one warp for each. It does nothing
// if the list has overflowed.
extern "C" __global__ void fill_loose_ends(Board board, Worklist work, Labels labels,
                                           LooseEnds ends, u32 round) {
  const i64 count = *ends.count <= ends.room ? *ends.count : 0;
  for (i64 i = warp_index(); i < count; i += warp_count()) {
    const LooseEnd end = ends.list[i];
    const bool is_reached = lane() == 0 && find_root(labels.parents, end.root) == REACHED;
    if (!__any_sync(ALL_LANES, is_reached)) continue;
    const i64 its_row = end.word % board.rows;
    const TilePlace tile = {its_row / TILE_ROWS, end.word / board.rows};
    const i64 row = tile.down * TILE_ROWS + 2 * lane();
    const WarpTile seed = {u64(row == its_row) << end.column,
                           u64(row + 1 == its_row) << end.column};
    const WarpTile filled = fill_tile(board, seed, passable_cells(board, tile.strip, row));
    const u32 gainers = add_halo_to_pending(board, tile.strip, row, filled);
    list_gainers(board, work, labels.region, tile, gainers, round);
  }
}
