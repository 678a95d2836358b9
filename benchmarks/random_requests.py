"""Random requests and faults, on the host's player and on the firmware.

    python -m benchmarks.random_requests [EXAMPLES]

The arm must never move while it is stopped, never be dropped, and never leave a request unanswered.
"""

import os
import sys
import tempfile
from contextlib import ExitStack

from hypothesis import Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, rule, run_state_machine_as_test

from hanoi_robot.backends.choice import choose_arm
from hanoi_robot.control import requests as ask
from hanoi_robot.control.assembly import assemble
from hanoi_robot.control.scene import ArmState
from hanoi_robot.drivers.clock import ManualClock
from hanoi_robot.drivers.pulses import PulseMap
from hanoi_robot.errors import FaultCode, HanoiError
from hanoi_robot.planner import Arrangement, Move
from testbed.firmware.bench import Bench
from testbed.firmware.jobs import wired
from testbed.stand_ins import WatchedTwin, sharing_plans, ticks, until

RIG, START = wired(), Arrangement.tower(2)
ARRANGEMENTS = st.tuples(*[st.sampled_from("ABC")] * 2).map(lambda at: Arrangement(START.pegs, at))
PLAIN = (ask.Cancel, ask.Pause, ask.GoOn, ask.Stop, ask.Clear, ask.Energise, ask.PowerOff, ask.Park)
REQUESTS = st.one_of(
    st.sampled_from([kind() for kind in PLAIN]),
    st.sampled_from([ask.Park(release=True), ask.Perform([Move(1, "A", "B")])]),
    st.builds(ask.Solve, ARRANGEMENTS),
)
SUDDEN = (ask.Stop(), ask.PowerOff(), ask.Pause(), ask.Cancel())
WAITS = st.sampled_from([0, 1, 2, 5, 17, 33, 70, 140])
FREEZING = (FaultCode.STOPPED, FaultCode.STOP_SWITCH)


class OnThePlayer(RuleBasedStateMachine):
    late_ticks = 0
    """How long an order takes to reach the pins."""

    def __init__(self):
        super().__init__()
        self.stack, self.twin, self.answers = ExitStack(), WatchedTwin(RIG, START), []
        self.stack.enter_context(sharing_plans())
        machine = assemble(choose_arm(RIG), journal="never", simulator=self.twin, **self.wiring())
        self.controller = self.stack.enter_context(machine).controller
        self.controller.on_scene.append(self.watch)
        self.rest_us = PulseMap(RIG).point(self.controller.scene.frame).pulses_us
        self.stopped_for, self.may_drop = 0, False

    def wiring(self):
        return {"clock": ManualClock()}

    def set_switch(self, *, closed):
        self.twin.switch_open = not closed

    def break_down(self):
        self.twin.broken = True

    def watch(self, scene):
        # A release may come in the middle of a round of pulses, and so cut it short.
        self.twin.written[:] = filter(all, self.twin.written)
        self.stopped_for = self.stopped_for + 1 if scene.state is ArmState.STOPPED else 0
        if self.stopped_for > self.late_ticks + (1 if scene.fault and self.froze(scene) else 26):
            assert len(set(self.twin.written)) <= 1, "it moved while stopped"
        del self.twin.written[:-1]
        if not self.may_drop:
            assert set(self.twin.ended_at) <= {self.rest_us, None}, "it dropped the arm"
        if scene.belief.known and scene.state is not ArmState.STOPPED:
            doubted = scene.belief.in_doubt and scene.belief.in_doubt.disk
            for disk, peg in enumerate(scene.arrangement.places, start=1):
                assert disk == doubted or disk in scene.stacks[peg], "it lost track of a disk"

    def froze(self, scene):
        return scene.fault.code in FREEZING

    @initialize(wait=WAITS)
    def begin(self, wait):
        self.controller.call(ask.Correct(START, "a test"))
        self.request(ask.Energise(), 0)
        self.request(ask.Solve(), wait)

    @rule(request=REQUESTS, wait=WAITS)
    def request(self, request, wait):
        self.answers.append(self.controller.post(request))
        self.controller.tick()
        ticks(self.controller, wait)

    @rule(wait=WAITS)
    def carry_on(self, wait):
        self.request(ask.Clear(), 0)
        self.request(ask.GoOn(), wait)

    @rule(goal=ARRANGEMENTS, after=st.integers(0, 90), request=st.sampled_from(SUDDEN), wait=WAITS)
    def interrupt_a_move(self, goal, after, request, wait):
        self.carry_on(0)
        self.request(ask.Energise(), 0)
        self.request(ask.Solve(goal), 0)
        self.request(ask.Solve(), after)
        self.request(request, wait + 3)

    @rule(wait=WAITS)
    def open_the_door_for_a_while(self, wait):
        self.set_switch(closed=False)
        ticks(self.controller, wait)
        self.set_switch(closed=True)

    @rule(seconds=st.sampled_from([0.3, 0.9, 2.0]))
    def stall_the_host(self, seconds):
        self.controller.clock.sleep(seconds)
        self.controller.tick()

    @rule(arrangement=ARRANGEMENTS, broken=st.booleans(), wait=WAITS)
    def put_right_by_hand(self, arrangement, broken, wait):
        self.may_drop = True
        if broken:
            self.break_down()
            ticks(self.controller, 200)
        self.controller.call(ask.PowerOff(supported=True))
        ticks(self.controller, 10)
        self.twin.broken = self.may_drop = False
        self.twin.ended_at.clear()
        self.twin.written.clear()
        for request in (ask.Correct(arrangement, "a test"), ask.LaidAtRest("a test"), ask.Clear()):
            self.controller.call(request)
        self.request(ask.Energise(), 0)
        self.request(ask.Solve(), wait)

    def teardown(self):
        """Whatever went before, the arm can finish, and every request has had its answer."""
        with self.stack:
            ticks(self.controller, 5)
            self.carry_on(0)
            scene = until(
                self.controller, lambda scene: scene.state in (ArmState.IDLE, ArmState.OFF)
            )
            assert scene.belief.certain
            assert scene.stacks == scene.arrangement.to_dict()
            for answer in self.answers:
                assert isinstance(answer.exception(timeout=0), HanoiError | None)


class OnTheFirmware(OnThePlayer):
    late_ticks = 3

    def wiring(self):
        self.bench = Bench(RIG, self.twin)
        return {"clock": self.bench.clock, "driver": self.bench.driver}

    def set_switch(self, *, closed):
        self.bench.set_stop_switch(closed=closed)

    def break_down(self):
        self.bench.board.reset()


def try_examples(machine, examples):
    """Run this many seeded sequences of a state machine's rules. Raise for the first that fails."""
    limits = settings(
        max_examples=examples,
        stateful_step_count=20,
        phases=[Phase.generate],  # Shrinking would replay minutes of motion for each step left out.
        derandomize=True,
        deadline=None,
        database=None,
    )
    run_state_machine_as_test(machine, settings=limits)


if __name__ == "__main__":
    count = int(sys.argv[1]) if len(sys.argv) > 1 else 100
    with tempfile.TemporaryDirectory() as folder:
        os.environ["HANOI_ROBOT_STATE_DIR"] = folder
        for each in (OnThePlayer, OnTheFirmware):
            try_examples(each, count)
    print(f"All {count} sequences passed, on the player and on the firmware.")
