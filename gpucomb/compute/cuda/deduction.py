"""A deduction on a card. Each method launches the kernel that it is named after."""

from gpucomb.compute.cuda.board import CudaBoard
from gpucomb.compute.cuda.device import OnDevice
from gpucomb.compute.cuda.worklist import WARP, Worklist
from gpucomb.compute.flood_plan import MAX_ROUNDS_BETWEEN_CHECKS
from gpucomb.compute.tiling import PATCH_SIDE, ceil_div
from gpucomb.compute.types import Array
from gpucomb.system import progress

# The steps in a round: enough to cross a solver tile, and few enough that a round does not wait
# long for its slowest warp.
_STEPS = 96


class CudaDeduction:
    """protocols.Deduction, for a board on a card."""

    def __init__(self, board: CudaBoard) -> None:
        self._board = board
        self.trust_flags = False
        with OnDevice(board.launcher.device):
            self._solver_work = Worklist(board.solver_tiles, board.launcher)
        # The move's worklist and the solver's, which the kernels take after the board.
        self._worklists = (board.work.packed, self._solver_work.packed)

    def enqueue_clues(self) -> None:
        round_ = self._solver_work.round
        self._board.launch("enqueue_clues", self._board.tiles, *self._worklists, round_)

    def mark_known(self, rows: Array, columns: Array) -> None:
        cells = (rows, columns, rows.size)
        round_ = self._solver_work.round
        self._board.launch("mark_known", rows.size, *self._worklists, *cells, round_)

    def deduce(self, steps: int | None = None) -> bool:
        board = self._board
        arguments = (board.packed, *self._worklists, self.trust_flags, steps or _STEPS)

        def launch(round_: int) -> None:
            board.launcher("deduce", board.solver_tiles * WARP, *arguments, round_)

        with OnDevice(board.launcher.device):
            # A round with an empty queue costs less than a wait, so wait ever more rarely.
            rounds = 2 if steps is None else 1
            while True:
                self._solver_work.launch_rounds(launch, rounds)
                state = self._solver_work.read()
                if steps is not None or state.queued == 0:
                    return state.queued != 0
                progress.report("Deducing", state.touched, board.solver_tiles)
                rounds = min(2 * rounds, MAX_ROUNDS_BETWEEN_CHECKS)

    def knowledge(self, rows: range, columns: range) -> Array:
        return self._board.read("knowledge", "u1", rows, columns, self.trust_flags)

    def unproved(self) -> int:
        return self._board.count("unproved", self._board.words)[0]

    def remove_blocking_mines(self, walls: bool, key: int) -> int:
        board = self._board
        threads = board.strips * ceil_div(board.rows, PATCH_SIDE)
        arguments = (self._solver_work.packed, walls, key, self._solver_work.round)
        return board.count("remove_blocking_mines", threads, *arguments)[0]
