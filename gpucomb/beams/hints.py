"""A hint for Beams: the first wrong beam, or else one step that is forced."""

from bisect import bisect_left
from typing import NamedTuple

from gpucomb.beams.logic import DIRECTIONS, Logic
from gpucomb.beams.puzzle import Beams, state_of
from gpucomb.beams.state import Beam


class BeamHint(NamedTuple):
    beam: Beam
    length: int  # that it should reach or, if it is wrong, that it has
    is_wrong: bool
    reason: str


def beam_hint(puzzle: Beams) -> BeamHint | None:
    """None once it is solved. ValueError if it has no solution at all."""
    if puzzle.solved:
        return None
    state = state_of(puzzle)
    logic = Logic(state.shape.rows, state.shape.columns, state.energies)
    beams = [(emitter, way) for emitter in logic.emitters for way in range(4)]
    played = [state.lengths.get(beam, 0) for beam in beams]

    def name(beam: Beam) -> str:
        return f"The {DIRECTIONS[beam[1]]} beam of the emitter at {beam[0]}"

    def is_stuck(kept: int) -> bool:
        return logic.solution(played[:kept] + [0] * (len(played) - kept)) is None

    if (solution := logic.solution(played)) is None:
        if (kept := bisect_left(range(len(played) + 1), True, key=is_stuck)) == 0:
            raise ValueError("this puzzle has no solution")
        beam = beams[kept - 1]
        return BeamHint(beam, played[kept - 1], True, f"{name(beam)} is too long for any solution.")
    raised: list[int] = []
    logic.narrowed(played, raised)
    number = (
        raised[0] if raised else next(n for n, length in enumerate(played) if length < solution[n])
    )
    why = "must go further" if raised else "can go further, though bounds alone force nothing here"
    return BeamHint(beams[number], played[number] + 1, False, f"{name(beams[number])} {why}.")
