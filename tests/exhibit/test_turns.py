import pytest

from hanoi_robot.exhibit.turn import MAX_MOVES_AHEAD, Timeouts, TurnMode
from hanoi_robot.planner import Arrangement, IllegalMoveError
from hanoi_robot.web.errors import ApiError
from testbed.exhibit.hall import Hall


@pytest.fixture
def hall():
    with Hall(3, timeouts=Timeouts(idle_s=10, result_s=4, turn_s=40)) as hall:
        yield hall


def begin(hall, mode, disks=None):
    token = hall.visitors.play(mode, disks, "").token
    hall.until(lambda: hall.state.turn.can_move)
    return token


def refusal(action, *arguments):
    with pytest.raises(ApiError) as caught:
        action(*arguments)
    return caught.value.code


def follow_hints(hall, token):
    while (turn := hall.state.turn).board != turn.goal:
        hall.until(lambda: hall.state.turn.can_move)
        hall.visitors.own_turn(token).give_hint()
        hint = hall.state.turn.hint
        hall.visitors.move(token, hint.source, hint.target)


def test_play_starts_from_a_small_tower_wherever_the_attract_loop_has_got_to(hall):
    hall.until(lambda: hall.state.moves_made == 1)
    token = begin(hall, TurnMode.PLAY, 2)
    assert hall.twin.world().stacks == {"A": [3], "B": [2, 1], "C": []}
    with pytest.raises(IllegalMoveError, match="Peg A is empty"):  # Disk 3 is out of the game.
        hall.visitors.move(token, "A", "C")
    follow_hints(hall, token)
    hall.until(lambda: hall.state.turn.result)
    turn = hall.state.turn
    assert (turn.result, turn.moves, turn.fewest, turn.hints) == ("solved", 3, 3, 3)
    assert hall.twin.world().stacks == {"A": [3], "B": [], "C": [2, 1]}
    assert hall.until(lambda: hall.state.turn is None) == pytest.approx(4, abs=0.1)
    hall.until(lambda: hall.twin.world().stacks["C"] == [3, 2, 1])


def test_an_illegal_move_is_not_made_and_an_undo_is(hall):
    token = begin(hall, TurnMode.PLAY)
    assert refusal(hall.visitors.own_unpaused_turn(token).undo) == "nothing_to_undo"
    hall.visitors.move(token, "A", "B")
    with pytest.raises(IllegalMoveError) as caught:
        hall.visitors.move(token, "A", "B")
    assert (caught.value.reason, caught.value.other_disk) == ("larger_on_smaller", 1)
    hall.until(lambda: hall.state.move)
    hall.visitors.move(token, "A", "C")
    hall.visitors.own_unpaused_turn(token).undo()  # The arm never begins that one.
    hall.visitors.own_unpaused_turn(token).undo()
    hall.until(lambda: hall.show.statistics.today.moves == 2)
    assert hall.twin.world().stacks["A"] == [3, 2, 1]
    assert hall.state.turn.moves == 0


def test_the_board_runs_only_so_far_ahead(hall):
    token = begin(hall, TurnMode.PLAY)
    for pegs in ("AB", "BA") * (MAX_MOVES_AHEAD // 2):
        hall.visitors.move(token, *pegs)
    assert refusal(hall.visitors.move, token, "A", "B") == "busy"


def test_the_arm_makes_the_visitors_moves_before_it_finishes(hall):
    token = begin(hall, TurnMode.PLAY)
    for pegs in "AB", "AC", "BC":
        hall.visitors.move(token, *pegs)
    hall.visitors.own_turn(token).finish()
    hall.until(lambda: hall.state.turn.result)
    assert hall.state.turn.result == "helped"
    assert hall.twin.world().stacks["C"] == [3, 2, 1]
    assert hall.show.statistics.today.moves == 3 + 7


def test_a_challenge_is_built_by_the_shortest_way(hall):
    goal = {"A": [1], "B": [3], "C": [2]}
    hall.visitors.challenge(Arrangement.from_dict(goal), "")
    hall.until(lambda: hall.state.turn.result == "built")
    assert hall.twin.world().stacks == goal
    assert hall.show.statistics.today.moves == hall.state.turn.fewest == 5
    assert refusal(hall.visitors.challenge, Arrangement.tower(2), "") == "bad_request"


@pytest.mark.parametrize(("head_start_s", "winner"), [(1, "visitor"), (8, "robot")])
def test_a_race_goes_to_whoever_is_home_first(hall, head_start_s, winner):
    token = hall.visitors.play(TurnMode.RACE, 2, "").token
    hall.until(lambda: hall.state.turn.phase == "countdown")
    assert refusal(hall.visitors.move, token, "A", "B") == "busy"
    assert hall.until(lambda: hall.state.move) == pytest.approx(3, abs=0.1)
    hall.run(head_start_s)
    follow_hints(hall, token)
    turn = hall.state.turn
    assert (turn.winner, turn.seconds, turn.phase) == (winner, head_start_s, "done")


def test_pausing_the_arm_pauses_the_race(hall):
    token = begin(hall, TurnMode.RACE)
    hall.visitors.pause()
    hall.run(12)
    assert refusal(hall.visitors.move, token, "A", "B") == "busy"
    turn = hall.state.turn
    assert (turn.seconds, turn.seconds_left, turn.can_move) == (0, 10, False)


def test_one_visitor_has_the_arm_until_the_turn_is_abandoned(hall):
    token = begin(hall, TurnMode.PLAY)
    assert refusal(hall.visitors.play, TurnMode.RACE, None, "") == "taken"
    assert refusal(hall.visitors.move, "别人", "A", "B") == "not_your_turn"
    assert hall.until(lambda: hall.state.turn is None) == pytest.approx(10, abs=0.1)
    assert refusal(hall.visitors.move, token, "A", "B") == "not_your_turn"
    hall.until(lambda: hall.state.move, within_s=1)


def test_nobody_keeps_a_turn_for_ever(hall):
    token = begin(hall, TurnMode.PLAY)
    while hall.state.turn and hall.clock.now() < 60:
        hall.visitors.own_turn(token).give_hint()
        hall.run(1)
    assert hall.clock.now() == pytest.approx(40, abs=1.5)
