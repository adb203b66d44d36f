"""A deduction on a card. Each method launches the kernel that it is named after."""

from gpucomb.compute.cuda.board import CudaBoard
from gpucomb.compute.cuda.device import on_device
from gpucomb.compute.cuda.worklist import WARP, Worklist
from gpucomb.compute.types import Array

# Enough to cross a pane, and few enough that a round does not wait long for its slowest.
_STEPS = 96


class CudaDeduction:
    def __init__(self, board: CudaBoard) -> None:
        self._board, self._work = board, board.work.packed
        self.own_flags = False
        with on_device(board.launcher.device):
            self._panes = Worklist(board.solver_tiles, board.launcher)

    def wake_clues(self) -> None:
        board, panes = self._board, self._panes
        board.launch("wake_clues", board.tiles, self._work, panes.packed, panes.round)

    def mark_known(self, rows: Array, columns: Array) -> None:
        cells, panes = (rows, columns, rows.size), self._panes
        self._board.launch("mark_known", rows.size, self._work, panes.packed, *cells, panes.round)

    def deduce(self, steps: int | None = None) -> bool:
        board = self._board
        arguments = self._work, self._panes.packed, self.own_flags, steps or _STEPS

        def launch(round_: int) -> None:
            board.launcher("deduce", board.solver_tiles * WARP, board.packed, *arguments, round_)

        with on_device(board.launcher.device):
            return self._panes.run(launch, "Deducing", once=steps is not None)

    def knowledge(self, rows: range, columns: range) -> Array:
        return self._board.read("knowledge", "u1", rows, columns, self.own_flags)

    def unproved(self) -> int:
        return self._board.count("unproved", self._board.words)[0]

    def remove_blocking_mines(self, walls: bool, key: int) -> int:
        board, panes = self._board, self._panes
        threads = board.strips * -(-board.rows // 8)
        return board.count("remove_blocking_mines", threads, panes.packed, walls, key, panes.round)[
            0
        ]
