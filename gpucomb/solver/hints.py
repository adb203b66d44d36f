"""Hints: a safe cell and the clues that prove it, or else a guess."""

from __future__ import annotations

import math
from contextlib import nullcontext
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from gpucomb import validate
from gpucomb.grid import Cell
from gpucomb.mines.game import Game, state_of
from gpucomb.mines.params import Status
from gpucomb.mines.position import Position
from gpucomb.mines.visible import Visible, visible_of
from gpucomb.solver.counting import BudgetExceeded, WrongTotal
from gpucomb.solver.evidence import name_clues, naming_conflicts, proof_of
from gpucomb.solver.guessing import choose_guess, first_cell
from gpucomb.solver.knowledge import Probabilities, cells_in
from gpucomb.solver.local import LocalAnalysis, density_of, local_analyses, whole_knowledge
from gpucomb.symbols import Symbol

# A player is waiting, so these limits are tighter than those of `probabilities`.
_MAX_CELLS_EXAMINED_WHOLE = 1 << 16
_WHOLE_STEPS = 300_000

# How many of the nearest safe cells are compared, to find a short proof.
_MAX_CANDIDATES = 8
# A proof with no more clues than this ends that comparison.
_SHORT_PROOF = 2

_MARK_NAMES = {Symbol.FLAG: "with a flag", Symbol.UNSURE: "unsure"}


@dataclass(frozen=True)
class Hint:
    """What `hint` returns: a cell to reveal next, and why.

    Attributes:
        row, column: The cell. It may be marked, and `reason` then says so.
        mine_probability: The probability that the cell is a mine. It is 0 only with a proof.
        reason: One sentence for the player. It names the numbers that prove the cell safe, or
            gives the risk and says whether that is an estimate.
        clues: The (row, column) of each number in that proof, the nearest first. One that needs
            the total of mines has every number on the frontier. A guess has none.
    """

    row: int
    column: int
    mine_probability: float
    reason: str
    clues: tuple[tuple[int, int], ...] = ()


def hint(game: Game | Position, to_win: bool = False) -> Hint | None:
    """Suggest a cell to reveal: one that is proved safe if there is any, and else a guess.

    It uses only what a player knows, and does not trust the marks. On a board of over 2**16 cells,
    or one too tangled to count, it examines only some areas of the frontier. A safe cell is then
    still proved, but the probability of a guess is an estimate. So it is with no total of mines.

    Args:
        game: A Game, which is not changed, or a Position.
        to_win: If false, a guess is the safest cell. If true, it is the one that `solve` would
            take, which may be riskier but tells more, and so wins more games.

    Returns:
        A Hint, or None if the game is over.

    Raises:
        TypeError: If `game` is neither, or `to_win` is not True or False.
        ValueError: If no layout fits a Position. The message names the numbers that conflict.
    """
    shape = visible_of(game).shape
    to_win = validate.boolean("to_win", to_win)
    with state_of(game).lock if isinstance(game, Game) else nullcontext():
        return hint_near(game, (shape.rows // 2, shape.columns // 2), to_win)


def hint_near(game: Game | Position, near: Cell, to_win: bool) -> Hint | None:
    """Give a hint as `hint` does, but prefer the cells close to `near`."""
    board = visible_of(game)
    if isinstance(game, Position):
        symbols = game.symbols()
        if ((symbols == Symbol.MINE) | (symbols == Symbol.WRONG_FLAG)).any():
            return None  # only a loss shows those
    elif game.status in (Status.WON, Status.LOST):
        return None
    elif game.status == Status.READY:
        return _first_hint(game)

    whole = _whole_analysis(board)
    if whole is None and isinstance(game, Position):
        _check_single_clues(board)
    guesses = []
    for analysis in local_analyses(board, near) if whole is None else [whole]:
        probability, cells = _safest_cells(analysis, near)
        if probability == 0:
            return _safe_hint(board, analysis, cells)
        if probability < 1:
            guesses.append((probability, analysis, cells[0]))
    if not guesses:  # only mines are left
        return None
    _, analysis, safest = min(guesses, key=lambda guess: guess[0])
    cell = safest
    if to_win:
        cell = choose_guess(analysis.knowledge, analysis.probabilities, analysis.inner)
    return _guess_hint(board, analysis, cell, safest, is_whole=whole is not None)


def safe_hint_from(position: Position, of_mine: NDArray[np.float64]) -> Hint:
    """Give a hint from the probabilities of a whole board, of which at least one is 0."""
    board = visible_of(position)
    knowledge = whole_knowledge(board)
    analysis = LocalAnalysis((0, 0), knowledge, Probabilities(of_mine), inner=of_mine == 0)
    _, cells = _safest_cells(analysis, near=(position.rows // 2, position.columns // 2))
    return _safe_hint(board, analysis, cells)


def percent(probability: float) -> str:
    """Put a probability in words, to three digits."""
    return f"{100 * probability:.3g}%"


def _whole_analysis(board: Visible) -> LocalAnalysis | None:
    """Analyse the whole board as one area, or return None if that is out of reach."""
    if board.shape.cells > _MAX_CELLS_EXAMINED_WHOLE:
        return None
    knowledge = whole_knowledge(board)
    total = board.total_mines
    try:
        with naming_conflicts(knowledge, total):
            if total is None:
                probabilities = knowledge.estimated(density_of(board), _WHOLE_STEPS)
            else:
                probabilities = knowledge.exact(total, _WHOLE_STEPS)
    except BudgetExceeded:
        return None
    return LocalAnalysis((0, 0), knowledge, probabilities, inner=knowledge.hidden)


def _check_single_clues(board: Visible) -> None:
    """Find the plainer conflicts anywhere, since only a few areas will be counted."""
    knowledge = whole_knowledge(board)
    with naming_conflicts(knowledge, board.total_mines):
        _, unknown, mines = knowledge.apply_single_clues()
        fewest = int(mines.sum())
        most = fewest + int(unknown.sum())
        if board.total_mines is not None and not fewest <= board.total_mines <= most:
            raise WrongTotal(fewest, most)


def _safest_cells(analysis: LocalAnalysis, near: Cell) -> tuple[float, list[Cell]]:
    """The lowest probability in an area, and the cells that have it, the nearest first."""
    eligible = analysis.inner & analysis.knowledge.hidden
    of_mine = np.where(eligible, analysis.probabilities.of_mine, np.inf)
    lowest = float(of_mine.min())
    cells = cells_in(of_mine == lowest)
    cells.sort(key=lambda cell: math.dist(analysis.on_board(cell), near))
    return lowest, cells


def _first_hint(game: Game) -> Hint:
    cell = first_cell(game)
    state = state_of(game)
    if state.first_reveal_is_safe or game.mines == 0:
        reason = f"Cell {cell} is safe: this game promises that as a first reveal"
        return _make_hint(state, cell, 0, reason)
    density = density_of(state)
    reason = (
        f"Nothing is known yet; like every cell, {cell} has a {percent(density)} chance of a mine"
    )
    return _make_hint(state, cell, density, reason)


def _guess_hint(
    board: Visible, analysis: LocalAnalysis, guess: Cell, safest: Cell, *, is_whole: bool
) -> Hint:
    risk = analysis.probabilities.of_mine[guess]
    least_risk = analysis.probabilities.of_mine[safest]
    cell = analysis.on_board(guess)
    is_safest = math.isclose(risk, least_risk)
    choice = "the safest" if is_safest else "the best guess"
    if not is_whole:
        reason = (
            f"No cell in the part examined is sure to be safe; {cell} looks {choice} there, with "
            f"an estimated {percent(risk)} chance of a mine"
        )
    elif board.total_mines is None:
        reason = (
            f"Without the total of mines, no cell is sure to be safe; {cell} looks {choice}, with "
            f"an estimated {percent(risk)} chance of a mine"
        )
    else:
        reason = (
            f"No cell is sure to be safe; {cell} is {choice}, "
            f"with a {percent(risk)} chance of a mine"
        )
    if not is_safest:
        reason += f": {analysis.on_board(safest)} has {percent(least_risk)}, but would tell less"
    return _make_hint(board, cell, risk, reason)


def _safe_hint(board: Visible, analysis: LocalAnalysis, safe_cells: list[Cell]) -> Hint:
    """Suggest whichever of the first few safe cells has the shortest proof."""
    knowledge = analysis.knowledge
    best_cell = safe_cells[0]
    best_proof: list[Cell] = []
    for cell in safe_cells[:_MAX_CANDIDATES]:
        proof = proof_of(knowledge, cell)
        if proof and (not best_proof or len(proof) < len(best_proof)):
            best_cell = cell
            best_proof = proof
            if len(proof) <= _SHORT_PROOF:
                break

    verb = "leaves" if len(best_proof) == 1 else "leave"
    if best_proof:
        evidence = name_clues(knowledge, best_proof, analysis.corner)
    else:
        best_proof = cells_in(knowledge.is_clue & (knowledge.neighbour_sums(knowledge.hidden) > 0))
        best_proof.sort(key=lambda clue: math.dist(clue, best_cell))
        evidence = "the numbers shown"
        if board.total_mines is not None:
            evidence += f" and the total of {board.total_mines:,} mines"
    cell = analysis.on_board(best_cell)
    reason = f"Cell {cell} is safe: {evidence} {verb} no room for a mine there"
    return _make_hint(board, cell, 0, reason, tuple(map(analysis.on_board, best_proof)))


def _make_hint(
    board: Visible, cell: Cell, probability: float, reason: str, clues: tuple[Cell, ...] = ()
) -> Hint:
    """Finish the sentence, with a warning if a mark would stop the cell from opening."""
    symbol = board.symbol_at(cell)
    if symbol in _MARK_NAMES:
        reason += f"; it is marked {_MARK_NAMES[symbol]}, so clear that first"
    row, column = cell
    return Hint(row, column, float(probability), f"{reason}.", clues)
