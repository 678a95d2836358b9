"""Which arm a command is about: a rig, a backend, and for a simulator how the arm differs."""

import hashlib
import json
import math
from dataclasses import dataclass
from os import PathLike
from pathlib import Path

from hanoi_robot.backends import BACKENDS, FEETECH, SERIAL, Backend, RealBackend, backend_named
from hanoi_robot.errors import InputError
from hanoi_robot.files import real_arm_dir
from hanoi_robot.rig import Rig, load_rig
from hanoi_robot.rig.kinematics import rest_pose
from hanoi_robot.rig.loading import read_rig

RigSource = Rig | str | PathLike[str]
"""A rig, a shipped rig's name or a rig file."""


@dataclass(frozen=True)
class ArmChoice:
    """The options that choose an arm. `choose_arm` reads and checks them."""

    rig: Rig
    """As its file has it, with no calibration applied. It is all that the controller is told."""
    backend: Backend
    port: str | None = None
    seed: int | None = None
    true_rig: Rig | None = None
    """What the simulator is built from instead, before the seed's errors are added."""

    @property
    def has_hidden_errors(self) -> bool:
        """Whether it is a simulated arm in its own right. Any other mirrors the real one."""
        return self.seed is not None or self.true_rig is not None

    @property
    def folder(self) -> Path:
        """Where this arm's state is kept. No two arms share a folder."""
        real = real_arm_folder(self.rig)
        if self.backend.real:
            return real
        parts = [f"true-{_digest(self.true_rig)}"] if self.true_rig else []
        parts += [] if self.seed is None else [f"seed-{self.seed}"]
        return real.with_name("-".join(parts) or "simulated")


def choose_arm(
    rig: RigSource,
    backend: str | None = None,
    port: str | None = None,
    arm_seed: int | None = None,
    true_rig: RigSource | None = None,
) -> ArmChoice:
    """Read the options, or raise InputError if they do not fit. `backend` overrides the rig's."""
    rig = rig if isinstance(rig, Rig) else load_rig(rig)
    chosen = backend_named(backend or rig.backend)
    if port is not None and not chosen.takes_port:
        device = "a servo bus" if rig.reports else "an Arduino"
        raise InputError(
            f"--port names {device}, but the backend is {chosen.name}. "
            f"Add --backend {port_backend(rig).name}."
        )
    if isinstance(chosen, RealBackend):
        for flag, given in (("--arm-seed", arm_seed), ("--true-rig", true_rig)):
            if given is not None:
                raise InputError(f"{flag} makes a simulated arm. Leave it out for {chosen.name}.")
        _require_servos_fit(rig, chosen)
        if chosen.wiring(rig) is None:
            raise InputError(f"The rig {rig.name} has no [wiring.{chosen.name}] table. Add one.")
    if arm_seed is not None and not 0 <= arm_seed < 2**64:
        raise InputError(f"The arm seed {arm_seed} will not do. Give 0 to 2**64 - 1.")
    truth = None if true_rig is None else _read_true_rig(true_rig, rig)
    return ArmChoice(rig, chosen, port, arm_seed, truth)


def port_backend(rig: Rig) -> Backend:
    """Return the backend that drives this rig's servos through a serial port."""
    return FEETECH if rig.reports else SERIAL


def _require_servos_fit(rig: Rig, backend: RealBackend) -> None:
    for name, servo in rig.servos.items():
        if servo.command_kind != backend.servo_kind:
            real = [each for each in BACKENDS.values() if isinstance(each, RealBackend)]
            fit = " or ".join(each.name for each in real if each.servo_kind == servo.command_kind)
            raise InputError(
                f"The backend {backend.name} drives {backend.servo_kind} servos, but the {name} "
                f"servo of the rig {rig.name} is a {servo.kind} servo. Use --backend {fit}, or "
                "another --rig."
            )


def real_arm_folder(rig: Rig) -> Path:
    """Return where the real arm's state is kept, whichever backend drives it."""
    return real_arm_dir(rig.name)


def _read_true_rig(source: RigSource, rig: Rig) -> Rig:
    """Return the true rig with its servos and pegs in `rig`'s order, as the pulses are."""
    true, called = (source, source.name) if isinstance(source, Rig) else (read_rig(source), source)
    for what, its, ours in (
        ("an arm of kind {}", [true.arm.kind], [rig.arm.kind]),
        ("a tool of kind {}", [true.gripper.kind], [rig.gripper.kind]),
        ("the servos {}", list(true.servos), list(rig.servos)),
        ("the pegs {}", true.pegs.names, rig.pegs.names),
        ("a disk count of {}", [str(true.disks.count)], [str(rig.disks.count)]),
    ):
        if set(its) != set(ours):
            raise InputError(
                f"--true-rig {called} has {what.format(', '.join(its))}, but the rig {rig.name} "
                f"has {what.format(', '.join(ours))}. Make the true rig a copy of the rig file, "
                "and change only its figures."
            )
    if not all(map(math.isfinite, rest_pose(true))):
        raise InputError(
            f"--true-rig {called}: its links cannot span the way to its resting place, at "
            f"rest.radius_mm = {true.rest.radius_mm:g}, so the simulated arm has no pose to start "
            "in. Change that radius in the true rig, or its links' lengths."
        )
    pegs = true.pegs.but(at={name: true.pegs.at[name] for name in rig.pegs.names})
    return true.but(servos={name: true.servos[name] for name in rig.servos}, pegs=pegs)


def _digest(rig: Rig) -> str:
    """Digest a rig's values. Defaults are left out, so a new optional key changes nothing."""
    values = json.dumps(rig.model_dump(mode="json", exclude_defaults=True), sort_keys=True)
    return hashlib.sha256(values.encode()).hexdigest()[:12]
