"""What each extra installs on each computer, and what a user is told where it installs nothing."""

import tomllib
from types import SimpleNamespace

import pytest
from packaging.requirements import Requirement

from benchmarks import wheels
from hanoi_robot import extras

GROUPS = tomllib.loads(wheels.PYPROJECT.read_text("utf-8"))["project"]["optional-dependencies"]
LINUX, _, APPLE_SILICON, INTEL_MAC, WINDOWS = wheels.COMPUTERS
on_every_computer = pytest.mark.parametrize("computer", wheels.COMPUTERS, ids=lambda c: c.name)


def requirements(group, computer, python="3.13"):
    environment = {
        "sys_platform": computer.sys_platform,
        "platform_machine": computer.machine,
        "python_version": python,
    }
    listed = map(Requirement, GROUPS[group])
    return [each for each in listed if not each.marker or each.marker.evaluate(environment)]


@pytest.fixture
def pretend(mocker):
    """Make `extras` see a computer and a Python, with no optional library installed."""

    def be(computer, python):
        version = tuple(map(int, python.split(".")))
        system = SimpleNamespace(platform=computer.sys_platform, version_info=version)
        mocker.patch.object(extras, "sys", system)
        mocker.patch.object(extras, "platform", SimpleNamespace(machine=lambda: computer.machine))
        mocker.patch.object(extras, "find_spec", return_value=None)

    return be


@on_every_computer
@pytest.mark.parametrize("python", wheels.PYTHONS)
def test_the_remedies_know_where_pyproject_leaves_a_library_out(pretend, computer, python):
    pretend(computer, python)
    for extra in (extras.ALERTS, extras.CAMERA, extras.FEETECH, extras.PARTS, extras.PHYSICS):
        installed = {each.name for each in requirements(extra.name, computer, python)}
        assert extra.is_left_out == (len(installed) < len(extra.libraries))
        assert extra.remedy.startswith("In the folder") != extra.is_left_out


@pytest.mark.parametrize(
    ("computer", "newest"),
    [(INTEL_MAC, "4.10.0.84"), (APPLE_SILICON, "5.0.0.93"), (WINDOWS, "5.1.0.95")],
)
def test_opencv_stops_at_the_last_wheel_for_the_oldest_macos(computer, newest):
    versions = ["4.10.0.84", "4.11.0.86", "5.0.0.93", "5.1.0.95"]
    for each in requirements("camera", computer):
        if each.name == "opencv-python-headless":
            versions = list(each.specifier.filter(versions))
    assert versions[-1] == newest


@on_every_computer
def test_toppra_is_asked_for_only_where_it_has_a_wheel(computer):
    names = {each.name for each in requirements("dev", computer)}
    assert ("toppra" in names) == (computer == LINUX)


def test_doctor_on_an_intel_mac_offers_the_twin(pretend, cli):
    pretend(INTEL_MAC, "3.13")
    result = cli("doctor", "--backend", "physics")
    said = " ".join(result.out.split())
    assert result.status == 1
    assert "not built for an Intel Mac" in said
    assert "`--backend sim`" in said
    assert "pip install" not in said


@pytest.mark.parametrize("command", [("doctor",), ("run", "--uncalibrated", "--yes")])
def test_bus_servos_on_linux_ask_for_an_earlier_python(pretend, cli, mocker, tmp_path, command):
    pretend(LINUX, "3.14")
    mocker.patch.dict("sys.modules", rustypot=None)
    result = cli(*command, "--rig", "so101", "--backend", "feetech", "--port", tmp_path / "port")
    assert result.status == 1
    assert "only for Python 3.11 to 3.13" in " ".join((result.out + result.err).split())


def test_the_matrix_names_what_would_be_compiled(mocker):
    packages = [
        {"name": "numpy", "version": "2.6.0", "wheels": [{}]},
        {"name": "font-roboto", "version": "0.0.1"},
        {"name": "rustypot", "version": "1.16.0"},
    ]
    mocker.patch.object(wheels, "resolve", return_value=packages)
    assert wheels.failure(LINUX, "3.14", "dev") == "compiles rustypot 1.16.0"
