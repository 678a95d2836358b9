import io
import os
import subprocess
from contextlib import closing
from types import SimpleNamespace

import pytest

from hanoi_robot.drivers.clock import ManualClock
from hanoi_robot.drivers.serial import power_marker, probe
from hanoi_robot.drivers.serial.messages import GREETING
from hanoi_robot.drivers.serial.packets import pack
from hanoi_robot.drivers.serial.ports import SerialPort
from hanoi_robot.workshop import flash
from tests.workshop.bootloader import Bootloader
from tests.workshop.computer import CH340, UNO, UNO_R4, leave_unparked, plug_in


@pytest.fixture
def board(monkeypatch):
    """An Uno's bootloader. When it is probed, it greets as our firmware does."""
    monkeypatch.setattr("hanoi_robot.drivers.serial.probe.probe", lambda port: None)
    with closing(Bootloader()) as bootloader:
        plug_in(monkeypatch, {bootloader.port: UNO})
        yield bootloader


@pytest.fixture
def arduino_cli(monkeypatch, tmp_path):
    """The only program on the path. It notes its arguments in the file that is returned."""
    calls, program = tmp_path / "calls", tmp_path / "arduino-cli"
    program.write_text(
        f'#!/bin/sh\necho "$@" >> "{calls}"\n[ "$1" != "$FAIL" ] || {{ echo "no luck"; exit 1; }}\n'
    )
    program.chmod(0o755)
    calls.touch()
    monkeypatch.setenv("PATH", str(tmp_path))
    return calls


@pytest.fixture
def debian_tools(need, monkeypatch):
    need("arduino-builder", flash.DEBIAN_PACKAGES, flash.DebianTools.installed())
    monkeypatch.setattr(flash.ArduinoCli, "installed", staticmethod(lambda: False))


def test_debians_tools_put_the_compiled_image_on_an_uno(cli, board, debian_tools, mocker, tmp_path):
    def upload(tools, image, port, upload=flash.DebianTools.upload):
        elf_file = image.file.with_suffix(".elf")
        copy = ["avr-objcopy", "-O", "binary", "-R", ".eeprom", elf_file, tmp_path / "image"]
        subprocess.run(copy, check=True)
        upload(tools, image, port)

    mocker.patch.object(flash.DebianTools, "upload", upload)
    result = cli("flash")
    assert result[:2] == (0, f"The firmware is on {board.port}, and speaks protocol 2.\n"), result
    assert result.err.endswith(f"doctor --rig braccio --backend serial --port {board.port}\n")
    image = (tmp_path / "image").read_bytes()
    assert len(image) > 4000
    assert board.flash.startswith(image)


@pytest.mark.parametrize("name", ["uno", "nano", "nano-old", "mega"])
def test_each_board_is_described_as_the_arduino_core_does(debian_tools, name):
    board = flash.BOARDS[name]
    _, _, model, *option = board.fqbn.split(":")
    text = (flash.tools.DEBIAN_HARDWARE / "arduino" / "avr" / "boards.txt").read_text()
    for choice in option:
        text = text.replace(f".menu.{choice.replace('=', '.')}.", ".")
    facts = {
        "build.mcu": board.chip,
        "upload.protocol": board.bootloader,
        "upload.speed": board.baud,
    }
    assert {f"{model}.{key}={value}" for key, value in facts.items()} <= {*text.splitlines()}


def test_arduino_cli_uploads_what_it_built(cli, board, arduino_cli):
    assert cli("flash", "--board", "Nano-Old").status == 0
    build, upload = arduino_cli.read_text().splitlines()
    fqbn, sketch = "--fqbn arduino:avr:nano:cpu=atmega328old", flash.SKETCH.parent
    folder = build.split("--build-path ")[1].removesuffix(f" {sketch}")
    assert build.startswith(f"compile {fqbn} ")
    assert upload == f"upload {fqbn} --port {board.port} --verify --input-dir {folder} {sketch}"
    assert not os.path.lexists(folder)


@pytest.mark.parametrize(("step", "remedy"), [("compile", "core install"), ("upload", "nano-old")])
def test_a_failing_tool_is_quoted_with_a_remedy(cli, board, arduino_cli, monkeypatch, step, remedy):
    monkeypatch.setenv("FAIL", step)
    result = cli("flash")
    assert (result.status, result.out) == (1, "")
    assert "no luck" in result.err
    assert remedy in result.err


def test_without_tools_the_steps_in_the_ide_are_given(cli, monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    result = cli("flash", "--board", "mega")
    assert result.status == 1
    assert f"Open {flash.SKETCH}" in result.err
    assert "Mega 2560" in result.err
    assert flash.SKETCH.is_file()


@pytest.mark.parametrize("options", [(), ("--board", "due"), ("--backend", "pwm")])
def test_a_board_is_never_guessed(cli, board, arduino_cli, monkeypatch, options):
    plug_in(monkeypatch, {board.port: CH340})
    assert cli("flash", *options).status == 2
    assert arduino_cli.read_text() == ""


def test_a_port_that_is_driving_an_arm_is_not_flashed(cli, board, arduino_cli):
    with closing(SerialPort(board.port)):
        assert "Another program is using" in cli("flash", "--yes").err
    assert arduino_cli.read_text() == ""


def test_an_arm_that_was_not_parked_must_be_supported_first(cli, board, arduino_cli):
    leave_unparked("braccio")
    assert "Support the arm" in cli("flash").err
    assert arduino_cli.read_text() == ""
    assert cli("flash", "--yes").status == 0


def test_with_yes_no_journal_can_stand_in_the_way(cli, board, arduino_cli, mocker):
    mocker.patch("hanoi_robot.workshop.flash.jobs.reset_hazard", side_effect=PermissionError)
    assert cli("flash", "--yes").status == 0


def test_a_board_that_another_user_left_on_must_be_supported_first(cli, board, arduino_cli):
    power_marker.mark(board.port)
    assert "Support the arm" in cli("flash").err
    assert arduino_cli.read_text() == ""
    power_marker.unmark(board.port)


def test_a_board_that_cannot_be_flashed_is_named(cli, board, arduino_cli, monkeypatch):
    plug_in(monkeypatch, {board.port: UNO_R4})
    monkeypatch.setenv("FAIL", "upload")
    for options in ((), ("--port", board.port), ("--port", board.port, "--board", "uno")):
        assert "Uno R4 Minima" in cli("flash", *options).err


def runs_until_flashed(monkeypatch, calls, banner):
    """Make the board send these bytes when it is probed, until something has been uploaded."""

    def answer(port):
        if "upload" in calls.read_text():
            return None
        wire = SimpleNamespace(device=port, read=lambda: banner, write=lambda _: None)
        return probe.greet(wire, ManualClock(), after_reset=True)

    monkeypatch.setattr(probe, "probe", answer)


@pytest.mark.parametrize(("banner", "said"), [(b"Grbl 1.1h\n", '"Grbl 1.1h"'), (b"", "nothing")])
def test_a_script_overwrites_a_stranger_only_with_yes(
    cli, board, arduino_cli, monkeypatch, banner, said
):
    plug_in(monkeypatch, {board.port: CH340})
    runs_until_flashed(monkeypatch, arduino_cli, banner)
    result = cli("flash", "--board", "uno")
    assert result.status == 2
    assert f"{board.port} (CH340 USB serial chip) says {said}" in result.err
    assert arduino_cli.read_text() == ""
    advised = result.err.split("`")[1].split()
    assert cli("flash", "--board", "uno", *advised).status == 0


@pytest.mark.parametrize(("typed", "status"), [("y\n", 0), ("\n", 1), ("", 1)])
def test_a_person_is_asked_before_a_stranger_is_overwritten(
    cli, board, arduino_cli, monkeypatch, typed, status
):
    runs_until_flashed(monkeypatch, arduino_cli, b"echo:Marlin 2.1\n")
    monkeypatch.setattr("hanoi_robot.cli.keyboard.person_present", lambda: True)
    monkeypatch.setattr("sys.stdin", io.StringIO(typed))
    result = cli("flash")
    assert result.status == status
    assert "Marlin" in result.err
    assert ("upload" in arduino_cli.read_text()) == (status == 0)


def test_our_firmware_of_another_protocol_is_replaced_unasked(cli, board, arduino_cli, monkeypatch):
    runs_until_flashed(monkeypatch, arduino_cli, pack(GREETING + b"\x09"))
    assert cli("flash").status == 0
