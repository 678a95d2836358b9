"""The examination for the `serial` backend: the port, who holds it, and the firmware."""

import platform
from collections.abc import Iterator
from pathlib import Path

from hanoi_robot.backends import SERIAL
from hanoi_robot.backends.choice import ArmChoice
from hanoi_robot.drivers import operating_system
from hanoi_robot.drivers.driver import require_wiring
from hanoi_robot.drivers.serial import ports, probe
from hanoi_robot.drivers.serial.driver import board_setup
from hanoi_robot.drivers.serial.identity import WrongBoardError
from hanoi_robot.drivers.serial.messages import PROTOCOL_VERSION
from hanoi_robot.errors import MachineError
from hanoi_robot.rig import Rig
from hanoi_robot.workshop import boot_drive
from hanoi_robot.workshop.doctor import linux
from hanoi_robot.workshop.doctor.finding import Finding, Level, problem, problem_from
from hanoi_robot.workshop.doctor.held_arm import reset_hazard

_MODEM_MANAGER = "ModemManager"
_KEEP_MODEM_MANAGER_OFF = (
    "Tell ModemManager to leave the board alone, then plug the board in again:\n"
    f"{operating_system.INSTALL_UDEV_RULES}"
)
_CABLE = "Plug the board in, with a cable that carries data: many only charge."
_WHERE_TO_LOOK = {
    "Windows": (
        'In Device Manager the board belongs under "Ports (COM & LPT)". If it is under "Other '
        "devices\", install the driver for its USB chip: for a clone's CH340, that is CH341SER "
        "from WCH."
    ),
    "Darwin": (
        "If System Information lists the board under USB and it still has no port, install the "
        "driver for its USB chip: for a clone's CH340, the one from WCH. To list the ports:\n"
        "    ls /dev/cu.*"
    ),
    "Linux": "To watch the kernel detect the board as you plug it in:\n    sudo dmesg --follow",
}
_BRLTTY_RULES = "85-brltty.rules"


def examine(arm: ArmChoice, supported: bool) -> Iterator[Finding]:
    """Yield the findings on a board's port, firmware and pins.

    Opening the port resets an Arduino, so it stays shut if that could drop an arm that is not
    `supported` by a person.
    """
    board_setup(arm.rig)  # It refuses a rig that the firmware cannot drive.
    try:
        port = SERIAL.find_port(arm.rig, arm.port)
    except ports.SeveralPortsError as error:
        yield several_ports(error)
    except ports.NoPortError:
        yield _no_port(None)
    else:
        hazard = None if supported else reset_hazard(arm.rig, port)
        yield from _examine_port(arm.rig, port, hazard)


def _examine_port(rig: Rig, port: str, hazard: str | None) -> Iterator[Finding]:
    """Yield the findings on one port and its firmware.

    `hazard` says why opening the port could drop an arm. If it is given, the port stays shut.
    """
    if known := ports.candidate_at(port):
        yield Finding(Level.OK, "port", f"The port is {known}.")
    if hazard and _other_users(port):
        yield port_taken(port, _other_users(port))
    elif hazard and (known or Path(port).exists() or platform.system() == "Windows"):
        yield problem(
            "arm_not_parked",
            hazard,
            "Support the arm, then add --yes, so that the firmware can be examined.",
        )
    else:
        findings = _firmware(rig, port)
        yield from findings
        if known and findings[0].code != "modem_manager" and _modem_manager_meddles():
            yield Finding(
                Level.WARNING,
                "modem_manager",
                "ModemManager may hold the port for some seconds after the board is plugged in.",
                _KEEP_MODEM_MANAGER_OFF,
            )


def several_ports(error: ports.SeveralPortsError) -> Finding:
    """Return the finding that asks the user to choose among several likely ports."""
    return problem(
        "several_ports",
        error.problem,
        "Choose one with --port, or with `port` in the rig file. To learn which, unplug the arm "
        "and see which port disappears.",
    )


def _no_port(wanted: str | None) -> Finding:
    """Return the finding that explains a missing port. `wanted` is the one named, if any."""
    message = (
        f"There is no serial port {wanted}." if wanted else "No Arduino or Pico is plugged in."
    )
    if drives := boot_drive.waiting():
        return _in_bootloader(drives[0])
    if listed := ", ".join(map(str, ports.candidates())):
        return problem(
            "no_port", message, f"Give --port, or `port` in the rig file, one of these: {listed}."
        )
    if unfit := ports.unfit_board():
        return _unfit(unfit)
    if boards := linux.boards_on_usb():
        return _plugged_in_without_a_port(boards[0])
    advice = [_CABLE, _WHERE_TO_LOOK.get(platform.system()), _other_usb_ports()]
    return problem("no_port", message, "\n".join(filter(None, advice)))


def _in_bootloader(drive: boot_drive.BootDrive) -> Finding:
    """Return the finding for a Pico that shows a drive, and so has no serial port."""
    if drive.unfit:
        return _unfit(drive.unfit)
    return problem(
        "in_bootloader",
        f"A Raspberry Pi Pico is waiting in its bootloader, as {drive}. It is new, or was plugged "
        "in with BOOTSEL held.",
        "If it has the firmware already, plug it in again. If not, upload it:\n"
        "    hanoi-robot flash --board pico",
    )


def _unfit(message: str) -> Finding:
    """Return the finding for a model of board that the firmware does not run on."""
    return problem(
        "board_unfit",
        message,
        f"{ports.WHAT_WORKS}\nA full Raspberry Pi needs none: try --backend pca9685 or pwm.",
    )


def _plugged_in_without_a_port(board: ports.Candidate) -> Finding:
    """Return the finding for a board that Linux sees on USB but has given no serial port."""
    if linux.is_running("brltty") or linux.udev_rule(_BRLTTY_RULES):
        return problem(
            "brltty",
            f"The {board.description} is on the USB bus but has no port: brltty takes it for a "
            "braille display.",
            "If nobody here uses a braille display, remove brltty and plug the board in again:\n"
            "    sudo apt remove brltty\n"
            f"If somebody does, copy {_BRLTTY_RULES} from /usr/lib/udev/rules.d to "
            "/etc/udev/rules.d, delete this chip's line in the copy, and reboot.",
        )
    return problem(
        "no_driver",
        f"The {board.description} is on the USB bus, but the kernel has given it no port.",
        "If the kernel has just been upgraded, reboot. In a container, pass the port in. "
        "Otherwise plug the board in again and read why:\n    sudo dmesg | tail",
    )


def _other_usb_ports() -> str | None:
    """Return advice that lists every USB serial port, or None if there is none."""
    names = [f"{port.device} ({port.description})" for port in ports.all_ports() if port.vid]
    return (
        f"If the board is on one of these ports, name it with --port: {', '.join(names)}."
        if names
        else None
    )


def _firmware(rig: Rig, port: str) -> list[Finding]:
    """Open the port, which resets an Arduino, and return the findings on what answers."""
    try:
        board = probe.probe(port)
    except ports.NoPortError:
        return [_no_port(port)]
    except ports.PortDeniedError:
        return [problem_from(operating_system.no_permission(Path(port)))]
    except ports.PortBusyError:
        return [port_taken(port, linux.holders(port))]
    except MachineError as error:
        return [_why_no_answer(port, error)]
    speaks = f"The firmware on {port} speaks protocol {PROTOCOL_VERSION}."
    return [Finding(Level.OK, "firmware", speaks), *_examine_board(rig, port, board)]


def _examine_board(rig: Rig, port: str, board: probe.BoardReport) -> Iterator[Finding]:
    """Yield whether the board that answered suits the rig, and whether it is holding an arm."""
    wiring = require_wiring(rig.wiring.serial, SERIAL.name)
    family = board.family
    if wiring.family and wiring.family is not family:
        yield problem_from(WrongBoardError(port, family, wiring.family))
    elif unfit := wiring.problems_on(family, rig.servos):
        yield problem(
            "pins_unfit",
            f"The rig's pins do not suit {family.with_article}: {' '.join(unfit)}",
            "Change the wiring, and [wiring.serial] in the rig file.",
        )
    else:
        yield Finding(Level.OK, "board", f"The board is {family.with_article}.")
    if board.holding:
        yield Finding(
            Level.WARNING,
            "arm_held",
            "The board is still holding the arm for a program that has ended. Opening its port has "
            "not disturbed it.",
            "Leave it plugged in, and bring the arm to rest:\n"
            f"    hanoi-robot resume --backend serial --port {port}",
        )


def _other_users(port: str) -> list[linux.Process]:
    """Return the processes that use a port, apart from the owner of a pseudo-terminal's far end."""
    return [each for each in linux.holders(port) if "/dev/ptmx" not in each.open_files()]


def _why_no_answer(port: str, error: MachineError) -> Finding:
    """Return the finding for a port that opened, but on which the right firmware did not answer."""
    # A program that takes no lock lets us open the port, and then reads the board's answers.
    if users := _other_users(port):
        return port_taken(port, users)
    if unfit := ports.unfit_board(port):
        return _unfit(unfit)
    if isinstance(error, operating_system.SetupError):
        return problem_from(error)
    return problem(
        "port_lost",
        f"{port} disappeared while it was open.",
        "Try another USB cable, and give the servos a supply of their own.",
    )


def port_taken(port: str, holders: list[linux.Process]) -> Finding:
    """Return the finding for a port that other processes have open, naming those that are known."""
    if _MODEM_MANAGER in {each.name for each in holders} or (
        not holders and _modem_manager_meddles()
    ):
        sure = "holds" if holders else "probably holds"  # It runs as root, out of our sight.
        return problem(
            "modem_manager",
            f"ModemManager {sure} {port}, to see whether it is a modem.",
            f"{_KEEP_MODEM_MANAGER_OFF}\n{_find_the_holder(port)}",
        )
    if holders:
        return problem(
            "port_taken",
            f"{port} is in use by {' and '.join(map(str, holders))}.",
            f"End the program that has {port} open. If it is driving the arm, let it park first.",
        )
    return problem(
        "port_taken",
        f"Another program is using {port}.",
        "Close the Arduino IDE's serial monitor, any terminal program or 3D printer host.\n"
        f"{_find_the_holder(port)}",
    )


def _find_the_holder(port: str) -> str:
    """Return advice, for this operating system, on finding the program that has a port open."""
    if platform.system() == "Windows":
        return (
            f"If you cannot find the program that has {port} open, unplug the board and plug it in "
            "again. Under WCH's newest driver some CH340 clones seem to be in use although they "
            "are not, and work with an older driver."
        )
    command = "lsof" if platform.system() == "Darwin" else "fuser -v"
    return f"To see which program has the port:\n    sudo {command} {port}"


def _modem_manager_meddles() -> bool:
    """Return whether ModemManager is running without our udev rules to keep it off the board."""
    return linux.is_running(_MODEM_MANAGER) and not linux.udev_rule(
        operating_system.UDEV_RULES.name
    )
