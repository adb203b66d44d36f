// A board's `totals`: all that the host reads back after a move, in one array of u64.
#pragma once
#include "common.cuh"

// The first three entries are the fields of the whole board's CellCounts. These follow.
constexpr int HAS_CHANGED = 3;  // whether the move under way has changed a cell
constexpr int OUTCOME = 4;      // of the last move that was finished
constexpr int NEW_MARK = 5;     // see `mark_cell`

enum Outcome : u8 { OUTCOME_LEAVES_TILE, OUTCOME_UNCHANGED, OUTCOME_CHANGED };
