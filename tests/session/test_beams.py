from gpucomb import Beams, load
from gpucomb.beams.logic import DIRECTIONS
from gpucomb.session.beams import BeamsSession, size_for


def test_a_drag_picks_its_direction_once_and_is_one_step():
    puzzle = Beams.from_clues([[3, -1, -1, -1], [-1, -1, -1, 3]])
    session = BeamsSession(puzzle)
    session.press((0.5, 0.5))
    for point in [(0.6, 0.7), (0.6, 1.2), (9, 3.5), (0.5, 2.5)]:
        session.drag(point)
    session.release()
    assert puzzle.length(0, 0, "right") == 2
    assert puzzle.length(0, 0, "down") == 0

    session.press((0.5, 2.5))
    session.drag((0.5, -3))
    lengths = [puzzle.length(0, 0, "right")]
    while session.undo():
        lengths.append(puzzle.length(0, 0, "right"))
    assert lengths == [0, 2, 0]


def test_the_difficulty_is_the_cells_along_the_shorter_side():
    assert size_for(30, 1280, 720) == (30, 53)
    assert size_for(8, 400, 800) == (16, 8)


def test_puzzles_follow_on_from_a_chosen_seed():
    session = BeamsSession.generate((4, 5), seed=2**64 - 1)
    assert not session.needs_autosave
    session.new_game()
    assert session.game.url == Beams(4, 5, seed=0).url


def test_a_loaded_puzzle_is_autosaved_only_once_it_differs_from_its_file():
    """Merely looking at one must not displace the puzzle that the next run resumes."""
    clues = [[3, -1, -1, -1], [-1, -1, -1, 3]]
    session = BeamsSession(Beams.from_clues(clues))
    session.match_orientation(1, 2)
    assert not session.needs_autosave
    session.nudge((0, 0), DIRECTIONS.index("down"), 1)
    assert session.needs_autosave
    session.load(Beams.from_clues(clues))
    assert not session.needs_autosave
    assert BeamsSession(Beams.from_clues(clues), resumed=True).needs_autosave


def test_a_new_puzzle_asks_only_where_work_would_be_lost(tmp_path):
    def session_with(beams):
        session = BeamsSession(Beams.from_clues([[1, -1]] * 6))
        for row in range(beams):
            session.nudge((row, 0), DIRECTIONS.index("right"), 1)
        return session

    def is_replaced(session, answer):
        old = session.game
        session.confirm = lambda _: answer
        session.new_game((3, 4))
        return session.game is not old

    assert is_replaced(session_with(4), answer=False)
    assert is_replaced(session_with(6), answer=False)  # it is solved
    assert is_replaced(session_with(5), answer=True)

    session = session_with(5)
    assert not is_replaced(session, answer=False)
    assert len(session.state.lengths) == 5
    session.save(tmp_path / "a.comb")
    assert is_replaced(BeamsSession(load(tmp_path / "a.comb")), answer=False)
    assert is_replaced(session, answer=False)
