"""The examination for the `gpio`, `pwm` and `pca9685` backends. It drives no pin."""

from collections.abc import Iterator
from contextlib import closing

from hanoi_robot.backends.choice import ArmChoice
from hanoi_robot.drivers import operating_system
from hanoi_robot.drivers.operating_system import SetupError
from hanoi_robot.drivers.pi import board, gpio, pwm
from hanoi_robot.drivers.pi.header import Header, pin_taken
from hanoi_robot.drivers.pi.i2c import I2cChip
from hanoi_robot.drivers.pi.output import wired
from hanoi_robot.drivers.pi.pwm_channels import find_channels
from hanoi_robot.drivers.pi.switches import Switches
from hanoi_robot.rig.wiring import Pca9685Wiring, PiSwitches
from hanoi_robot.workshop.doctor.finding import Finding, Level

_CONSOLE_PIN = 14
_HIGH_AT_BOOT = range(9)


def examine_gpio(arm: ArmChoice, _supported: bool) -> Iterator[Finding]:
    wiring = wired(arm.rig.wiring.gpio, arm.backend.name)
    return _in_turn(_pins_at_boot(wiring.pins, wiring.power_pin), _header(wiring, wiring.pins))


def examine_pwm(arm: ArmChoice, _supported: bool) -> Iterator[Finding]:
    wiring = wired(arm.rig.wiring.pwm, arm.backend.name)
    at_boot = _pins_at_boot(wiring.pins, wiring.power_pin)
    return _in_turn(at_boot, _pwm(wiring.pins), _header(wiring, {}))


def examine_pca9685(arm: ArmChoice, _supported: bool) -> Iterator[Finding]:
    wiring = wired(arm.rig.wiring.pca9685, arm.backend.name)
    return _in_turn(_pins_at_boot({}, wiring.power_pin), _pca9685(wiring), _header(wiring, {}))


def _in_turn(*checks: Iterator[Finding]) -> Iterator[Finding]:
    """Run each check, even after one has failed, unless this computer is no Pi at all."""
    if model := board.model():
        yield Finding(Level.OK, "pi", f"This is a {model}.")
    for check in checks:
        try:
            yield from check
        except SetupError as error:
            yield Finding.of(error)
            if error.code == "not_a_pi":
                return


def _pins_at_boot(servo_pins: dict[str, int], power_pin: int | None) -> Iterator[Finding]:
    remedy = "Choose another pin in the rig file, such as 16, 17 or 20 to 27."
    for use, pin in {**servo_pins, "power_pin": power_pin}.items():
        if pin == _CONSOLE_PIN or pin in _HIGH_AT_BOOT:
            what = "can carry the console" if pin == _CONSOLE_PIN else "is pulled high"
            message = f"GPIO {pin} ({use}) {what} while the Pi boots, which may move the arm."
            yield Finding(Level.WARNING, "pin_live_at_boot", message, remedy)


def _pwm(pins: dict[str, int]) -> Iterator[Finding]:
    channels = find_channels(pins)
    yield Finding(Level.OK, "pwm", f"The kernel has a PWM channel for all {len(pins)} servos.")
    yield from _timing(pwm.timing_warning(channels))
    for channel in channels.values():
        if file := pwm.forbidden_file(channel):
            raise operating_system.no_permission(file)


def _pca9685(wiring: Pca9685Wiring) -> Iterator[Finding]:
    with closing(I2cChip(wiring.bus, wiring.address)) as chip:
        chip.require_answer()
        yield Finding(Level.OK, "chip", f"A chip answers at {chip}.")


def _header(wiring: PiSwitches, servo_pins: dict[str, int]) -> Iterator[Finding]:
    if not (servo_pins or wiring.switch_pins):
        return
    with closing(Header(for_servos=bool(servo_pins))) as header:
        yield Finding(Level.OK, "library", f"gpiozero reaches the pins through {header.library}.")
        if servo_pins:
            yield from _timing(gpio.timing_warning(header.library))
        uses = {f"the {name} servo": pin for name, pin in servo_pins.items()} | wiring.switch_pins
        taken = {use: user for use, pin in uses.items() if (user := header.user_of(pin))}
        for use, user in taken.items():
            yield Finding.of(pin_taken(uses[use], use, f"held by {user}"))
        if wiring.stop_pin is not None and "stop_pin" not in taken:
            yield _stop_switch(wiring.stop_pin, header)


def _stop_switch(pin: int, header: Header) -> Finding:
    if Switches(PiSwitches(stop_pin=pin), header).sense():
        remedy = "Close it, or check its wires. With no switch, remove stop_pin from the rig file."
        message = f"The stop switch on GPIO {pin} is open."
        return Finding(Level.PROBLEM, "stop_switch_open", message, remedy)
    return Finding(Level.OK, "stop_switch", f"The stop switch on GPIO {pin} is closed.")


def _timing(warning: tuple[str, ...]) -> Iterator[Finding]:
    if warning:
        yield Finding(Level.WARNING, "software_timing", *warning)
