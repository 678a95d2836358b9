from hanoi_robot.backends.choice import choose_arm
from hanoi_robot.cli import dialogue
from hanoi_robot.control.assembly import assemble
from hanoi_robot.control.start_up import start_up_for
from hanoi_robot.drivers.clock import ManualClock
from testbed.pi.fake_pi import REST_US, on
from tests.workshop.computer import leave_unparked


@on("gpio-pigpio", "pwm-pi5", "pca9685")
def test_a_dead_programs_pulses_are_ended_before_the_arm_is_laid_at_rest(route, monkeypatch):
    route.output.start(REST_US)
    route.output.close()
    leave_unparked(route.rig.name)
    pulsing = []
    monkeypatch.setattr(dialogue, "person_present", lambda: True)
    monkeypatch.setattr(dialogue, "confirm", lambda _: pulsing.append(any(route.signals_us)))
    with assemble(choose_arm(route.rig, route.backend), clock=ManualClock()) as machine:
        start_up_for(machine, dialogue.TerminalPresenter()).recover_arm()
    assert pulsing == [True, False]
