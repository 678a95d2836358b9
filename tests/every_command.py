"""Runs every command once, as installed beside this Python. `make lowest` calls it."""

import json
import os
import subprocess
import sys
import time
from http.client import HTTPConnection
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.request import urlopen

from hanoi_robot import extras
from hanoi_robot.cli.app import COMMANDS
from hanoi_robot.exhibit.alert_senders import check_addresses

PROGRAM = Path(sys.executable).with_name("hanoi-robot")
IN_PHYSICS = (2, "--backend sim") if extras.PHYSICS.is_left_out else (0, "Solved")
# The arguments, the exit status, and words of the answer. No board is ever opened.
STEPS = [
    ("--help", 0, "calibrate"),
    ("run --help", 0, "--trace"),
    ("init", 2, "Missing argument"),
    ("init Środek.toml --rig mearm", 0, "Wrote"),
    ("plan --disks 2 --format csv", 0, "2,A,C"),
    ("verify moves.txt", 0, "Solved in 1 move"),
    ("run --disks 1 --fast --trace trace.csv --replay replay.html", 0, "Solved"),
    ("status --set A:1", 0, "A:1"),
    ("resume --fast", 0, "Solved"),
    ("run --disks 1 --fast --backend physics", *IN_PHYSICS),
    ("check --rig mearm --arms 2", 0, "can solve"),
    ("design designed.toml --rig crane --disks 1", 0, "passes"),
    ("parts parts --rig Środek.toml", 0, "template.pdf"),
    ("doctor --backend serial --port no-board", 1, "no-board"),
    ("flash --board uno --port no-board", 1, ""),
    ("camera read --camera sim --disks 1 --save seen.png", 0, "C:1"),
    ("camera teach --from nowhere", 2, "teach.json"),
    ("drift --rig mearm --record --fast", 0, "Recorded"),
    ("drift --rig mearm --fast --true-drift base=2", 0, "corrected"),
    ("drift --rig mearm --forget", 0, "dropped"),
    ("calibrate --rig mearm --auto", 0, "Saved in"),
    ("backup backup.zip --rig mearm", 0, "calibration.json"),
    ("restore backup.zip", 0, "Restored mearm"),
    ("exhibit --rig Środek.toml --write-unit hanoi-robot.service", 0, "systemctl"),
]


def run(arguments, status, words):
    print(f"hanoi-robot {arguments}", flush=True)
    done = subprocess.run([PROGRAM, *arguments.split()], capture_output=True, encoding="utf-8")
    said = done.stdout + done.stderr
    if done.returncode != status or words not in said or "Traceback" in said:
        sys.exit(f"{said}\nWanted {words!r} and exit status {status}; got {done.returncode}.")


def exhibit():
    print("hanoi-robot exhibit", flush=True)
    command = [PROGRAM, "exhibit", "--rig", "mearm", "--listen", "127.0.0.1:0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as show:
        try:
            port = int(show.stdout.readline().rpartition(":")[2].strip("/\n"))
            connection = HTTPConnection("127.0.0.1", port, timeout=30)
            connection.request("GET", "/api/v1/state")
            answer = connection.getresponse()
            assert answer.status == 200, answer.read()
            assert json.load(answer)
            check_addresses(["json://127.0.0.1:9"])
        finally:
            show.terminate()
    assert show.returncode == 0


def setup():
    """Serve the set-up page with its code for a phone, and fetch its first screen."""
    command = [sys.executable, "-m", "hanoi_robot.cli.app", "setup", "--listen", "127.0.0.1"]
    with subprocess.Popen([*command, "new-arm.toml"], stdout=subprocess.PIPE, text=True) as served:
        try:
            address = served.stdout.readline().split()[-1]
            deadline_s = time.monotonic() + 30
            while not json.load(urlopen(f"{address}news?tab=1"))["is_asking"]:
                assert time.monotonic() < deadline_s
                time.sleep(0.1)
        finally:
            served.terminate()


if __name__ == "__main__":
    assert {step[0].split()[0] for step in STEPS} | {"exhibit", "setup"} >= set(COMMANDS)
    with TemporaryDirectory() as folder:
        os.chdir(folder)
        os.environ["HANOI_ROBOT_STATE_DIR"] = str(Path(folder, "state"))
        Path("moves.txt").write_text("Move disk 1 from A to C\n")
        for step in STEPS:
            run(*step)
        exhibit()
        setup()
