"""Hints: a safe cell and the clues that prove it, or else the safest guess."""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np

from gpucomb import validate
from gpucomb.grid import Cell
from gpucomb.mines.game import Game, state_of
from gpucomb.mines.params import Status
from gpucomb.solver.counting import BudgetExceeded, Clue, count_solutions
from gpucomb.solver.guessing import first_cell
from gpucomb.solver.knowledge import Knowledge, cells_in
from gpucomb.solver.local import LocalAnalysis, knowledge_of, local_analyses
from gpucomb.symbols import Symbol

# A player is waiting, so these limits are tighter than those of `probabilities`.
_MAX_CELLS_EXAMINED_WHOLE = 1 << 16
_EXACT_STEPS = 300_000
_PROOF_STEPS = 20_000

# How many of the nearest safe cells are compared, to find a short proof.
_MAX_CANDIDATES = 8
# A proof with no more clues than this ends that comparison.
_SHORT_PROOF = 2
# How far from a cell its proof is sought, in cells, one try after another.
_PROOF_RADII = (1, 2, 3, 5, 8, 16, 48)
# Shortening a proof takes one count for each clue, so longer ones are left as they are.
_MAX_CLUES_TO_SHORTEN = 60
# A sentence that named more clues than this would not be read.
_MAX_CLUES_NAMED = 6

_MARK_NAMES = {Symbol.FLAG: "with a flag", Symbol.UNSURE: "unsure"}


@dataclass(frozen=True)
class Hint:
    """What `hint` returns: a cell to reveal next, and why.

    Attributes:
        row, column: The cell. It may be marked, and `reason` then says so.
        mine_probability: The probability that the cell is a mine. It is 0 only with a proof.
        reason: One sentence for the player. It names the numbers that prove the cell safe, or
            gives the risk and says whether that is an estimate.
    """

    row: int
    column: int
    mine_probability: float
    reason: str


def hint(game: Game) -> Hint | None:
    """Suggest a cell to reveal: one that is proved safe if there is any, and else the safest.

    It uses only what a player knows, and does not trust the marks. On a board of over 2**16 cells,
    or one too tangled to count, it examines only some areas of the frontier. A safe cell is then
    still proved, but the probability of a guess is an estimate.

    Args:
        game: The game, which is not changed.

    Returns:
        A Hint, with the fields `row`, `column`, `mine_probability` and `reason` (a sentence for the
        player). None if the game is over.

    Raises:
        TypeError: If `game` is not a Game.
    """
    validate.instance("game", game, Game)
    with state_of(game).lock:
        return hint_near(game, (game.rows // 2, game.columns // 2))


def hint_near(game: Game, near: Cell) -> Hint | None:
    """Give a hint as `hint` does, but prefer the cells close to `near`."""
    if game.status in (Status.WON, Status.LOST):
        return None
    if game.status == Status.READY:
        return _first_hint(game)
    exact = _exact_analysis(game)
    analyses = local_analyses(game, near) if exact is None else [exact]
    guesses = []
    for analysis in analyses:
        probability, cells = _safest_cells(analysis, near)
        if probability == 0:
            return _safe_hint(game, analysis, cells)
        guesses.append((probability, analysis.on_board(cells[0])))
    probability, cell = min(guesses, key=lambda guess: guess[0])
    return _guess_hint(game, cell, probability, is_exact=exact is not None)


def _exact_analysis(game: Game) -> LocalAnalysis | None:
    """Analyse the whole board as one area, or return None if that is out of reach."""
    if game.rows * game.columns > _MAX_CELLS_EXAMINED_WHOLE:
        return None
    knowledge = knowledge_of(game, range(game.rows), range(game.columns))
    try:
        probabilities = knowledge.exact(game.mines, _EXACT_STEPS)
    except BudgetExceeded:
        return None
    return LocalAnalysis((0, 0), knowledge, probabilities, inner=knowledge.hidden)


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
    if state_of(game).first_reveal_is_safe or game.mines == 0:
        reason = f"Cell {cell} is safe: this game promises that as a first reveal"
        return _make_hint(game, cell, 0, reason)
    density = game.mines / (game.rows * game.columns)
    reason = (
        f"Nothing is known yet; like every cell, {cell} has a {_percent(density)} chance of a mine"
    )
    return _make_hint(game, cell, density, reason)


def _guess_hint(game: Game, cell: Cell, probability: float, *, is_exact: bool) -> Hint:
    if is_exact:
        reason = (
            f"No cell is sure to be safe; {cell} is the safest, "
            f"with a {_percent(probability)} chance of a mine"
        )
    else:
        reason = (
            f"No cell in the part examined is sure to be safe; {cell} looks the safest there, with "
            f"an estimated {_percent(probability)} chance of a mine"
        )
    return _make_hint(game, cell, probability, reason)


def _safe_hint(game: Game, analysis: LocalAnalysis, safe_cells: list[Cell]) -> Hint:
    """Suggest whichever of the first few safe cells has the shortest proof."""
    best_cell = safe_cells[0]
    best_proof: list[Clue] = []
    for cell in safe_cells[:_MAX_CANDIDATES]:
        proof = _find_proof(analysis.knowledge, cell)
        if proof and (not best_proof or len(proof) < len(best_proof)):
            best_cell = cell
            best_proof = proof
            if len(proof) <= _SHORT_PROOF:
                break
    cell = analysis.on_board(best_cell)
    names = _evidence_names(game, analysis, best_proof)
    if len(names) == 1:
        evidence = f"{names[0]} leaves"
    else:
        evidence = f"{', '.join(names[:-1])} and {names[-1]} leave"
    return _make_hint(game, cell, 0, f"Cell {cell} is safe: {evidence} no room for a mine there")


def _evidence_names(game: Game, analysis: LocalAnalysis, proof: list[Clue]) -> list[str]:
    """What a proof rests on, as phrases such as "the 2 at (4, 9)"."""
    if not proof:
        return ["the numbers shown", f"the total of {game.mines:,} mines"]
    shown = analysis.knowledge.shown
    names = [f"the {shown[clue.cell]} at {analysis.on_board(clue.cell)}" for clue in proof]
    if len(names) <= _MAX_CLUES_NAMED:
        return names
    kept = names[: _MAX_CLUES_NAMED - 1]
    return [*kept, f"{len(names) - len(kept)} more numbers around them"]


def _find_proof(knowledge: Knowledge, cell: Cell) -> list[Clue]:
    """Find nearby clues that prove a cell safe, the nearest first.

    The list is empty if there are none, as when the proof needs the total number of mines.
    """
    row, column = cell
    for radius in _PROOF_RADII:
        nearby = np.zeros(knowledge.shown.shape, bool)
        rows = slice(max(0, row - radius), row + radius + 1)
        columns = slice(max(0, column - radius), column + radius + 1)
        nearby[rows, columns] = True
        clues = knowledge.clues_as_shown(nearby)
        clues.sort(key=lambda clue: math.dist(clue.cell, cell))
        if _proves_safe(clues, cell):
            return _shortened(clues, cell)
    return []


def _shortened(proof: list[Clue], cell: Cell) -> list[Clue]:
    """Drop each clue that a proof can do without, the farthest first."""
    if len(proof) > _MAX_CLUES_TO_SHORTEN:
        return proof
    kept = proof
    for clue in reversed(proof):
        others = [other for other in kept if other is not clue]
        if _proves_safe(others, cell):
            kept = others
    return kept


def _proves_safe(clues: list[Clue], cell: Cell) -> bool:
    """Whether no solution of these clues, with any number of mines, has a mine in the cell."""
    try:
        counts = count_solutions(clues, lambda totals: np.zeros(totals.size), _PROOF_STEPS)
    except BudgetExceeded:
        return False
    return counts.probabilities.get(cell) == 0


def _make_hint(game: Game, cell: Cell, probability: float, reason: str) -> Hint:
    """Finish the sentence, with a warning if a mark would stop the cell from opening."""
    symbol = state_of(game).symbol_at(cell)
    if symbol in _MARK_NAMES:
        reason += f"; it is marked {_MARK_NAMES[symbol]}, so clear that first"
    row, column = cell
    return Hint(row, column, float(probability), f"{reason}.")


def _percent(probability: float) -> str:
    return f"{100 * probability:.3g}%"
