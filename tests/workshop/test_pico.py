"""The rig file, `flash` and `doctor` with a Pico, on a computer of the test's own making."""

import os
import shlex
from contextlib import closing

import pytest

from hanoi_robot.drivers.clock import ManualClock
from hanoi_robot.drivers.serial import identity, power_marker, probe
from hanoi_robot.drivers.serial.driver import SerialDriver
from hanoi_robot.drivers.serial.ports import SerialPort, no_such_port
from hanoi_robot.errors import InputError
from hanoi_robot.files import shipped
from hanoi_robot.rig import boards, load_rig
from hanoi_robot.workshop import boot_drive
from tests.workshop.computer import PICO, PICO_2, UNO, leave_unparked, plug_in, troubles

SERIAL = ("--backend", "serial")
UF2 = b"the image\n"


def rig_file(folder, *changes, board="pico", name="sixdof"):
    text = (shipped("config") / f"{name}.toml").read_text(encoding="utf-8")
    if board:
        changes = (('# board = "pico"', f'board = "{board}"'), *changes)
    for old, new in changes:
        assert old in text
        text = text.replace(old, new, 1)
    (folder / "arm.toml").write_text(text, encoding="utf-8")
    return folder / "arm.toml"


class PluggedPico:
    """Shows a port or a drive, as a Pico does. It is also the clock of whoever waits for it."""

    def __init__(self, root, monkeypatch):
        self.drive = root / "media" / "my user" / "RPI-RP2"
        self.flashed = None
        self.pulses_us = (0,) * 6
        self.obeys = True
        self.others = {}
        self._root = root
        self._monkeypatch = monkeypatch
        self._master, slave = os.openpty()
        self.port = os.ttyname(slave)
        os.close(slave)
        for folder in (self.drive, root / "proc", root / "dev/disk/by-label", root / "tmp"):
            folder.mkdir(parents=True)
        (root / "proc/mounts").touch()
        self.show_port()

    def show_port(self, ids=PICO):
        for file in (self._root / "dev/sda1", *(self._root / "dev/disk/by-label").iterdir()):
            file.unlink(missing_ok=True)
        plug_in(self._monkeypatch, {self.port: ids, **self.others})

    def show_drive(self, label="RPI-RP2", *, mounted=True):
        plug_in(self._monkeypatch, self.others)
        (self._root / "dev/sda1").touch()
        (self._root / "dev/disk/by-label" / label).touch()
        (self.drive / "INFO_UF2.TXT").write_text(f"UF2 Bootloader v3.0\nBoard-ID: {label}\n")
        if mounted:
            row = r"/dev/sda1 /media/my\040user/RPI-RP2 vfat rw 0 0"
            (self._root / "proc/mounts").write_text(f"/dev/root / ext4 rw 0 0\n{row}\n")

    def touch(self, port):
        assert port == self.port
        if self.obeys:
            self.show_drive()

    def sleep(self, _seconds):
        for image in self.drive.glob("*.uf2"):
            self.flashed = image.read_bytes()
            image.unlink()
            self.show_port()

    def probe(self, port):
        if port != self.port:
            raise no_such_port(port)
        return probe.BoardReport(boards.PICO, self.pulses_us)

    def close(self):
        os.close(self._master)


@pytest.fixture
def pico(monkeypatch, tmp_path):
    """With an arduino-cli that builds only for the Pico, and cannot upload."""
    monkeypatch.setattr("hanoi_robot.drivers.operating_system.ROOT", tmp_path)
    program = tmp_path / "arduino-cli"
    program.write_text(
        '#!/bin/sh\n[ "$1 $3" = "compile rp2040:rp2040:rpipico" ] || exit 1\n'
        'echo "the image" > "$7/hanoi_robot.ino.uf2"\n'
    )
    program.chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    with closing(PluggedPico(tmp_path, monkeypatch)) as pico:
        monkeypatch.setattr("hanoi_robot.workshop.flash.jobs.WallClock", lambda: pico)
        monkeypatch.setattr(boot_drive, "restart_into_bootloader", pico.touch)
        monkeypatch.setattr(probe, "probe", pico.probe)
        yield pico


@pytest.mark.parametrize("name", ["sixdof", "mearm", "eezybotarm", "crane"])
@pytest.mark.parametrize("board", boards.FAMILIES)
def test_the_shipped_pins_suit_either_board_with_the_optional_ones_too(tmp_path, name, board):
    optional = [("# power_pin", "power_pin"), ("# stop_pin", "stop_pin")]
    rig = load_rig(rig_file(tmp_path, *optional, board=board.upper(), name=name))
    assert rig.wiring.serial.family is boards.FAMILIES[board]


@pytest.mark.parametrize(
    ("board", "pin", "words"),
    [
        ("pico", 27, "base on GP11 and gripper on GP27 are 16 apart"),
        ("pico", 25, "gripper cannot be on pin 25. A Pico has GP0 to GP22"),
        ("arduino", 13, "gripper cannot be on pin 13"),
        ("arduino", 0, "gripper cannot be on pin 0"),
        (None, 0, 'on a Pico add board = "pico"'),
        ("pico2", 3, "'arduino' or 'pico'"),
    ],
)
def test_pins_that_do_not_suit_the_board_are_refused_as_the_file_loads(tmp_path, board, pin, words):
    with pytest.raises(InputError, match=words):
        load_rig(rig_file(tmp_path, ("gripper = 3 }", f"gripper = {pin} }}"), board=board))


def test_a_running_pico_is_restarted_as_a_drive_and_flashed(cli, pico):
    leave_unparked("braccio")  # The board itself says that it holds nothing.
    result = cli("flash")
    assert result[:2] == (0, f"The firmware is on {pico.port}, and speaks protocol 2.\n")
    assert pico.flashed == UF2


def test_it_is_asked_to_restart_by_lowering_dtr_at_1200_baud(mocker):
    opened = mocker.patch("serial.Serial")
    boot_drive.restart_into_bootloader("COM5")
    opened.assert_called_once_with("COM5", 1200)
    assert opened.return_value.__enter__.return_value.dtr is False


@pytest.mark.parametrize("port", [(), ("--port", "/dev/gone")])
def test_doctor_finds_a_new_pico_in_its_bootloader_and_its_advice_works(cli, pico, port):
    pico.show_drive()
    advice = troubles(cli, *SERIAL, *port)["in_bootloader"].remedy.splitlines()[-1]
    assert cli(*shlex.split(advice)[1:]).status == 0
    assert pico.flashed == UF2
    assert not troubles(cli, *SERIAL)


@pytest.mark.parametrize("has_udisks", [True, False])
def test_a_drive_that_no_desktop_has_mounted_is_mounted_or_explained(
    cli, pico, tmp_path, has_udisks
):
    pico.show_drive(mounted=False)
    if has_udisks:
        row = r"/dev/sda1 /media/my\040user/RPI-RP2 vfat rw 0 0"
        program = tmp_path / "udisksctl"
        program.write_text(f"#!/bin/sh\nprintf '%s\\n' '{row}' > {tmp_path}/proc/mounts\n")
        program.chmod(0o755)
    result = cli("flash")
    assert (result.status == 0, "sudo mount" not in result.err) == (has_udisks, has_udisks)
    assert pico.flashed == (UF2 if has_udisks else None)


def test_a_pico_that_holds_an_arm_is_examined_but_flashed_only_with_yes(cli, pico):
    leave_unparked("braccio")
    pico.pulses_us = (1500,) * 6
    assert list(troubles(cli, *SERIAL)) == ["arm_held"]
    said = "".join(cli("doctor", *SERIAL, "--rig", "crane")[1:])
    assert "hanoi-robot resume --rig crane --backend serial" in said
    assert "calibrate" not in said
    assert "Support the arm" in cli("flash").err
    assert pico.flashed is None
    assert cli("flash", "--yes").status == 0


def test_a_pico_that_is_driving_an_arm_is_not_flashed(cli, pico):
    with closing(SerialPort(pico.port)):
        assert "Another program is using" in cli("flash", "--yes").err
    assert pico.flashed is None


def test_a_pico_that_will_not_restart_needs_its_button(cli, pico):
    pico.obeys = False
    result = cli("flash")
    assert (result.status, "BOOTSEL" in result.err, pico.flashed) == (1, True, None)


def test_a_pico_2_is_named_and_never_written_to(cli, pico, monkeypatch):
    for show in (lambda: pico.show_port(PICO_2), lambda: pico.show_drive("RP2350")):
        show()
        assert "Pico 2" in troubles(cli, *SERIAL)["board_unfit"].message
        assert "Pico 2" in cli("flash", "--board", "pico").err
    pico.show_port((0x2E8A, 0x0005))  # MicroPython has one id for both chips.
    monkeypatch.setattr(boot_drive, "restart_into_bootloader", lambda _: pico.show_drive("RP2350"))
    assert "Pico 2" in cli("flash", "--yes").err
    assert pico.flashed is None


def test_with_two_boards_the_wrong_one_is_never_flashed(cli, pico, tmp_path, monkeypatch):
    uno = tmp_path / "uno"
    pico.others = {uno: UNO}
    pico.show_drive()
    assert "Add --board pico for the first" in cli("flash", "--yes").err
    assert "is an Arduino" in cli("flash", "--yes", "--board", "pico", "--port", uno).err
    plug_in(monkeypatch, {pico.port: PICO})
    assert "Another Pico is waiting" in cli("flash", "--yes", "--port", pico.port).err
    assert pico.flashed is None
    pico.show_drive()
    assert cli("flash", "--board", "pico").status == 0


def test_without_arduino_cli_the_core_and_the_steps_in_the_ide_are_named(cli, pico, tmp_path):
    (tmp_path / "arduino-cli").unlink()
    result = cli("flash")
    assert result.status == 1
    assert "core install rp2040:rp2040 --additional-urls https://" in result.err
    assert "choose the Raspberry Pi Pico" in result.err


def test_doctor_checks_the_pins_for_the_board_that_answers(cli, pico, tmp_path):
    file = rig_file(tmp_path, ("gripper = 3 }", "gripper = 27 }"), board=None)
    assert "16 apart" in troubles(cli, *SERIAL, "--rig", file)["pins_unfit"].message


def test_a_board_that_the_rig_file_does_not_name_is_not_touched(cli, pico, tmp_path, mocker):
    file = rig_file(tmp_path, board="arduino")
    assert 'write board = "pico"' in troubles(cli, *SERIAL, "--rig", file)["wrong_board"].remedy
    assert "is a Raspberry Pi Pico" in cli("flash", "--rig", file, "--yes").err
    opened = mocker.Mock()
    with pytest.raises(identity.WrongBoardError):
        SerialDriver(load_rig(file), ManualClock(), open_port=opened).power_off()
    assert (opened.called, pico.flashed) == (False, None)


def test_only_a_port_that_is_known_to_have_a_pico_is_taken_not_to_reset(pico, monkeypatch):
    assert not identity.opening_resets(pico.port)
    plug_in(monkeypatch, {})
    assert identity.opening_resets(pico.port)
    power_marker.note_family(pico.port, "pico")
    assert not identity.opening_resets(pico.port)
    plug_in(monkeypatch, {pico.port: UNO})
    assert identity.opening_resets(pico.port)
