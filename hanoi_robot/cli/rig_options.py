"""The options that choose and record an arm, defined once for every command that takes them."""

from pathlib import Path
from typing import Annotated

import typer

DEFAULT_RIG = "braccio"

RigOption = Annotated[
    str,
    typer.Option(
        "--rig", metavar="NAME|FILE", help="The name of a shipped rig, or your own rig file."
    ),
]
BackendOption = Annotated[
    str | None,
    typer.Option(
        "--backend",
        metavar="NAME",
        help="What moves: a simulator (sim or physics), or a real arm (serial, gpio, pwm, pca9685"
        " or feetech). The default is the rig file's, which is sim in every shipped rig.",
    ),
]
PortOption = Annotated[
    str | None,
    typer.Option(
        "--port",
        metavar="DEVICE",
        help="The serial port of the Arduino, the Pico or the bus adapter. Needed only if there"
        " are several.",
    ),
]
ArmSeedOption = Annotated[
    int | None,
    typer.Option(
        "--arm-seed",
        metavar="N",
        help="Simulate an uncalibrated arm, with random errors that are drawn from this seed.",
    ),
]
TrueRigOption = Annotated[
    str | None,
    typer.Option(
        "--true-rig",
        metavar="NAME|FILE",
        help="Build the simulated arm from this rig, to see what happens if --rig is mismeasured.",
    ),
]
TrueDriftOption = Annotated[
    str | None,
    typer.Option(
        "--true-drift",
        metavar="SPEC",
        help="Simulate drift since calibration, like base=1.5,shoulder=-1,sag=30: degrees on a"
        " joint's zero, and percent on every sag.",
    ),
]
YesOption = Annotated[
    bool, typer.Option("--yes", "-y", help="Energise a real arm without asking first.")
]
UncalibratedOption = Annotated[
    bool,
    typer.Option("--uncalibrated", help="Let a real arm that has no calibration move disks."),
]
SpeedOption = Annotated[
    float | None,
    typer.Option(
        "--speed",
        metavar="FRACTION",
        help="The share of full speed, from 0.05 to 1. The default is what calibration found."
        " Without that it is 1 in a simulator, and the rig's hardware_speed on a real arm.",
    ),
]
FastOption = Annotated[
    bool, typer.Option("--fast", help="Simulate as fast as the computer can, not in real time.")
]
CameraOption = Annotated[
    str | None,
    typer.Option(
        "--camera",
        metavar="SOURCE",
        help="The camera that watches the disks: its name, sim for a simulated one, or none. The"
        " default is the one from `camera teach`, if any.",
    ),
]
MishapsOption = Annotated[
    float,
    typer.Option(
        "--mishaps",
        metavar="RATE",
        help="In a simulator, the chance at each move that a disk slips, is dropped or is moved"
        " by hand.",
    ),
]
TraceOption = Annotated[
    Path | None,
    typer.Option(
        "--trace",
        metavar="FILE.csv",
        help="Write each frame's pose and servo commands to this CSV file.",
    ),
]
ReplayOption = Annotated[
    Path | None,
    typer.Option("--replay", metavar="FILE.html", help="Write a web page that replays the run."),
]
OpenOption = Annotated[
    bool, typer.Option("--open", help="Open the --replay page in a browser when the run ends.")
]
