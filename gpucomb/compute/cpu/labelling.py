"""A flood whose cost ignores its shape.

kernels/labelling.cu labels tile by tile, in registers. NumPy needs larger pieces, so this labels a
box of many tiles at once, by its runs (flooding/runs.py), and joins the boxes (flooding/box.py).
"""

import numpy as np

from gpucomb.compute.cpu.board import Indices, Planes
from gpucomb.compute.cpu.flooding.box import FloodBox, has_cells, join_seams
from gpucomb.compute.cpu.flooding.runs import Components
from gpucomb.compute.cpu.worklist import dequeue
from gpucomb.compute.flood_plan import TASK, Region
from gpucomb.compute.tiling import STRIP_COLUMNS
from gpucomb.system import progress

# In tiles. A box's temporaries take some tens of MB, and most of them stay in cache.
BOX_SIDE = 24
# The labels of this many boxes are kept from the first pass, to spare the second labelling them.
_MAX_KEPT_BOXES = 12


def label_region(board: Planes, region: Region, start: Region) -> None:
    """Flood all that can be reached inside a region, from the tiles in `start`.

    The first pass fills each box from what is pending there, and notes how its other components
    meet its seams. It works outward, so that it leaves as little as it can. Once the seams are
    joined, a second pass fills the components that are reached through other boxes.
    """
    dequeue(board, region)
    boxes = region.boxes_outward(BOX_SIDE, start)
    seams = []
    kept = {}
    for number, tiles in enumerate(boxes):
        progress.report(TASK, number, 2 * len(boxes))
        box = _LabelledBox(board, tiles, region)
        box.fill()
        if len(boxes) == 1:
            return
        seams.append(box.seam(box.components, box.passable, left_out=box.filled))
        if number < _MAX_KEPT_BOXES:
            kept[number] = box

    joint_components, count = join_seams(board, seams)
    is_reached = np.zeros(count, bool)
    for seam, joint in zip(seams, joint_components, strict=True):
        words, bits = board.locate(seam.rows, seam.columns)
        is_reached[joint[board.pending[words] & bits != 0]] = True

    for number, (seam, joint) in enumerate(zip(seams, joint_components, strict=True)):
        progress.report(TASK, len(boxes) + number, 2 * len(boxes))
        reached = is_reached[joint]
        if reached.any():
            box = kept.pop(number) if number in kept else _LabelledBox(board, boxes[number], region)
            box.fill(box.components_at(seam.rows[reached], seam.columns[reached]))


class _LabelledBox(FloodBox):
    """A box with the components of the cells that the flood could pass through, but has not yet."""

    def __init__(self, board: Planes, box: Region, region: Region) -> None:
        super().__init__(board, box, region)
        self._region = region
        self._labelled = self.passable ^ self.filled
        self.components = Components(board.shape.grid, self._labelled)

    def components_at(self, rows: Indices, columns: Indices) -> Indices:
        """Return the components of these cells of the board. Unlabelled cells are left out."""
        rows = rows - self.first_row
        columns = columns - self.first_strip * STRIP_COLUMNS
        is_labelled = has_cells(self._labelled, rows, columns)
        return self.components.at(rows[is_labelled], columns[is_labelled])

    def fill(self, others: Indices | None = None) -> None:
        """Fill the components that touch a filled cell, and any others that are given."""
        if others is None and not self.filled.any():
            return
        is_chosen = np.zeros(self.components.count, bool)
        beside_filled = self.dilate(self.filled) & (self.passable ^ self.filled)
        is_chosen[self.components.holding(beside_filled)] = True
        if others is not None:
            is_chosen[others] = True
        self.filled |= self.components.cells_of(is_chosen)
        self.write(self.dilate(self.filled), finished=self._region)
