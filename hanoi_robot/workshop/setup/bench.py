"""What every step of `setup` works with."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

from hanoi_robot.backends import BACKENDS, RealBackend, SimulatedBackend
from hanoi_robot.backends.choice import ArmChoice, choose_arm
from hanoi_robot.drivers.clock import Clock
from hanoi_robot.errors import InputError
from hanoi_robot.files import real_arm_dir
from hanoi_robot.rig import load_rig
from hanoi_robot.workshop.new_files import require_new, rig_name_for
from hanoi_robot.workshop.page.arm import PageArm, taking_arm
from hanoi_robot.workshop.page.page import Page
from hanoi_robot.workshop.setup.progress import ProgressStore

REHEARSAL_SEED = 1
"""A rehearsal needs an arm that differs from its rig file, or there would be nothing to teach."""


class SetupFlags(NamedTuple):
    """The command line's options. The last three are for a rehearsal."""

    port: str | None = None
    camera: str | None = None
    arm_seed: int | None = None
    true_rig: str | None = None
    fast: bool = False


@dataclass(frozen=True)
class Bench:
    """The page, the rig file that is being set up, and what is known so far."""

    page: Page
    file: Path
    """It exists once the wiring step has written it, or if the owner brought it."""
    progress: ProgressStore
    flags: SetupFlags

    @property
    def is_rehearsal(self) -> bool:
        """Whether the owner has chosen a simulator in place of an arm."""
        return isinstance(BACKENDS.get(self.progress.current.backend or ""), SimulatedBackend)

    def arm(self) -> ArmChoice:
        """Return the arm that the rig file and the chosen backend describe, or raise InputError."""
        chosen = self.progress.current
        arm = choose_arm(self.file, chosen.backend)
        if isinstance(arm.backend, RealBackend):
            return replace(arm, port=self.flags.port or chosen.port)
        seed = self.flags.arm_seed
        if seed is None and self.flags.true_rig is None:
            seed = REHEARSAL_SEED
        return choose_arm(arm.rig, chosen.backend, arm_seed=seed, true_rig=self.flags.true_rig)

    def arm_flags(self) -> dict[str, object]:
        """Return the options with which a terminal command means this same arm."""
        arm = self.arm()
        return {
            "rig": self.file,
            "backend": None if arm.backend.name == arm.rig.backend else arm.backend.name,
            "port": arm.port,
            "arm_seed": arm.seed,
            "true_rig": self.flags.true_rig if arm.true_rig else None,
        }

    @contextmanager
    def driving(
        self, arm: ArmChoice, camera: str | None, speed: float | None = None
    ) -> Iterator[PageArm]:
        """Yield the calibrated arm, limp at rest. `camera` and `speed` are as for `assemble`."""
        with taking_arm(self.page, arm, self.clock(arm), camera=camera, speed=speed) as driven:
            driven.recover()
            yield driven

    def clock(self, arm: ArmChoice) -> Clock:
        """Return a new clock for the arm. Raise InputError if a real arm is to be `--fast`."""
        return arm.backend.make_clock(fast=self.flags.fast)


def open_bench(page: Page, file: Path, flags: SetupFlags) -> Bench:
    """Return the bench for a rig file, with what is stored of its set-up.

    Raise InputError if the file exists and is no rig, or else cannot be written.
    """
    if file.exists():
        load_rig(file)
    elif file.suffix != ".toml":
        raise InputError(f"There is no file {file}. Give a new one a name such as my-arm.toml.")
    else:
        require_new(file)
    folder = real_arm_dir(rig_name_for(file)).parent
    return Bench(page, file, ProgressStore(folder), flags)
