import json

import pytest

from hanoi_robot.errors import Fault, FaultCode
from hanoi_robot.planner import Move
from hanoi_robot.rig import load_rig
from hanoi_robot.rig.kinematics import pose_at, rest_pose
from hanoi_robot.rig.pose import Spot
from hanoi_robot.view import Replay, geometry_json, replay, scene_json
from hanoi_robot.view.replay import Keyframe
from hanoi_robot.view.story import Activity, Caption, Incident, IncidentKind, Story
from testbed.replays import recording_in
from tests.view.recorded import idle_story

RIG = load_rig("braccio")
ON_B = (360.0, 0.0, 20.0)


def test_a_scene_ends_at_the_grip_centre():
    scene = scene_json(RIG, pose_at(RIG, Spot.at(350, -40, 90), 42.0), [ON_B])
    assert scene["joints_mm"][0] == [0, 0, 71.5]
    assert scene["joints_mm"][-1] == [350, -40, 90]
    assert (scene["grip_mm"], scene["disks_mm"], scene["fault_mm"]) == (42, [[360, 0, 20]], None)


def test_poses_out_of_reach_leave_the_geometry_valid_json():
    rig = RIG.but(motion=RIG.motion.but(lift_clearance_mm=900.0))
    geometry = json.loads(json.dumps(geometry_json(rig), allow_nan=False))
    assert len(geometry["extremes"]) == 1 + 3


def test_a_long_run_keeps_its_end(monkeypatch):
    monkeypatch.setattr(replay, "KEPT_S", 10)
    recorder, pose = Replay(RIG), rest_pose(RIG)
    for tick in range(5000):
        disks = [(360.0, 0.0, float(tick // 100))]
        recorder.record(Keyframe(tick * 0.02, pose, disks))
    captions = [Caption(made + 0.5, Activity.MOVING, made, Move(1, "A", "B")) for made in range(99)]
    incidents = [Incident(time_s, IncidentKind.MISSED, "") for time_s in (89, 91)]
    recording = recording_in(recorder.html(Story(captions, 100, incidents)))
    assert [incident["time_s"] for incident in recording["incidents"]] == [91]
    assert (recording["times_s"][0], recording["times_s"][-1]) == (90, 99.98)
    assert len(recording["times_s"]) == 251
    assert [caption["made"] for caption in recording["captions"]] == list(range(89, 99))
    changes = [change for change in recording["disk_changes"] if change]
    assert changes == [[[0, 360, 0, z_mm]] for z_mm in range(45, 50)]


def test_a_message_stays_text():
    recorder, message = Replay(RIG), "</script><b>{{style}}"
    recorder.record(Keyframe(0.0, rest_pose(RIG), [ON_B]))
    page = recorder.html(idle_story(Fault(FaultCode.COLLISION, message)))
    assert recording_in(page)["fault"]["message"] == message


@pytest.mark.parametrize(
    ("name", "role", "on_each_disk"), [("braccio", "peg", 0), ("crane", "cone", 1)]
)
def test_the_geometry_lists_what_centres_the_disks(name, role, on_each_disk):
    geometry = geometry_json(load_rig(name))
    assert [column["role"] for column in geometry["guides"]] == [role] * 3
    assert len(geometry["disk_solids"]) == on_each_disk
