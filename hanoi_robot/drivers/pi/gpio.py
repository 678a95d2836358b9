"""The `gpio` backend: servos on the Pi's own pins, through gpiozero."""

import time

from hanoi_robot.drivers.driver import FRAME_S
from hanoi_robot.drivers.pi import board
from hanoi_robot.drivers.pi.header import LIBRARY_VARIABLE, START_PIGPIO
from hanoi_robot.drivers.pi.output import HIGH, PiOutput


class GpioOutput(PiOutput):
    """Pulses from a pin library: pigpio's DMA in 5 us steps, or lgpio's thread in 1 us steps."""

    backend = "gpio"
    _servos_on_header = True

    def _open(self) -> None:
        """Claim each servo's pin as a 50 Hz PWM output, and warn if its timing will jitter."""
        header = self._open_header()
        self._servos = [
            header.claim("PWMOutputDevice", pin, f"the {name} servo", frequency=round(1 / FRAME_S))
            for name, pin in self._leads.items()
        ]
        if header.library == "lgpio":
            self._opened.callback(self._finish_last_pulses)
        self._warn_once(timing_warning(header.library))

    def _pulse(self, pulses_us: tuple[int, ...]) -> None:
        """Set the duty cycle of each pin whose width has changed."""
        for place, width_us in self._changes(pulses_us):
            self._servos[place].value = width_us / HIGH

    def _pulsing(self) -> bool:
        """Return whether any servo's pin still has a duty cycle."""
        return any(servo.value for servo in self._servos)

    def _finish_last_pulses(self) -> None:
        """End the pulses cleanly. lgpio's end with this program, which could leave a pin high."""
        self._pulse(self._off)
        time.sleep(2 * FRAME_S)


def timing_warning(library: str) -> tuple[str, ...]:
    """Return a warning about this pin library's pulses and its remedy, or () if they are steady."""
    if library == "pigpio":
        return ()
    if library == "mock":
        return f"{LIBRARY_VARIABLE} is mock, so no servo will move.", f"Unset {LIBRARY_VARIABLE}."
    remedy = "For steady pulses use --backend pwm or --backend pca9685"
    return (
        "lgpio times the pulses in software, so the servos may jitter and run warm.",
        f"{remedy}." if board.has_rp1() else f"{remedy}, or start pigpio:\n{START_PIGPIO}",
    )
