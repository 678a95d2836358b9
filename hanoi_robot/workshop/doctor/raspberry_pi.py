"""The examination for the `gpio`, `pwm` and `pca9685` backends. It drives no pin."""

from collections.abc import Iterator
from contextlib import closing

from hanoi_robot.backends.choice import ArmChoice
from hanoi_robot.drivers import operating_system
from hanoi_robot.drivers.driver import require_wiring
from hanoi_robot.drivers.operating_system import SetupError
from hanoi_robot.drivers.pi import board, gpio, pwm
from hanoi_robot.drivers.pi.header import Header, pin_taken
from hanoi_robot.drivers.pi.i2c import I2cChip
from hanoi_robot.drivers.pi.pwm_channels import find_channels
from hanoi_robot.rig.wiring import Pca9685Wiring, PiSwitches
from hanoi_robot.workshop.doctor.finding import Finding, Level, problem, problem_from

_CONSOLE_PIN = 14
_HIGH_AT_BOOT = range(9)


def examine_gpio(arm: ArmChoice, _supported: bool) -> Iterator[Finding]:
    """Return the findings for the `gpio` backend: its pin library and its pins."""
    wiring = require_wiring(arm.rig.wiring.gpio, arm.backend.name)
    return _in_turn(_pins_at_boot(wiring.pins, wiring.power_pin), _header(wiring, wiring.pins))


def examine_pwm(arm: ArmChoice, _supported: bool) -> Iterator[Finding]:
    """Return the findings for the `pwm` backend: its kernel channels, and its other pins."""
    wiring = require_wiring(arm.rig.wiring.pwm, arm.backend.name)
    return _in_turn(
        _pins_at_boot(wiring.pins, wiring.power_pin), _pwm(wiring.pins), _header(wiring, {})
    )


def examine_pca9685(arm: ArmChoice, _supported: bool) -> Iterator[Finding]:
    """Return the findings for the `pca9685` backend: its I2C chip, and its other pins."""
    wiring = require_wiring(arm.rig.wiring.pca9685, arm.backend.name)
    return _in_turn(_pins_at_boot({}, wiring.power_pin), _pca9685(wiring), _header(wiring, {}))


def _in_turn(*checks: Iterator[Finding]) -> Iterator[Finding]:
    """Yield the Pi's model and then each check's findings, with a SetupError as a problem.

    A failed check does not stop the others, unless this computer is not a Pi.
    """
    if model := board.model():
        yield Finding(Level.OK, "pi", f"This is a {model}.")
    for check in checks:
        try:
            yield from check
        except SetupError as error:
            yield problem_from(error)
            if error.code == "not_a_pi":
                return


def _pins_at_boot(servo_pins: dict[str, int], power_pin: int | None) -> Iterator[Finding]:
    """Yield a warning for each servo or power pin that carries a signal while the Pi boots."""
    for use, pin in {**servo_pins, "power_pin": power_pin}.items():
        if pin == _CONSOLE_PIN or pin in _HIGH_AT_BOOT:
            what = "can carry the console" if pin == _CONSOLE_PIN else "is pulled high"
            yield Finding(
                Level.WARNING,
                "pin_live_at_boot",
                f"GPIO {pin} ({use}) {what} while the Pi boots, which may move the arm.",
                "Choose another pin in the rig file, such as 16, 17 or 20 to 27.",
            )


def _pwm(pins: dict[str, int]) -> Iterator[Finding]:
    """Yield the findings on the kernel's PWM channels. Raise SetupError if one is unusable."""
    channels = find_channels(pins)
    yield Finding(Level.OK, "pwm", f"The kernel has a PWM channel for all {len(pins)} servos.")
    yield from _timing(pwm.timing_warning(channels))
    for channel in channels.values():
        if file := pwm.forbidden_file(channel):
            raise operating_system.no_permission(file)


def _pca9685(wiring: Pca9685Wiring) -> Iterator[Finding]:
    """Yield a finding that the PCA9685 answers, or raise SetupError."""
    with closing(I2cChip(wiring.bus, wiring.address)) as chip:
        chip.require_answer()
        yield Finding(Level.OK, "chip", f"A chip answers at {chip}.")


def _header(wiring: PiSwitches, servo_pins: dict[str, int]) -> Iterator[Finding]:
    """Yield the findings on the pin library, on pins that are taken, and on the stop switch."""
    if not (servo_pins or wiring.switch_pins):
        return
    with closing(Header(for_servos=bool(servo_pins))) as header:
        yield Finding(Level.OK, "library", f"gpiozero reaches the pins through {header.library}.")
        if servo_pins:
            yield from _timing(gpio.timing_warning(header.library))
        uses = {f"the {name} servo": pin for name, pin in servo_pins.items()} | wiring.switch_pins
        for use, pin in uses.items():
            if user := header.user_of(pin):
                yield problem_from(pin_taken(pin, use, f"held by {user}"))
        if wiring.stop_pin is not None and not header.user_of(wiring.stop_pin):
            yield _stop_switch(wiring.stop_pin, header)


def _stop_switch(pin: int, header: Header) -> Finding:
    """Read the stop switch, and return the finding on whether it is closed."""
    if not header.control_pin("stop_pin", pin).value:
        return problem(
            "stop_switch_open",
            f"The stop switch on GPIO {pin} is open.",
            "Close the switch, or check its wires. If there is none, remove stop_pin from the rig "
            "file.",
        )
    return Finding(Level.OK, "stop_switch", f"The stop switch on GPIO {pin} is closed.")


def _timing(warning: tuple[str, ...]) -> Iterator[Finding]:
    """Yield the `software_timing` finding for a warning and its remedy, if there is one."""
    if warning:
        yield Finding(Level.WARNING, "software_timing", *warning)
