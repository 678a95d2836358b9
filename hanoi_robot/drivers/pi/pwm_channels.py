"""Which of the kernel's PWM channels drives which pin, and the overlays that make them.

The numbers in /sys/class/pwm change from boot to boot, and one of the chips drives a Pi 5's fan.
So a channel is known only by the pin that the device tree gives it.
"""

import platform
import re
import struct
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from pathlib import Path

from hanoi_robot.drivers import operating_system
from hanoi_robot.drivers.operating_system import SetupError
from hanoi_robot.drivers.pi import board

# The PWM block's channel for each pin that it can reach.
_BLOCKS = {
    b"brcm,bcm2835-pwm": {12: 0, 13: 1, 18: 0, 19: 1},
    b"raspberrypi,rp1-pwm": {12: 0, 13: 1, 14: 2, 15: 3, 18: 2, 19: 3},
}
_PIO = b"raspberrypi,pwm-pio-rp1"
_TIMER = b"pwm-gpio"
_PIO_MACHINES = 4
# From the first kernel of a series to the last that is known to crash when pwm-pio is used:
# 6.12.34 oopses and 6.18.34 hangs (raspberrypi/linux, mended by pull requests 6972 and 7439).
_PIO_CRASHES = (((6, 12, 0), (6, 12, 34)), ((6, 13, 0), (6, 18, 34)))
_BLOCK_FUNCTIONS = {12: 4, 13: 4, 18: 2, 19: 2}  # The overlays' numbers for Alt0 and Alt5.


@dataclass(frozen=True)
class PwmChannel:
    """One channel of a PWM chip in /sys/class/pwm, and the kernel driver behind it."""

    chip: Path
    number: int
    driver: bytes

    @property
    def in_hardware(self) -> bool:
        """Whether hardware times its pulses. If a kernel timer does, they jitter."""
        return self.driver != _TIMER

    @property
    def folder(self) -> Path:
        """The sysfs folder with its settings, which exists once it is exported."""
        return self.chip / f"pwm{self.number}"


def find_channels(pins: dict[str, int]) -> dict[str, PwmChannel]:
    """Return a PWM channel of its own for each servo's pin. Nothing is written.

    Raise SetupError, with the overlays to add, if one is missing or would crash this kernel.
    """
    board.require_pi()
    chips = sorted(operating_system.path("/sys/class/pwm").glob("pwmchip*"))
    by_pin = dict(pair for chip in chips for pair in _channels_of(chip))
    found: dict[str, PwmChannel] = {}
    for name, pin in pins.items():
        if pin in by_pin and by_pin[pin] not in found.values():
            found[name] = by_pin[pin]
    if lacking := [f"GPIO {pin} ({name})" for name, pin in pins.items() if name not in found]:
        raise SetupError(
            "overlay_missing",
            f"The kernel has no PWM channel for {', '.join(lacking)}.",
            overlay_remedy(pins.values()),
        )
    on_pio = [name for name, channel in found.items() if channel.driver == _PIO]
    kernel = _kernel_that_pio_crashes()
    if on_pio and kernel:
        raise SetupError(
            "kernel_unfit",
            f"On kernel {kernel}, pwm-pio can crash the Pi. It is set up for {', '.join(on_pio)}.",
            "Use --backend pca9685, or let a kernel timer make these pulses.\n"
            f"{overlay_remedy(pins.values())}",
        )
    return found


def overlay_lines(pins: Collection[int], *, rp1: bool, pio: bool = True) -> list[str]:
    """Return lines for config.txt that time as many of these pins as possible in hardware."""
    pairs = [[pin for pin in pair if pin in pins] for pair in ((12, 18), (13, 19))]
    block = [pair[0] for pair in pairs if pair]  # The stock overlays route one pin of each pair.
    lines = []
    if block:
        settings = [
            f"pin{suffix}={pin},func{suffix}={_BLOCK_FUNCTIONS[pin]}"
            for suffix, pin in zip(("", "2"), block, strict=False)
        ]
        lines.append(f"dtoverlay={'pwm-2chan' if len(block) > 1 else 'pwm'},{','.join(settings)}")
    if block and not rp1:  # The headphone socket uses the same block.
        lines.append("dtparam=audio=off")
    for count, pin in enumerate(pin for pin in pins if pin not in block):
        kind = "pio" if rp1 and pio and count < _PIO_MACHINES else "gpio"
        lines.append(f"dtoverlay=pwm-{kind},gpio={pin}")
    # A dtparam that follows an overlay is offered to that overlay first.
    return sorted(lines, key=lambda line: line.startswith("dtoverlay"))


def overlay_remedy(pins: Collection[int]) -> str:
    """Return instructions for the config.txt lines that give these pins PWM channels."""
    boot = board.boot_folder()
    remedy = "\n    ".join(
        [
            f"Put these at the end of {boot / 'config.txt'} in place of any pwm lines, and reboot:",
            "[all]",
            *overlay_lines(pins, rp1=board.has_rp1(), pio=not _kernel_that_pio_crashes()),
        ]
    )
    needed = sorted(set(re.findall(r"dtoverlay=([\w-]+)", remedy)))
    absent = [name for name in needed if not (boot / "overlays" / f"{name}.dtbo").exists()]
    if absent and (boot / "overlays").is_dir():
        return (
            f"{remedy}\nThis kernel is too old for {' and '.join(absent)}, so first:\n"
            "    sudo apt update && sudo apt full-upgrade"
        )
    return remedy


def _kernel_that_pio_crashes() -> str | None:
    """Return the running kernel's name, if pwm-pio must not be used on it."""
    name = (
        operating_system.read_text(operating_system.path("/proc/sys/kernel/osrelease"))
        or platform.release()
    )
    version = tuple(map(int, re.findall(r"\d+", name)[:3]))
    return name if any(first <= version <= last for first, last in _PIO_CRASHES) else None


def _channels_of(chip: Path) -> Iterator[tuple[int, PwmChannel]]:
    """Yield each GPIO pin that this PWM chip drives, with its channel, from the device tree."""
    node = chip / "device" / "of_node"
    for kind in operating_system.read(node / "compatible").split(b"\0"):
        if kind in (_PIO, _TIMER):
            cells = _cells(node / "gpios")  # The controller, the pin, then flags.
            if len(cells) > 1:
                yield cells[1], PwmChannel(chip, 0, kind)
        elif numbers := _BLOCKS.get(kind):
            for pin in _routed(node) & {*numbers}:
                yield pin, PwmChannel(chip, numbers[pin], kind)


def _routed(node: Path) -> set[int]:
    """Return the pins that are switched over to a PWM block. There are two ways to list them."""
    groups = _cells(node / "pinctrl-0")
    pins = set[int]()
    for handle in operating_system.path(board.DEVICE_TREE).rglob("phandle"):
        if set(_cells(handle)).intersection(groups):
            pins.update(_cells(handle.with_name("brcm,pins")))
            pins.update(
                map(int, re.findall(rb"gpio(\d+)", operating_system.read(handle.with_name("pins"))))
            )
    return pins


def _cells(file: Path) -> tuple[int, ...]:
    """Return the big-endian 32-bit numbers in a device tree file, or () if it is missing."""
    data = operating_system.read(file)
    return struct.unpack_from(f">{len(data) // 4}I", data)
