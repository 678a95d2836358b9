"""People wire by docs/wiring.md, so it must agree with the shipped rigs."""

import re
from pathlib import Path

import pytest
from gpiozero.pins.pi import PiBoardInfo

from hanoi_robot.drivers.pi.pwm_channels import overlay_lines
from hanoi_robot.rig import load_rig
from hanoi_robot.rig.boards import PICO

DOCS = Path(__file__).parents[3] / "docs"


def labels(diagram):
    text = (DOCS / "images" / f"wiring-{diagram}.svg").read_text(encoding="utf-8")
    return re.findall(r">([^<>]+)</text>", text)


@pytest.mark.parametrize(
    ("diagram", "rig", "backend", "pattern"),
    [
        ("braccio", "braccio", "serial", r"M\d \(D(\d+)\)"),
        ("arduino", "mearm", "serial", r"D(\d+)"),
        ("arduino", "eezybotarm", "serial", r"D(\d+)"),
        ("arduino-six", "sixdof", "serial", r"D(\d+)"),
        ("pico", "sixdof", "serial", r"GP(\d+) .*"),
        ("pi", "sixdof", "gpio", r"GPIO (\d+) .*"),
        ("pi", "sixdof", "pwm", r"GPIO (\d+) .*"),
        ("pca9685", "sixdof", "pca9685", r"(\d+)"),
        ("pi", "braccio", "gpio", r"GPIO (\d+) .*"),
        ("pi", "braccio", "pwm", r"GPIO (\d+) .*"),
        ("pca9685", "braccio", "pca9685", r"(\d+)"),
    ],
)
def test_a_diagram_shows_each_servo_on_the_rigs_pin(diagram, rig, backend, pattern):
    wiring = getattr(load_rig(rig).wiring, backend)
    drawn = labels(diagram)
    for servo, number in (wiring.channels if backend == "pca9685" else wiring.pins).items():
        assert int(re.fullmatch(pattern, drawn[drawn.index(servo) + 1])[1]) == number


def test_the_crane_s_diagram_shows_each_output_on_every_route():
    wiring = load_rig("crane").wiring
    drawn = labels("crane")
    assert wiring.pwm.pins == wiring.gpio.pins
    for name, part in {"base": "base", "lift": "lift", "gripper": "magnet"}.items():
        pins = wiring.serial.pins[name], wiring.gpio.pins[name], wiring.pca9685.channels[name]
        assert drawn[drawn.index(part) + 1] == "D{}, GPIO {} or channel {}".format(*pins)


def test_header_positions_are_the_pis():
    header = PiBoardInfo.from_revision(0xD04170).headers["J8"].pins
    drawn = re.findall(r"(.+) \((\d+)\)", "\n".join(labels("pi") + labels("pca9685")))
    assert len(drawn) > 15
    for name, position in drawn:
        assert header[int(position)].name == name.replace("3.3 V", "3V3").replace(" ", "")


def test_the_picos_diagram_and_table_have_its_header_positions_and_every_rigs_pins():
    drawn = re.findall(r"GP(\d+) \((\d+)\)", "\n".join(labels("pico")))
    assert len(drawn) == 8
    assert all(PICO.header_position(int(pin)) == int(position) for pin, position in drawn)
    page = (DOCS / "wiring.md").read_text(encoding="utf-8")
    pins = list(map(int, re.findall(r"\d+", re.search(r"\| Rig \| GP.*", page)[0])))
    for name in ("sixdof", "mearm", "eezybotarm", "crane"):
        cells = re.search(rf"^\| `{name}` \|(.*)\|$", page, re.MULTILINE)[1].split("|")
        listed = {cell.strip(): pin for cell, pin in zip(cells, pins, strict=True) if cell.strip()}
        assert listed == load_rig(name).wiring.serial.pins


def test_the_overlay_lines_are_the_doctors():
    lines = overlay_lines(load_rig().wiring.pwm.pins.values(), rp1=True)
    assert "\n    ".join(lines) in (DOCS / "wiring.md").read_text(encoding="utf-8")
