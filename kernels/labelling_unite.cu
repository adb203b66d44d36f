// The second launch of labelling.cu: uniting the components that touch across tiles' borders.
#include "labelling.cuh"

// One side of a labelled tile.
struct Edge {
  u64 cells;
  const u8* labels;
  u32 first_node;
};

__device__ inline Edge edge_of(const Labels& labels, TilePlace tile, int side) {
  const u32 slot = slot_of(labels, tile);
  return {labels.rim_cells[u64(slot) * SIDES + side], labels_along(labels, slot, side),
          slot * NODES_A_SLOT};
}

// Returns the node of cell `position` of an edge or, if it has none there, of the cell before.
__device__ inline u32 node_at(const Edge& edge, int position) {
  return edge.first_node + edge.labels[(position - int(~edge.cells >> position & 1)) / 2];
}

// Unites the components that touch across a tile's top or its left side. `positions` has a bit for
// each of the side's 64 cells that this thread is to look at.
__device__ inline void unite_border(const Board& board, const Labels& labels, TilePlace tile,
                                    bool is_top, u64 positions) {
  const TilePlace beyond = {tile.down - is_top, tile.strip - !is_top};
  if (!holds(labels.region, beyond)) return;
  const Edge own = edge_of(labels, tile, is_top ? SIDE_TOP : SIDE_LEFT);
  const Edge other = edge_of(labels, beyond, is_top ? SIDE_BOTTOM : SIDE_RIGHT);
  // Beyond the top, the two diagonal neighbours are up-left and up-right. Beyond the left side,
  // they are up-left and down-left.
  u64 contacts = is_top ? contacts_of(own.cells, other.cells, board.slant_up, board.slant_up)
                        : contacts_of(own.cells, other.cells, -(board.slant_up & 1),
                                      -(board.slant_down & 1));
  contacts &= positions;
  while (contacts != 0) {
    const u32 first = node_at(own, __ffsll(contacts) - 1);
    const u32 second = node_at(other, __ffsll(contacts) - 1);
    do {  // most often, the next contacts are between the same two components
      contacts &= contacts - 1;
    } while (contacts != 0 && node_at(own, __ffsll(contacts) - 1) == first &&
             node_at(other, __ffsll(contacts) - 1) == second);
    unite(labels.parents, first, second);
  }
}

// Unites the components that touch across a tile's top left corner. Where all four cells at the
// corner have labels, the borders join them already.
__device__ inline void unite_corner(const Board& board, const Labels& labels, TilePlace tile) {
  if (!holds(labels.region, {tile.down - 1, tile.strip - 1})) return;
  const Edge own = edge_of(labels, tile, SIDE_TOP);
  const Edge left = edge_of(labels, {tile.down, tile.strip - 1}, SIDE_TOP);
  const Edge above = edge_of(labels, {tile.down - 1, tile.strip}, SIDE_BOTTOM);
  const Edge above_left = edge_of(labels, {tile.down - 1, tile.strip - 1}, SIDE_BOTTOM);
  const u64 falling = own.cells & above_left.cells >> 63 & 1;
  const u64 rising = above.cells & left.cells >> 63 & 1;
  if (falling & ~rising & board.slant_up)
    unite(labels.parents, node_at(own, 0), node_at(above_left, 63));
  if (rising & ~falling & board.slant_down)
    unite(labels.parents, node_at(above, 0), node_at(left, 63));
}

// Unites across the top, the left side and the top left corner of each tile of a box. So it meets
// only tiles of this box, and seam tiles. A side is cut into `parts`, which is a power of 2. A
// thread takes one part, or one corner.
extern "C" __global__ void unite_tiles(Board board, Labels labels, Region box, u32 parts) {
  const u32 tiles = box.height * box.width;
  const u32 length = TILE_ROWS / parts;
  for (i64 i = thread_index(); i < (2 * parts + 1) * tiles; i += thread_count()) {
    const TilePlace tile = tile_in(box, u32(i) % tiles);
    const u32 job = u32(i) / tiles;
    if (job < 2 * parts)
      unite_border(board, labels, tile, job % 2 == 0, ~0ull >> (64 - length) << job / 2 * length);
    else
      unite_corner(board, labels, tile);
  }
}
