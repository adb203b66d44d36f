"""The end of a move: `commit` writes the pending cells, and `release` forgets the move."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from gpucomb.compute.cpu.board import Indices, Planes
from gpucomb.compute.cpu.worklist import stacks
from gpucomb.compute.tiling import TILE_ROWS
from gpucomb.compute.types import CellCounts, CommitResult, Edit
from gpucomb.system import progress


class _Stack(NamedTuple):
    """Some touched tiles, and the words in them."""

    tiles: Indices
    words: Indices | slice  # a slice where the tiles are consecutive, which is much faster
    starts: Indices  # of each tile, among those words


def commit(board: Planes, edit: Edit) -> CommitResult:
    """Edit the pending cells, and count the touched tiles again."""
    tile_counts = board.tile_counts.view(np.uint32).reshape(-1, 3)
    if board.totals is None:  # the last write was stopped midway
        totals = tile_counts.sum(axis=0, dtype=np.int64)
    else:
        totals = np.array(board.totals)
    board.totals = None
    for tiles, words, starts in _touched_stacks(board, "Finishing the move"):
        if edit != Edit.NONE:
            _edit_words(board, words, edit)
        by_word = np.bitwise_count(board.cells_by_kind(words))
        counts = np.add.reduceat(by_word, starts, axis=1, dtype=np.int64).T
        totals += (counts - tile_counts[tiles]).sum(axis=0)
        tile_counts[tiles] = counts
    board.totals = CellCounts(*totals.tolist())
    return CommitResult(board.totals, board.changed)


def _edit_words(board: Planes, words: Indices | slice, edit: Edit) -> None:
    """Edit the pending cells of these words, and note whether that changes any."""
    pending = board.pending[words]
    old_flag = board.flag[words]
    old_unsure = board.unsure[words]
    flag = old_flag
    unsure = old_unsure
    if edit == Edit.DEDUCED_ONLY:
        flag = unsure = flag & unsure  # only the open cells keep their bits

    flag = flag & ~pending if edit in (Edit.HIDE, Edit.UNSURE) else flag | pending
    unsure = unsure & ~pending if edit in (Edit.HIDE, Edit.FLAG) else unsure | pending
    if edit in (Edit.DEDUCED, Edit.DEDUCED_ONLY):
        unsure &= ~(pending & board.mine[words])

    if not board.changed:
        board.changed = bool((flag != old_flag).any() or (unsure != old_unsure).any())
    board.flag[words] = flag
    board.unsure[words] = unsure


def release(board: Planes) -> None:
    """Clear the pending plane and the worklist."""
    for tiles, words, _ in _touched_stacks(board, "Tidying up"):
        board.pending[words] = 0
        board.is_touched[tiles] = False
        board.is_queued[tiles] = False
    board.touched.clear()
    board.queue.clear()
    board.changed = False


def commit_and_release(board: Planes, edit: Edit) -> CommitResult:
    """Commit and then release. No watcher may stop the release, since the move is made by then."""
    result = commit(board, edit)
    with progress.watched_by(None):
        release(board)
    return result


def _touched_stacks(board: Planes, task: str) -> Iterator[_Stack]:
    """Yield the touched tiles in sorted stacks, and report progress as `task`."""
    if not board.touched:
        return
    if len(board.touched) > 1:
        board.touched[:] = [np.sort(np.concatenate(board.touched))]
    done = 0
    for tiles in stacks(board, board.touched[0]):
        progress.report(task, done, board.touched[0].size)
        done += tiles.size
        strips, downs = np.divmod(tiles, board.tiles_down)
        firsts = strips * board.rows + downs * TILE_ROWS
        sizes = np.minimum(TILE_ROWS, board.rows - downs * TILE_ROWS)
        starts = sizes.cumsum() - sizes
        if tiles[-1] - tiles[0] == tiles.size - 1:
            yield _Stack(tiles, slice(firsts[0], firsts[-1] + sizes[-1]), starts)
        else:
            words = np.repeat(firsts - starts, sizes)
            yield _Stack(tiles, words + np.arange(words.size), starts)
