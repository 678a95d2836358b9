"""An `Interlude` runs from the rest pose, with the latest move confirmed, before the next grip."""

from hanoi_robot.control import requests as ask
from testbed.stand_ins import energised


class AfterTheFirstGrip:
    """Is due once, after the first grip, and notes what the arm was doing when it ran."""

    def __init__(self):
        self.due = False
        self.beliefs = []

    def watch(self, scene):
        if scene.held and not self.beliefs:
            self.due = True

    def run(self, sequencer, ticket):
        self.beliefs.append(sequencer.store.belief)
        self.due = False
        yield


def test_the_arm_parks_for_an_interlude_and_then_finishes_its_job():
    interlude = AfterTheFirstGrip()
    with energised() as (controller, _):
        controller.interludes.append(interlude)
        controller.on_scene.append(interlude.watch)
        scene = controller.call(ask.Solve())
    assert [(belief.parked, belief.certain) for belief in interlude.beliefs] == [(True, True)]
    assert scene.stacks["C"] == [2, 1]
