"""The watch on where disks land: on scripted readings, and once through pixels."""

import math
from dataclasses import replace
from itertools import islice

import numpy as np
import pytest

from hanoi_robot.control import requests as ask
from hanoi_robot.drift.landings import LEAST_AFTER, LEAST_BEFORE, LandingWatch
from hanoi_robot.planner import solve
from hanoi_robot.rig import load_rig
from hanoi_robot.rig.viewpoint import Viewpoint, advised_viewpoint, puzzle_centre_mm
from hanoi_robot.simulator.twin import Twin
from hanoi_robot.vision.observation import Doubt, Observation
from hanoi_robot.vision.puzzle_view import PuzzleView
from hanoi_robot.vision.reader import DiskFit, PictureReading
from hanoi_robot.vision.rims import RimMeasurement
from hanoi_robot.vision.viewpoint_fit import PegMarks, marked_mm
from testbed.dry_run import tower

BRACCIO = load_rig("braccio")


def towers(rig):
    """Yield the moves of one tower after another, for ever."""
    disks = tower(rig)
    while True:
        for move in solve(disks):
            yield move
            disks = disks.after(move)


class ScriptedPlay:
    """Moves disks, and gives a watch the readings of a camera that has errors of its own."""

    def __init__(self, rig=BRACCIO, viewpoint=None, seed=0):
        viewpoint = viewpoint or advised_viewpoint(rig)
        marks = {
            peg: PegMarks(*map(tuple, viewpoint.project(points_mm)))
            for peg, points_mm in marked_mm(rig).items()
        }
        self.view = PuzzleView(rig, viewpoint, marks)
        self.watch = LandingWatch()
        self.slip_deg = 0.0
        self.scatter_deg = 0.1
        self.play_deg = 0.5
        self.creep_mm = 0.0
        self.bump_mm = np.zeros(2)
        self.spoil = lambda seen, before: seen
        self._random = np.random.default_rng(seed)
        self._level_errors_mm = {
            peg: self._random.normal(0, 0.3, (rig.disks.count, 2)) for peg in rig.pegs.names
        }
        self._moves = towers(rig)
        self._disks = tower(rig)
        self._shifts_mm = dict.fromkeys(range(1, rig.disks.count + 1), np.zeros(2))

    def moves_until_suspicion(self, most):
        """Make up to so many moves. Return after how many drift was suspected, or None."""
        for number, move in enumerate(islice(self._moves, most), start=1):
            before = self._disks
            self._disks = before.after(move)
            self._shifts_mm[move.disk] = self._landed_mm(move)
            seen = self.spoil(Observation(self._disks), before)
            self.watch.note(move, self._reading(seen), self.view)
            if self.watch.suspects_drift:
                return number
        return None

    def _landed_mm(self, move):
        """Return how far from its place a disk that has just landed appears."""
        peg = self.view.pegs[move.target]
        level = len(self._disks.stack(move.target)) - 1
        turn_deg = self.slip_deg + self.scatter_deg * self._random.uniform(-1, 1)
        turn_deg += self.play_deg / 2 * (1 if move.source < move.target else -1)
        centred = complex(peg.x_mm, peg.y_mm)
        landed = centred * (1 + self.creep_mm / abs(centred)) * np.exp(1j * math.radians(turn_deg))
        z_mm = self.view.disk_hull(move.disk, move.target, level)[:, 2].mean()
        points_mm = np.array([(each.real, each.imag, z_mm) for each in (centred, landed)])
        due_px, seen_px = self.view.on_peg(move.target, points_mm)
        return (seen_px - due_px) / self.view.px_per_mm + self._level_errors_mm[move.target][level]

    def _reading(self, seen):
        fits = {}
        for disk, shift_mm in self._shifts_mm.items():
            seen_mm = shift_mm + self.bump_mm + self._random.normal(0, 0.08, 2)
            fits[disk] = DiskFit(None, 1.0, 0.0, RimMeasurement(seen_mm, 0.0, None, 0.2, 0.2))
        return PictureReading(seen, None, fits)


def seen_from(up_deg):
    return Viewpoint.facing(puzzle_centre_mm(BRACCIO), 550, up_deg=up_deg, side_deg=0, field_deg=60)


@pytest.mark.parametrize("slip_deg", [0.3, -0.3])
@pytest.mark.parametrize("after", [15, 150])
def test_a_slip_of_the_base_is_noticed_within_ten_moves(after, slip_deg):
    play = ScriptedPlay(seed=after)
    assert play.moves_until_suspicion(after) is None
    play.slip_deg = slip_deg
    assert play.moves_until_suspicion(10)


def test_a_slow_wander_adds_up():
    play = ScriptedPlay()
    while play.moves_until_suspicion(10) is None and play.slip_deg < 1:
        play.slip_deg += 0.02
    assert 0.1 < play.slip_deg < 0.5


def test_disks_that_creep_in_and_out_are_no_drift():
    play = ScriptedPlay()
    for play.creep_mm in (0, 6, -6):
        assert play.moves_until_suspicion(31) is None


def test_a_bump_is_no_drift_and_hides_none():
    play = ScriptedPlay()
    assert play.moves_until_suspicion(30) is None
    play.bump_mm = np.array([2.0, -1.0])
    assert play.moves_until_suspicion(30) is None
    play.bump_mm = np.zeros(2)
    play.slip_deg = 0.3
    assert play.moves_until_suspicion(10)


def test_an_arm_that_scatters_widely_is_not_checked_again_and_again():
    play = ScriptedPlay()
    play.scatter_deg = 0.25
    assert play.moves_until_suspicion(200) is None


def test_the_arm_always_plays_between_two_checks():
    play = ScriptedPlay()
    assert play.moves_until_suspicion(LEAST_BEFORE) is None
    play.slip_deg = 1.0
    assert play.moves_until_suspicion(10) == LEAST_AFTER


@pytest.mark.parametrize(
    "spoiled",
    [
        lambda seen, before: Observation(None, Doubt.HIDDEN),
        lambda seen, before: replace(seen, intruder=True),
        lambda seen, before: Observation(before),
    ],
    ids=["hidden", "a hand in view", "an old picture"],
)
def test_a_reading_that_does_not_show_the_landing_is_skipped(spoiled):
    play = ScriptedPlay()
    assert play.moves_until_suspicion(31) is None
    play.spoil = spoiled
    play.slip_deg = 0.5
    assert play.moves_until_suspicion(12) is None


@pytest.mark.parametrize("up_deg", [0, 60, 89])
def test_a_camera_at_any_height_raises_no_false_alarm(up_deg):
    play = ScriptedPlay(viewpoint=seen_from(up_deg))
    for play.creep_mm in (0, 5):
        assert play.moves_until_suspicion(31) is None
    play.slip_deg = 0.5
    assert play.moves_until_suspicion(15)


@pytest.mark.parametrize(
    "rig",
    [load_rig("crane"), BRACCIO.but(gripper=load_rig("crane").gripper)],
    ids=["nesting disks", "a magnet and pegs"],
)
def test_disks_that_do_not_land_where_the_hand_is_are_not_watched(rig):
    play = ScriptedPlay(rig, advised_viewpoint(BRACCIO) if rig.name == "braccio" else None)
    assert play.moves_until_suspicion(20) is None
    play.slip_deg = 2.0
    assert play.moves_until_suspicion(20) is None


class SlippingTwin(Twin):
    """A Braccio whose base's horn can slip in mid-play."""

    slip_deg = 0.0

    def write(self, commands):
        base, *others = commands
        super().write((base + self.slip_deg * BRACCIO.servos["base"].encoding.per_deg, *others))


def test_a_slip_in_play_brings_a_check_forward(recorded):
    arm = recorded()
    with arm.session(kind=SlippingTwin) as machine:
        controller = machine.controller
        made = []
        checked_after = []
        controller.on_move.append(made.append)
        machine.drift.on_report.append(lambda _: checked_after.append(len(made)))
        moves = towers(BRACCIO)
        controller.call(ask.Perform(list(islice(moves, 8))))
        machine.simulator.slip_deg = 0.5
        for move in islice(moves, 7):  # One at a time, as the exhibit makes them.
            controller.post(ask.Perform([move]))
        controller.run_until(lambda: len(made) == 15 or controller.scene.fault)
        assert controller.scene.fault is None
    [at_the_start, brought_forward] = checked_after
    assert at_the_start == 0
    assert 8 < brought_forward < 15
    assert arm.correction.zeros_deg["base"] == pytest.approx(0.5, abs=0.2)
