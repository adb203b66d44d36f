"""The sizes of a layout's openings, and the other half of its 3BV, box by box."""

import numpy as np

from gpucomb.compute.cpu import labelling
from gpucomb.compute.cpu.board import Planes, count_bits
from gpucomb.compute.cpu.flooding.box import Box, join_seams
from gpucomb.compute.cpu.flooding.rectangles import read_rectangle
from gpucomb.compute.cpu.flooding.runs import Components
from gpucomb.compute.flood_plan import Region
from gpucomb.compute.types import SizeCounts
from gpucomb.system import progress


def opening_sizes(board: Planes) -> SizeCounts:
    """Count the zeros in every opening of the layout."""
    region = Region.whole(board)
    boxes = list(region.boxes(labelling.BOX_SIDE))
    tally = SizeCounts()
    seams = []
    seam_sizes = []
    for number, tiles in enumerate(boxes):
        progress.report("Counting openings", number, len(boxes))
        box = Box(board, tiles, region)
        zeros = box.within(box.on_board(~box.dilate(box.read(board.mine))))
        labelled = Components(board.shape.grid, zeros)
        sizes = labelled.sizes(box.within(zeros.copy(), with_seams=False))
        seam = box.seam(labelled, zeros)
        # A component's size goes with just one of its runs along the seams.
        on_seams, first_runs = np.unique(seam.components, return_index=True)
        seam_sizes.append(np.zeros(seam.components.size, np.int64))
        seam_sizes[-1][first_runs] = sizes[on_seams]
        seams.append(seam)
        tally.add(np.delete(sizes, on_seams))

    joint_components, count = join_seams(board, seams)
    joint_sizes = np.zeros(count, np.int64)
    np.add.at(joint_sizes, np.concatenate(joint_components), np.concatenate(seam_sizes))
    tally.add(joint_sizes)
    return tally


def count_isolated(board: Planes) -> int:
    """Count the safe cells that no opening reveals: those that neither are nor touch a zero."""
    region = Region.whole(board)
    boxes = list(region.boxes(labelling.BOX_SIDE))
    total = 0
    for number, tiles in enumerate(boxes):
        progress.report("Counting 3BV", number, len(boxes))
        box = Box(board, tiles, region)
        mines = box.read(board.mine)
        # The zeros in the border depend on mines beyond it.
        around = read_rectangle(
            board, board.mine, box.first_row - 1, box.first_strip, len(mines) + 2, mines.shape[1]
        )
        zeros = box.on_board(~box.dilate(around)[1:-1])
        isolated = box.on_board(~(mines | box.dilate(zeros)))
        total += count_bits(box.within(isolated, with_seams=False))
    return total
