"""The running MuJoCo world. This is the only module that imports MuJoCo."""

import math
from xml.etree.ElementTree import tostring

import mujoco
import numpy as np
from numpy.typing import NDArray

from hanoi_robot.drivers.driver import FRAME_S
from hanoi_robot.drivers.pulses import OFF
from hanoi_robot.errors import MachineError
from hanoi_robot.planner import Arrangement
from hanoi_robot.rig.kinematics import driven_deg, forward
from hanoi_robot.rig.model import Rig
from hanoi_robot.rig.pose import Floats, Pose
from hanoi_robot.simulator.physics.arm_model import add_arm
from hanoi_robot.simulator.physics.drives import GEAR_FRICTION, joint_drives
from hanoi_robot.simulator.physics.engine_state import FACING, EngineState, Touch
from hanoi_robot.simulator.physics.guides import puzzle_model
from hanoi_robot.simulator.physics.mjcf import ARM, DISK, STEP_S, empty_model
from hanoi_robot.simulator.world import DiskPlace

STEPS = round(FRAME_S / STEP_S)
STEADIED_FRICTION = 10.0
"""Of a limp joint that a person holds, in stall torques: so much that no other servo shakes it."""
SUPPORTED_FLAGS = (
    mujoco.mjtDisableBit.mjDSBL_GRAVITY.value | mujoco.mjtDisableBit.mjDSBL_CONTACT.value
)
"""What is switched off while a person holds the arm."""


class Engine:
    """A MuJoCo world whose arm starts still in a pose, and whose disks start neatly stacked."""

    def __init__(self, rig: Rig, arrangement: Arrangement, pose: Pose) -> None:
        xml = empty_model()
        self._linkage, self._tool = add_arm(xml, rig)
        puzzle_model(rig).add_to(xml, arrangement)
        model = mujoco.MjModel.from_xml_string(tostring(xml, encoding="unicode"))
        self._model = model
        self._data = mujoco.MjData(model)
        self._rig = rig
        self._drives = [*joint_drives(rig), *self._tool.drives]
        self._rotors = [model.joint(f"{drive.name} rotor").dofadr[0] for drive in self._drives]
        self._hinges = [model.joint(name).qposadr[0] for name in rig.arm.pose_joints]
        self._disk_geoms = [model.geom(f"disk {n + 1}").id for n in range(arrangement.disks)]
        self._geom_names = [
            model.geom(geom).name or model.body(model.geom_bodyid[geom]).name
            for geom in range(model.ngeom)
        ]
        arm_parts = (*(link.name for link in rig.arm.links), *self._tool.inward)
        self._is_arm = np.isin(self._geom_names, arm_parts)
        self._held: int | None = None
        self.lay(pose)
        # A person stacks disks round a hand that is in the way. They meet once it has come clear.
        model.geom_conaffinity[self._disk_geoms] = DISK
        self._make_clear_disks_solid()

    def lift(self) -> None:
        """Have a person take the arm's weight, steady its limp joints and keep it clear."""
        self._model.opt.disableflags |= SUPPORTED_FLAGS
        self._data.qvel[:] = 0

    def lay(self, pose: Pose) -> None:
        """Put the arm in a pose, standing still, with gravity and contacts acting on it."""
        self._model.opt.disableflags &= ~SUPPORTED_FLAGS
        self._data.qvel[:] = 0
        joint_rotors = self._rotors[: len(self._rig.arm.drives)]
        self._data.qpos[joint_rotors] = np.radians(driven_deg(self._rig, pose))
        positions = self._linkage.positions(pose) | self._tool.positions(pose.grip_mm)
        for joint, position in positions.items():
            self._data.joint(joint).qpos = position
        mujoco.mj_kinematics(self._model, self._data)

    def let_through(self, disk: int) -> None:
        """Make the tool lose a disk: the arm passes through it, until the two have come apart."""
        self._tool.fumble()
        self._model.geom_conaffinity[self._disk_geoms[disk - 1]] = DISK

    def advance(self, commands: tuple[float, ...]) -> EngineState:
        """Simulate one frame under these commands. Raise MachineError if the solver fails."""
        self._drive_servos(dict(zip(self._rig.servos, commands, strict=True)))
        self._tool.act(self._data, commands, len(self._disk_geoms))
        contacts = []
        for _ in range(STEPS):
            mujoco.mj_step(self._model, self._data)
            contact = self._data.contact
            rows = contact.efc_address  # It is -1 for a contact that the solver left out.
            if len(rows):
                normals = contact.frame[:, :3].copy()
                forces_n = np.where(rows >= 0, self._data.efc_force[rows], 0.0)
                contacts.append((contact.geom.copy(), normals, forces_n, contact.dist.copy()))
        if self._data.warning.number.any():
            raise MachineError(
                "MuJoCo's solver broke down on this rig. Check the masses and the servos' figures "
                "in the rig file, or use `--backend sim`."
            )
        self._make_clear_disks_solid()
        if not contacts:
            return self.look()
        pairs, normals, forces_n, gaps_m = map(np.concatenate, zip(*contacts, strict=True))
        touches = self._touches(pairs, normals, forces_n / STEPS)
        return self.look(touches, penetration_mm=float(-gaps_m.min() * 1000))

    def look(self, touches: tuple[Touch, ...] = (), penetration_mm: float = 0.0) -> EngineState:
        """Return where the arm and the disks are now, along with the last frame's contacts."""
        data = self._data
        tool = self._tool.report(data, touches)
        self._held = tool.held
        pose = Pose(*map(math.degrees, data.qpos[self._hinges].tolist()), tool.grip_mm)
        neutral = pose.with_grip(self._rig.gripper.neutral_mm)
        # The disks' free joints come last. Each has three numbers of position, and a quaternion.
        places_mm = data.qpos[-7 * len(self._disk_geoms) :].reshape(-1, 7)[:, :3] * 1000
        return EngineState(
            pose,
            tuple(forward(self._rig, neutral)[-1].tolist()),
            tool,
            tuple(DiskPlace(*place) for place in places_mm.tolist()),
            tuple(tuple(data.geom_xmat[disk, 2::3].tolist()) for disk in self._disk_geoms),
            penetration_mm,
        )

    def _drive_servos(self, commands: dict[str, float]) -> None:
        """Aim each servo at its command, or leave it limp, and set the friction in its gears."""
        model = self._model
        supported = model.opt.disableflags & SUPPORTED_FLAGS
        loads_nm = {} if supported else self._gravity_nm()
        limp_friction = STEADIED_FRICTION if supported else GEAR_FRICTION
        for index, (drive, rotor) in enumerate(zip(self._drives, self._rotors, strict=True)):
            if commands[drive.name] == OFF:
                self._data.ctrl[index] = self._data.qpos[rotor]
                model.actuator_forcerange[index] = 0.0
                model.actuator_biasprm[index, 2] = 0.0
                model.dof_frictionloss[rotor] = drive.stall * limp_friction
            else:
                self._data.ctrl[index] = drive.position(drive.aim_deg(commands[drive.name]))
                model.actuator_forcerange[index] = -drive.stall, drive.stall
                model.actuator_biasprm[index, 2] = -drive.loop_damping
                model.dof_frictionloss[rotor] = drive.friction(loads_nm.get(drive.name, 0.0))

    def _gravity_nm(self) -> dict[str, float]:
        """Return the torque of the arm's and the held disk's weight on each joint that bears it."""
        angles_deg = np.degrees(self._data.qpos[self._hinges]).tolist()
        load_g = self._rig.disks.mass_g(self._held) if self._held else 0.0
        loads_nm = self._rig.arm.gravity_nm(angles_deg, load_g)
        return dict(zip(self._rig.arm.loaded_joints, loads_nm, strict=True))

    def _make_clear_disks_solid(self) -> None:
        """Let the arm collide again with each disk that it passed through and is now clear of."""
        for disk in self._disk_geoms:
            if self._model.geom_conaffinity[disk] == DISK and all(
                mujoco.mj_geomDistance(self._model, self._data, disk, part, 0.01, None) > 0
                for part in np.flatnonzero(self._is_arm)
            ):
                self._model.geom_conaffinity[disk] = ARM | DISK

    def _touches(
        self, pairs: NDArray[np.int32], normals: Floats, forces_n: Floats
    ) -> tuple[Touch, ...]:
        """Return those of MuJoCo's contacts that involve the arm, or a disk that the arm touched.

        Each row of `pairs` holds the two shapes of a contact, and its normal points to the second.
        """
        bodies = self._model.geom_bodyid[pairs]
        is_handled = np.zeros(self._model.nbody, dtype=bool)
        is_handled[bodies[self._is_arm[pairs].any(axis=1)]] = True
        is_handled[0] = False  # Body 0 is the fixed scenery.
        # In each pair, the arm is put before a disk that it handles, and that before all else.
        rank = np.where(self._is_arm[pairs], 2, is_handled[bodies])
        swapped = rank[:, [1]] > rank[:, [0]]
        wanted = rank.any(axis=1) & (forces_n > 0)
        pairs = np.where(swapped, pairs[:, ::-1], pairs)[wanted]
        normals = np.where(swapped, -normals, normals)[wanted]
        base_rad = self._data.qpos[self._hinges[0]]
        leftward = normals @ (-math.sin(base_rad), math.cos(base_rad), 0)
        columns = pairs, forces_n[wanted], -normals[:, 2], leftward, self._is_arm[pairs[:, 0]]
        names = self._geom_names
        touches = []
        for (one, other), force_n, down, left, by_arm in zip(
            *(column.tolist() for column in columns), strict=True
        ):
            inward = self._tool.inward.get(names[one], 0)
            pinch = inward if inward * left > FACING else 0
            touches.append(Touch(names[one], names[other], force_n, down, pinch, by_arm))
        return tuple(touches)
