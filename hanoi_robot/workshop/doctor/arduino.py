"""The examination for the `serial` backend: the port, who holds it, and the firmware."""

import platform
from collections.abc import Iterator
from pathlib import Path

from hanoi_robot.backends.choice import ArmChoice
from hanoi_robot.drivers import operating_system
from hanoi_robot.drivers.serial import ports, probe
from hanoi_robot.drivers.serial.driver import board_setup
from hanoi_robot.drivers.serial.messages import PROTOCOL_VERSION, SWITCHES_VERSION
from hanoi_robot.errors import MachineError
from hanoi_robot.workshop.doctor import linux
from hanoi_robot.workshop.doctor.finding import Finding, Level
from hanoi_robot.workshop.doctor.held_arm import reset_hazard
from hanoi_robot.workshop.flash import candidate_at

_MODEM_MANAGER = "ModemManager"
_KEEP_MODEM_MANAGER_OFF = (
    "Tell it to leave the board alone, then plug the board in again:\n"
    f"{operating_system.INSTALL_UDEV_RULES}"
)
_CLOSE_THE_OTHER = (
    "Close the Arduino IDE's serial monitor, any terminal program or 3D printer host."
)
_CABLE = "Plug the board in, with a cable that carries data: many only charge."
_WHERE_TO_LOOK = {
    "Windows": (
        'In Device Manager it belongs under "Ports (COM & LPT)". If it is under "Other devices", '
        "install the driver for its USB chip: for a clone's CH340, that is CH341SER from WCH."
    ),
    "Darwin": (
        "If System Information lists it under USB and it still has no port, install the driver "
        "for its USB chip: for a clone's CH340, the one from WCH. To list the ports:\n"
        "    ls /dev/cu.*"
    ),
    "Linux": "To watch it arrive:\n    sudo dmesg --follow",
}
_BRLTTY_RULES = "85-brltty.rules"


def examine(arm: ArmChoice, supported: bool) -> Iterator[Finding]:
    """Examine the port, then the firmware, unless the reset on opening would drop an arm."""
    rig, port = arm.rig, arm.port
    setup = board_setup(rig)  # It refuses a rig that the firmware cannot drive.
    found = ports.candidates()
    port = port or (rig.wiring.serial.port if rig.wiring.serial else None)
    if not port and len(found) != 1:
        yield several(found) if found else _no_port(None, found)
        return
    port = port or found[0].device
    if known := candidate_at(port):
        yield Finding(Level.OK, "port", f"The port is {known}.")
    hazard = None if supported else reset_hazard(rig, port)
    if hazard and (rivals := _rivals(port)):
        yield taken(port, rivals)
        return
    if hazard and (known or Path(port).exists() or platform.system() == "Windows"):
        remedy = "Support the arm, then add --yes, so that the firmware can be examined."
        yield Finding(Level.PROBLEM, "arm_not_parked", hazard, remedy)
        return
    yield (verdict := _firmware(port, found, bool(setup.switches)))
    if known and verdict.code != "modem_manager" and _modem_manager_meddles():
        message = "ModemManager may hold the port for some seconds after the board is plugged in."
        yield Finding(Level.WARNING, "modem_manager", message, _KEEP_MODEM_MANAGER_OFF)


def several(found: list[ports.Candidate]) -> Finding:
    return Finding(
        Level.PROBLEM,
        "several_ports",
        f"Several ports could be the arm's: {', '.join(map(str, found))}.",
        "Choose one with --port, or with `port` in the rig file. To learn which, unplug the arm.",
    )


def _no_port(wanted: str | None, found: list[ports.Candidate]) -> Finding:
    """Say why there is no port. `wanted` was named, and `found` look like boards' ports."""
    if found:
        listed = ", ".join(map(str, found))
        remedy = f"Give --port, or `port` in the rig file, one of these: {listed}."
        return Finding(Level.PROBLEM, "no_port", f"There is no serial port {wanted}.", remedy)
    if unfit := ports.unfit_board():
        return _unfit(unfit)
    if boards := linux.boards_on_usb():
        return _plugged_in_without_a_port(boards[0])
    message = f"There is no serial port {wanted}." if wanted else "No Arduino is plugged in."
    advice = [_CABLE, _WHERE_TO_LOOK.get(platform.system()), _strangers()]
    return Finding(Level.PROBLEM, "no_port", message, "\n".join(filter(None, advice)))


def _unfit(message: str) -> Finding:
    remedy = f"{ports.WHAT_WORKS}\nA Raspberry Pi needs no Arduino: try --backend pca9685 or pwm."
    return Finding(Level.PROBLEM, "board_unfit", message, remedy)


def _plugged_in_without_a_port(board: ports.Candidate) -> Finding:
    if linux.is_running("brltty") or linux.udev_rule(_BRLTTY_RULES):
        return Finding(
            Level.PROBLEM,
            "brltty",
            f"The {board.description} is on the USB bus but has no port: brltty takes it for a "
            "braille display.",
            "If nobody here uses a braille display, remove brltty and plug the board in again:\n"
            "    sudo apt remove brltty\n"
            f"If somebody does, copy {_BRLTTY_RULES} from /usr/lib/udev/rules.d to "
            "/etc/udev/rules.d, delete this chip's line in the copy, and reboot.",
        )
    return Finding(
        Level.PROBLEM,
        "no_driver",
        f"The {board.description} is on the USB bus, but the kernel has given it no port.",
        "If the kernel has just been upgraded, reboot. In a container, pass the port in. "
        "Otherwise plug the board in again and read why:\n    sudo dmesg | tail",
    )


def _strangers() -> str | None:
    from serial.tools.list_ports import comports

    ports = [f"{port.device} ({port.description})" for port in comports() if port.vid]
    return f"If it is one of these, name it with --port: {', '.join(ports)}." if ports else None


def _firmware(port: str, found: list[ports.Candidate], has_switches: bool) -> Finding:
    try:
        hello = probe.probe(port)
    except ports.NoPortError:
        return _no_port(port, found)
    except ports.PortDeniedError:
        return Finding.of(operating_system.no_permission(Path(port)))
    except ports.PortBusyError:
        return taken(port, linux.holders(port))
    except MachineError as error:
        # A program that takes no lock lets us open the port, and then reads the board's answers.
        rivals = _rivals(port)
        return taken(port, rivals) if rivals else _wrong_firmware(port, error)
    if has_switches and hello.version < SWITCHES_VERSION:
        message = f"The firmware on {port} drives servos only, and this rig's tool is switched."
        remedy = f"Flash it again:\n    hanoi-robot flash --port {port}"
        return Finding(Level.PROBLEM, "firmware_version", message, remedy)
    return Finding(Level.OK, "firmware", f"The firmware on {port} speaks protocol {hello.version}.")


def _rivals(port: str) -> list[linux.Process]:
    """Return the processes that use a port. The owner of a pseudo-terminal's far end is none."""
    return [each for each in linux.holders(port) if "/dev/ptmx" not in each.open_files()]


def _wrong_firmware(port: str, error: MachineError) -> Finding:
    if unfit := ports.unfit_board(port):
        return _unfit(unfit)
    flash = f"If this is the arm's board, upload the firmware:\n    hanoi-robot flash --port {port}"
    if isinstance(error, probe.OtherVersionError):
        age = "older" if error.version < PROTOCOL_VERSION else "newer"
        message = (
            f"The firmware on {port} is {age} than this program: it speaks protocol "
            f"{error.version}, not {PROTOCOL_VERSION}."
        )
        return Finding(Level.PROBLEM, "firmware_version", message, flash)
    if isinstance(error, probe.OtherSketchError):
        return Finding(Level.PROBLEM, "other_sketch", f"{port} runs another sketch.", flash)
    if isinstance(error, probe.NoFirmwareError):
        return Finding(Level.PROBLEM, "no_firmware", f"Nothing answers on {port}.", flash)
    remedy = "Try another USB cable, and give the servos a supply of their own."
    return Finding(Level.PROBLEM, "port_lost", f"{port} went away while it was open.", remedy)


def taken(port: str, holders: list[linux.Process]) -> Finding:
    names = {holder.name for holder in holders}
    if _MODEM_MANAGER in names or (not holders and _modem_manager_meddles()):
        sure = "holds" if holders else "probably holds"  # It runs as root, out of our sight.
        message = f"ModemManager {sure} {port}, to see whether it is a modem."
        remedy = f"{_KEEP_MODEM_MANAGER_OFF}\n{_find_the_holder(port)}"
        return Finding(Level.PROBLEM, "modem_manager", message, remedy)
    if holders:
        message = f"{port} is in use by {' and '.join(map(str, holders))}."
        remedy = "End that program. If it is driving the arm, let it park first."
        return Finding(Level.PROBLEM, "port_taken", message, remedy)
    remedy = f"{_CLOSE_THE_OTHER}\n{_find_the_holder(port)}"
    return Finding(Level.PROBLEM, "port_taken", f"Another program is using {port}.", remedy)


def _find_the_holder(port: str) -> str:
    if platform.system() == "Windows":
        return (
            "If you cannot find the program, unplug the board and plug it in again. Some CH340 "
            "clones fail in the same way under WCH's newest driver, and work with an older one."
        )
    command = "lsof" if platform.system() == "Darwin" else "fuser -v"
    return f"To see which program has the port:\n    sudo {command} {port}"


def _modem_manager_meddles() -> bool:
    return linux.is_running(_MODEM_MANAGER) and not linux.udev_rule(
        operating_system.UDEV_RULES.name
    )
