"""Who may move simulated disks with a finger, and when."""

import pytest

from hanoi_robot.exhibit.turn import TurnMode
from hanoi_robot.rig.kinematics import rest_pose
from hanoi_robot.web.errors import ApiError
from testbed.exhibit.hall import Hall
from tests.exhibit.test_staff import RealHall
from tests.exhibit.test_turns import refusal

TOWER = {"A": [2, 1], "B": [], "C": []}


def test_a_visitor_may_only_in_their_own_turn_while_it_invites_hands():
    with Hall(camera="sim", supervised=True) as hall:
        put_disk = hall.visitors.put_disk
        game = hall.visitors.play(TurnMode.PLAY, 2, "")
        hall.until(lambda: game.can_move and hall.scene.energised)
        assert refusal(put_disk, game.token, 1, "B") == "busy"
        turn = hall.visitors.stack(game.token)
        assert refusal(put_disk, turn.token, 1, "B") == "busy"
        assert hall.state.simulated_table is None
        hall.until(lambda: turn.can_go)
        assert refusal(put_disk, game.token, 1, "B") == "not_your_turn"
        for disk, peg in (0, "B"), (3, "B"), (1, "D"):
            assert refusal(put_disk, turn.token, disk, peg) == "bad_request"
        assert hall.state.simulated_table.stacks == TOWER
        put_disk(turn.token, 2, "B")
        put_disk(turn.token, 2, "A")  # It slips in under disk 1.
        turn.go()
        assert refusal(put_disk, turn.token, 1, "B") == "busy"
        assert hall.twin.world().stacks == TOWER


def test_staff_take_a_disk_from_the_hand_only_once_the_servos_are_off():
    with Hall(camera="sim") as hall:
        hall.until(lambda: hall.scene.held)
        hall.run(0.5)
        hall.until(hall.staff.stop().done)
        assert refusal(hall.staff.put_disk, 1, "C") == "not_now"
        for step in hall.staff.release, hall.staff.clear, hall.staff.rest:
            hall.until(step().done)
        assert hall.twin.world().pose[:2] == pytest.approx(rest_pose(hall.rig)[:2])
        assert hall.state.simulated_table.loose == [1]
        hall.until(hall.staff.put_disk(1, "C").done)
        assert hall.staff.needs == ["disks", "start"]
        hall.until(hall.staff.look().done)
        assert hall.state.arrangement == {"A": [2], "B": [], "C": [1]}
        assert hall.recover() == ["start"]
        hall.until(lambda: hall.show.statistics.today.solves)


def test_no_finger_moves_a_real_arms_disks():
    with RealHall() as hall:
        hall.tick()
        assert "disks" in hall.staff.actions
        assert hall.state.simulated_table is None
        with pytest.raises(ApiError, match="disks are real"):
            hall.staff.put_disk(1, "C")
