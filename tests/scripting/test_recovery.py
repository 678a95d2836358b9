"""Carrying on from Python after its process has died with a disk in the jaws."""

import pytest

from hanoi_robot import Arrangement, FaultError, InputError, open_robot
from hanoi_robot.scripting import exit_status
from tests.scripting.arm import real_arm, while_carrying

pytestmark = pytest.mark.filterwarnings(
    "ignore:This arm is not calibrated", "ignore:The arm is stopped"
)
QUESTIONS = ["Are you supporting", "in its rest pose?", "Which peg", "Energise the arm?"]


@pytest.fixture
def stopped(twin):
    """A robot that is stopped in mid-carry."""
    robot = real_arm()
    while_carrying(twin, robot.stop)
    with pytest.raises(FaultError):
        robot.solve()
    return robot


class Person:
    """Gives these answers in turn, and puts disk 1 on peg C when asked where it is."""

    def __init__(self, twin, *answers):
        self.asked, self.powered = [], []
        self._twin, self._answers = twin, list(answers)

    def __call__(self, question):
        self.asked.append(question)
        self.powered.append(self._twin.powered)
        if "Which peg" in question:
            self._twin.arrange(Arrangement.parse("A:2 C:1"))
        return self._answers.pop(0)


@pytest.mark.parametrize("restarted", [True, False])
def test_a_person_is_led_through_the_recovery(twin, stopped, restarted):
    if restarted:
        stopped.close()
    with pytest.raises(InputError, match="recover=input"):
        real_arm()
    person = Person(twin, "y", " Yes", "c", "y")
    robot = real_arm(recover=person)
    assert all(words in asked for words, asked in zip(QUESTIONS, person.asked, strict=True))
    assert person.powered == [True, False, False, False]
    assert robot.solve("C") == 3
    assert twin.world().stacks["C"] == [2, 1]


def test_a_script_that_recovers_its_arm_does_not_fail_at_exit(twin, stopped):
    stopped.close()
    (rig,) = exit_status.arms_left_in_mid_air
    assert not exit_status._is_recovered(rig)
    real_arm(recover=Person(twin, "y", "y", "C", "y")).close()
    assert exit_status._is_recovered(rig)


def test_a_stopped_robot_is_not_taken_from_its_owner(twin, stopped):
    with pytest.raises(InputError, match=r"Call its clear\(\)"):
        real_arm()
    stopped.clear()
    assert stopped.solve() == 2


@pytest.mark.parametrize("answers", [[""], ["y", "n"], ["y"] * 5, ["y", "y", "C", "no"]])
def test_without_a_yes_or_a_peg_the_arm_is_not_energised(twin, stopped, answers):
    stopped.close()
    with pytest.raises(InputError, match="not energised"):
        real_arm(recover=Person(twin, *answers))
    assert (len(twin.starts), twin.powered) == (1, answers == [""])


def test_a_disk_left_in_doubt_is_asked_about_until_the_answer_makes_sense(twin, stopped):
    stopped.close()
    with pytest.raises(InputError, match="not energised"):
        real_arm(recover=Person(twin, "y", "y", "", "", ""))
    with pytest.raises(InputError, match="recover=input"):
        real_arm()
    person = Person(twin, "D", "A:2 C:1", "y")
    assert str(real_arm(recover=person).arrangement) == "A:2 C:1"
    assert "no peg 'D'" in person.asked[1]


def test_a_simulator_carries_on_from_its_journal_only_when_asked_to(twin):
    with open_robot(disks=2, fast=True) as robot:
        robot.move("A", "B")
    assert str(open_robot(fast=True, recover=Person(twin)).arrangement) == "A:2 B:1"
    assert str(open_robot(disks=2, fast=True).arrangement) == "A:2,1"
