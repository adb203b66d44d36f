"""Hints for Beams: the first beam that is wrong, or else one step that is forced."""

from bisect import bisect_left
from typing import NamedTuple

from gpucomb.beams.logic import DIRECTIONS, Logic
from gpucomb.beams.puzzle import Beams, state_of
from gpucomb.beams.state import Beam


class BeamHint(NamedTuple):
    """A beam to lengthen by one cell or, if it `is_wrong`, to shorten."""

    beam: Beam
    length: int  # the length that it should reach or, if it is wrong, the length that it has
    is_wrong: bool
    reason: str  # a sentence for the player


def beam_hint(puzzle: Beams) -> BeamHint | None:
    """Suggest the next change to a puzzle, or return None if it is solved.

    Raises ValueError if the puzzle has no solution, and RuntimeError if the search is too long.
    """
    if puzzle.solved:
        return None
    state = state_of(puzzle)
    logic = Logic.of_board(state.shape.rows, state.shape.columns, state.energies)
    beams = [(emitter, direction) for emitter in logic.emitters for direction in range(4)]
    played = [state.lengths.get(beam, 0) for beam in beams]

    solution = logic.solution(played)
    if solution is None:
        number = _first_wrong_beam(logic, played)
        reason = f"{_name(beams[number])} is too long for any solution."
        return BeamHint(beams[number], played[number], is_wrong=True, reason=reason)

    # The first bound that the rules raise follows directly from what the player can see.
    raised: list[int] = []
    logic.narrowed(played, raised)
    if raised:
        number = raised[0]
        reason = f"{_name(beams[number])} must go further."
    else:
        number = next(index for index, length in enumerate(played) if length < solution[index])
        reason = f"{_name(beams[number])} can go further, though bounds alone force nothing here."
    return BeamHint(beams[number], played[number] + 1, is_wrong=False, reason=reason)


def _first_wrong_beam(logic: Logic, played: list[int]) -> int:
    """Find the first beam that, together with those before it, leaves no solution.

    Keeping more beams can only rule out more solutions, so a binary search finds it.
    """

    def is_unsolvable(kept: int) -> bool:
        lengths = played[:kept] + [0] * (len(played) - kept)
        return logic.solution(lengths) is None

    kept = bisect_left(range(len(played) + 1), True, key=is_unsolvable)
    if kept == 0:
        raise ValueError("this puzzle has no solution")
    return kept - 1


def _name(beam: Beam) -> str:
    emitter, direction = beam
    return f"The {DIRECTIONS[direction]} beam of the emitter at {emitter}"
