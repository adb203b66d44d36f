"""A video of the solver at work, or of a player's game: a GIF by Pillow, or an MP4 by ffmpeg."""

import shutil
import subprocess
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from itertools import chain, count
from pathlib import Path

import numpy as np
import PIL.Image

from gpucomb.errors import require_extra
from gpucomb.mines.game import Game, state_of
from gpucomb.pictures.drawing import Image, drawing
from gpucomb.pictures.picture import framed_view
from gpucomb.solver.play import Report
from gpucomb.solver.review import replay
from gpucomb.solver.steps import Steps
from gpucomb.system import memory, progress
from gpucomb.system.atomic_write import atomic_write, is_stream, require_replaceable

Size = tuple[int, int]
AddFrame = Callable[[Image], object]

# By suffix. A GIF is smaller, since all its frames are held in memory until it is written.
_SIZES = {".gif": (800, 450), ".mp4": (1280, 720)}
_LAST_FRAME_SECONDS = 2
_REPLAY_FRAMES_A_SECOND = 20
_LONGEST_PAUSE_SECONDS = 60  # between two moves, in a replay
_FRAMES_BETWEEN_CHECKS = 50  # of the free memory


def check_video_path(path: Path) -> None:
    """Raise an error now, and not after the game, if this video could not be written."""
    if path.suffix.lower() not in _SIZES:
        raise ValueError(f"a video's name must end in .gif or .mp4, and {str(path)!r} does not")
    if path.suffix.lower() == ".mp4":
        require_extra("imageio_ffmpeg", "video", "an MP4 video")
    if not is_stream(path):
        require_replaceable(path)


def solve_on_video(path: Path, theme: str, game: Game, guess: bool) -> Report:
    """Solve a game and film it, a frame for each step. Return the solver's report."""
    size = _SIZES[path.suffix.lower()]
    view = framed_view(game, size, theme)
    steps = Steps(game, guess)
    safe_cells = game.rows * game.columns - game.mines
    with (
        drawing(view, state_of(game).backend) as draw,
        _video_file(path, size, steps.frames_a_second) as add_frame,
    ):
        add_frame(draw(0))
        view.show_frontier = True
        remaining = iter(steps)
        while True:
            # The step is inside too, or its own reports would hide how far the game has got.
            with progress.part_of("Filming the solver", game.revealed, safe_cells):
                if next(remaining, None) is None:
                    break
                add_frame(draw(0))
        view.show_frontier = False
        last = draw(0)
        for _ in range(_LAST_FRAME_SECONDS * steps.frames_a_second):
            add_frame(last)
    return steps.report


def replay_on_video(path: Path, theme: str, game: Game) -> None:
    """Film a game's moves at their own pace, with its clock, and the cursor on the next move."""
    size = _SIZES[path.suffix.lower()]
    steps = replay(game)
    board, first = next(steps)
    view = framed_view(board, size, theme)
    frames = 0
    with (
        drawing(view, state_of(board).backend) as draw,
        _video_file(path, size, _REPLAY_FRAMES_A_SECOND) as add_frame,
    ):
        drawn, picture = None, np.empty(0, np.uint8)
        for move in chain([first], (move for _, move in steps)):
            view.cursor = None if move is None else (move.row, move.column)
            seconds = board.elapsed + (_LAST_FRAME_SECONDS if move is None else 0)
            end = round(seconds * _REPLAY_FRAMES_A_SECOND)
            for frame in range(
                max(frames, end - _LONGEST_PAUSE_SECONDS * _REPLAY_FRAMES_A_SECOND), end
            ):
                view.seconds = int(min(frame / _REPLAY_FRAMES_A_SECOND, game.elapsed))
                if view.scene_key != drawn:
                    drawn, picture = view.scene_key, draw(0)
                add_frame(picture)
            frames = max(frames, end)


@contextmanager
def _video_file(path: Path, size: Size, frames_a_second: int) -> Iterator[AddFrame]:
    """Yield a function that adds a frame. The file appears only if the `with` ends well."""
    suffix = path.suffix.lower()
    open_writer = _gif_writer if suffix == ".gif" else _mp4_writer
    # ffmpeg goes by a file's suffix, and seeks in it, so it cannot write to a draft or a pipe.
    with tempfile.TemporaryDirectory() as folder:
        encoded = Path(folder, f"video{suffix}")
        with open_writer(encoded, size, frames_a_second) as add_frame:
            yield add_frame
            progress.report("Writing the video", 0, 1)
        with atomic_write(path) as draft, encoded.open("rb") as source, draft.open("wb") as target:
            shutil.copyfileobj(source, target)


@contextmanager
def _mp4_writer(path: Path, size: Size, frames_a_second: int) -> Iterator[AddFrame]:
    """Yield a function that pipes a frame to ffmpeg. If ffmpeg fails, raise RuntimeError."""
    from imageio_ffmpeg import get_ffmpeg_exe

    source = f"-f rawvideo -pix_fmt rgb24 -s {size[0]}x{size[1]} -r {frames_a_second} -i -"
    options = f"-v error {source} -c:v libx264 -pix_fmt yuv420p -crf 15".split()
    with tempfile.TemporaryFile() as log:
        ffmpeg = subprocess.Popen(
            [get_ffmpeg_exe(), *options, path], stdin=subprocess.PIPE, stderr=log
        )
        frames = ffmpeg.stdin
        assert frames is not None
        has_every_frame = False
        try:
            with suppress(BrokenPipeError), frames:
                yield lambda frame: frames.write(frame.tobytes())
                frames.flush()
                has_every_frame = True
        except BaseException:
            ffmpeg.kill()
            raise
        finally:
            status = ffmpeg.wait()
        if status != 0 or not has_every_frame:
            log.seek(0)
            *_, cause = ["it said nothing", *log.read().decode(errors="replace").splitlines()]
            raise RuntimeError(f"ffmpeg failed with status {status}, so there is no video: {cause}")


@contextmanager
def _gif_writer(path: Path, size: Size, frames_a_second: int) -> Iterator[AddFrame]:
    """Yield a function that collects a frame. The file is written when the `with` ends."""
    frames: list[PIL.Image.Image] = []
    starts: list[int] = []  # of each of those, in frames. One that is repeated is held once.
    ticks = count()
    last = None

    def add_frame(frame: Image) -> None:
        nonlocal last
        tick = next(ticks)
        if frame is last:
            return
        last = frame
        starts.append(tick)
        frames.append(PIL.Image.fromarray(frame).convert("P", palette=PIL.Image.Palette.ADAPTIVE))
        if len(frames) % _FRAMES_BETWEEN_CHECKS == 0:
            # A frame takes a byte a pixel to hold, and as much again to encode.
            frames_worth = len(frames) + 2 * _FRAMES_BETWEEN_CHECKS
            what = f"a GIF of over {len(frames):,} frames (an MP4 needs none)"
            memory.require_on_host(frames_worth * size[0] * size[1], what)

    yield add_frame
    # A delay is whole hundredths of a second. Rounding each frame's start keeps the pace.
    hundredths = np.round(np.array([*starts, next(ticks)]) * 100 / frames_a_second).astype(int)
    milliseconds = (10 * np.diff(hundredths)).tolist()
    frames[0].save(path, save_all=True, append_images=frames[1:], duration=milliseconds, loop=0)
