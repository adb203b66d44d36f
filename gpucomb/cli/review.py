"""`gpucomb review`: a game's guesses, and its figures."""

from pathlib import Path

from gpucomb.cli.json_output import json_output
from gpucomb.compute.cpu.backend import CpuBackend
from gpucomb.formats.dispatch import open_as
from gpucomb.mines.game import Game
from gpucomb.mines.openings import three_bv, three_bv_done
from gpucomb.pictures.video import check_video_path, replay_on_video
from gpucomb.session.figures import game_figures
from gpucomb.solver.hints import percent
from gpucomb.solver.review import UNKNOWN, Grade, chance_of_surviving, review
from gpucomb.system.progress_line import terminal_progress

SCHEMA = 1


def run_review(source: Path, json_target: str | None, video: Path | None, theme: str) -> None:
    """Review the game in a save or a replay, and film it if that is asked for."""
    if video:
        check_video_path(video)
    with json_output(json_target) as publish_json, terminal_progress():
        game = open_as(Game, source, CpuBackend()).game
        grades = review(game)
        if not grades:
            raise ValueError(f"{source} holds no reveal to review")
        work, done = three_bv(game), three_bv_done(game)
        publish_json(_as_json(game, grades, work, done))
        print(repr(game).strip("<>"))
        guesses = [each for each in grades if each.is_guess]
        print(f"\nGuesses: {len(guesses)} of {len(grades)} reveals and chords.")
        for each in guesses:
            print(f"  {each}")
        if unknown := sum(each.grade == UNKNOWN for each in grades):
            print(f"{unknown} were too tangled to count, and are left out.")
        print(f"The chance of surviving them all was {percent(chance_of_surviving(grades))}.\n")
        for label, value in game_figures(round(1000 * game.elapsed), work, done, clicks=0)[:3]:
            print(f"{label}: {value}", flush=True)
        if video:
            replay_on_video(video, theme, game)


def _as_json(game: Game, grades: list[Grade], work: int, done: int) -> dict[str, object]:
    remaining = iter(grades)
    moves = []
    for move in game.moves or ():
        _, *judged = (None,) * len(Grade._fields) if move.kind == "mark" else next(remaining)
        moves.append(move._asdict() | dict(zip(Grade._fields[1:], judged, strict=True)))
    return {
        "schema": SCHEMA,
        **{key: getattr(game, key) for key in ("grid", "rows", "columns", "mines", "status")},
        "seconds": game.elapsed,
        "three_bv": work,
        "three_bv_done": done,
        "three_bv_per_second": done / game.elapsed if game.elapsed else None,
        "chance_of_surviving": chance_of_surviving(grades),
        "moves": moves,
    }
