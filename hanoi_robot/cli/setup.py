"""`hanoi-robot setup`: from a box of servos to a solved tower, in a browser."""

from pathlib import Path
from typing import Annotated

import typer

from hanoi_robot.cli import rig_options as options
from hanoi_robot.cli.dialogue import say
from hanoi_robot.cli.next_step import say_next


def setup(
    file: Annotated[
        Path,
        typer.Argument(metavar="[FILE]", help="The rig file to write, or one that you have."),
    ] = Path("my-arm.toml"),
    listen: Annotated[
        str | None,
        typer.Option(
            metavar="ADDRESS",
            help="Where to serve the page: a host, a port or HOST:PORT. 0.0.0.0 lets a phone in.",
        ),
    ] = None,
    port: options.PortOption = None,
    camera: options.CameraOption = None,
    arm_seed: options.ArmSeedOption = None,
    true_rig: options.TrueRigOption = None,
    fast: options.FastOption = False,
) -> None:
    """Set up an arm on one web page, from its kit to its first solve. It goes on where it was."""
    # FastAPI is slow to import, and `--help` need not wait for it.
    from hanoi_robot.cli.page_address import announce_page, listening_address
    from hanoi_robot.workshop.page.page import Page
    from hanoi_robot.workshop.page.server import serving_page
    from hanoi_robot.workshop.setup.bench import SetupFlags, open_bench
    from hanoi_robot.workshop.setup.journey import lead

    host, web_port = listening_address(listen)
    bench = open_bench(Page(), file, SetupFlags(port, camera, arm_seed, true_rig, fast))
    with serving_page(bench.page, host, web_port) as addresses:
        announce_page(f"Set up {file} at", addresses, with_code=listen is not None)
        say("Ctrl-C ends it, and the same command goes on from there.")
        try:
            lead(bench)
        except KeyboardInterrupt as interruption:
            say(str(interruption))
            raise
    say_next("solve", "run", **bench.arm_flags())
