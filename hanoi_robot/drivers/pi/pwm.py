"""The `pwm` backend: servos on the Pi's own pins, pulsed by the kernel."""

import errno
import os
import time
from pathlib import Path

from hanoi_robot.drivers import operating_system
from hanoi_robot.drivers.driver import FRAME_S
from hanoi_robot.drivers.operating_system import SetupError
from hanoi_robot.drivers.pi.output import PiOutput
from hanoi_robot.drivers.pi.pwm_channels import PwmChannel, find_channels

PERIOD_NS = round(FRAME_S * 1e9)
_UDEV_WAIT_S = 2.0
_SETTINGS = ("period", "duty_cycle", "enable")


class PwmOutput(PiOutput):
    """Pulses from the kernel's PWM channels.

    Disabling a channel can freeze its pin high, so pulses are ended with a width of 0 instead.
    """

    backend = "pwm"

    def _open(self) -> None:
        """Find, export and enable each servo's PWM channel, and warn if its timing will jitter."""
        channels = find_channels(self._leads)
        self._channels = list(channels.values())
        for channel in self._channels:
            _export(channel)
            _set_up(channel.folder)
        self._warn_once(timing_warning(channels))

    def _pulse(self, pulses_us: tuple[int, ...]) -> None:
        """Write each changed width to its channel, in nanoseconds."""
        for place, width_us in self._changes(pulses_us):
            (self._channels[place].folder / "duty_cycle").write_text(str(width_us * 1000))

    def _pulsing(self) -> bool:
        """Return whether any channel reads back a width other than 0."""
        return any(
            operating_system.read_text(each.folder / "duty_cycle") != "0" for each in self._channels
        )


def timing_warning(channels: dict[str, PwmChannel]) -> tuple[str, ...]:
    """Return a warning that names the software-timed servos and its remedy, or () if none is."""
    if names := [name for name, channel in channels.items() if not channel.in_hardware]:
        return (
            f"The kernel times the pulses for {', '.join(names)} in software, so they may jitter.",
            "For steady pulses use --backend pca9685, or pwm-pio on a Pi 5 whose kernel allows it.",
        )
    return ()


def forbidden_file(channel: PwmChannel) -> Path | None:
    """Return a file that is needed to drive this channel and that this user may not write."""
    settings = [channel.folder / name for name in _SETTINGS]
    needed = settings if channel.folder.is_dir() else [channel.chip / "export"]
    return next((file for file in needed if not os.access(file, os.W_OK)), None)


def _export(channel: PwmChannel) -> None:
    """Have the kernel create a PWM channel's files, or raise SetupError if they cannot be used."""
    if not channel.folder.is_dir() and not forbidden_file(channel):
        try:
            (channel.chip / "export").write_text(str(channel.number))
        except OSError as error:
            if error.errno != errno.EBUSY:
                raise
            raise SetupError(
                "pin_taken",
                f"A kernel driver holds channel {channel.number} of {channel.chip}.",
                "Remove its overlay from config.txt, or choose another pin in the rig file.",
            ) from error
        for _ in range(round(_UDEV_WAIT_S / FRAME_S)):  # The new files are root's until udev runs.
            if forbidden_file(channel):
                time.sleep(FRAME_S)
    if file := forbidden_file(channel):
        raise operating_system.no_permission(file)


def _set_up(folder: Path) -> None:
    """Set a PWM channel to 50 Hz and enable it. One that is already so keeps its pulses."""

    def differs(name: str, value: object) -> bool:
        """Return whether the channel's setting is not yet this value."""
        return operating_system.read_text(folder / name) != str(value)

    # The kernel refuses a width beyond the period, and a new polarity while the channel runs.
    if differs("period", PERIOD_NS) or differs("polarity", "normal") or differs("enable", 1):
        for name, value in (
            ("duty_cycle", 0),
            ("period", PERIOD_NS),
            ("enable", 0),
            ("polarity", "normal"),
            ("enable", 1),
        ):
            if differs(name, value):
                (folder / name).write_text(str(value))
