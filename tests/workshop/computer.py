"""A computer with whatever ports, processes and USB devices a test gives it."""

import json
from types import SimpleNamespace

from hanoi_robot.backends.choice import real_arm_folder
from hanoi_robot.control.belief import Belief
from hanoi_robot.control.journal import Journal
from hanoi_robot.rig import load_rig
from testbed.dry_run import tower

UNO, CH340, UNO_R4 = (0x2341, 0x0043), (0x1A86, 0x7523), (0x2341, 0x0069)
PICO = (0x2E8A, 0x000A)
PICO_2 = (0x2E8A, 0x000F)


def plug_in(monkeypatch, ports):
    """`ports` gives each device's USB ids."""
    listed = [
        SimpleNamespace(
            device=str(device), vid=vid, pid=pid, description="USB serial", serial_number=None
        )
        for device, (vid, pid) in ports.items()
    ]
    monkeypatch.setattr("serial.tools.list_ports.comports", lambda: listed)


def leave_unparked(name):
    rig = load_rig(name)
    journal = Journal(real_arm_folder(rig), rig, durable=False)
    journal.write(Belief(tower(rig), parked=False, powered=True), "energised")
    journal.close()


def troubles(cli, *arguments):
    """Return what `doctor` finds wrong, by code, having checked its verdict and exit status."""
    result = cli("doctor", "--json", *arguments)
    report = json.loads(result.out)
    findings = [SimpleNamespace(**finding) for finding in report["findings"]]
    failed = any(finding.level == "problem" for finding in findings)
    assert (report["ok"], result.status) == (not failed, int(failed))
    wrong = {each.code: each for each in findings if each.level in ("warning", "problem")}
    assert all(finding.remedy for finding in wrong.values())
    return wrong
