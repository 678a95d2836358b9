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
from hanoi_robot.rig import Pose, Rig
from hanoi_robot.rig.kinematics import driven_deg, forward
from hanoi_robot.rig.pose import Floats
from hanoi_robot.simulator.physics.arm_model import add_arm
from hanoi_robot.simulator.physics.drives import GEAR_FRICTION, joint_drives
from hanoi_robot.simulator.physics.mjcf import ARM, DISK, STEP_S, empty_model
from hanoi_robot.simulator.physics.puzzle_model import add_disks, add_scenery
from hanoi_robot.simulator.physics.state import FACING, EngineState, Touch
from hanoi_robot.simulator.world import DiskPlace

STEPS = round(FRAME_S / STEP_S)
_STEADIED = 10.0  # Times its stall torque: no other servo can shake a joint that a person holds.
_SUPPORTED = int(mujoco.mjtDisableBit.mjDSBL_GRAVITY) | int(mujoco.mjtDisableBit.mjDSBL_CONTACT)


class Engine:
    """An arm that starts still in some pose, and disks that start neatly stacked."""

    def __init__(self, rig: Rig, arrangement: Arrangement, pose: Pose) -> None:
        xml = empty_model()
        self._linkage, tool = add_arm(xml, rig)
        self._tool = tool
        add_scenery(xml, rig)
        add_disks(xml, rig, arrangement)
        self._model = model = mujoco.MjModel.from_xml_string(tostring(xml, encoding="unicode"))
        self._data = mujoco.MjData(model)
        self._rig, self._drives = rig, [*joint_drives(rig), *tool.drives]
        self._rotors = [model.joint(f"{drive.name} rotor").dofadr[0] for drive in self._drives]
        self._hinges = [model.joint(name).qposadr[0] for name in rig.arm.pose_joints]
        self._disks = [model.geom(f"disk {n + 1}").id for n in range(arrangement.disks)]
        self._names = [
            model.geom(geom).name or model.body(model.geom_bodyid[geom]).name
            for geom in range(model.ngeom)
        ]
        parts = (*(link.name for link in rig.arm.links), *tool.inward)
        self._arm = [model.geom(name).id for name in parts]
        self._of_arm = np.isin(np.arange(model.ngeom), self._arm)
        self._limp_friction = GEAR_FRICTION
        self._held: int | None = None
        self._place(pose)
        # A person stacks disks round a hand that is in the way. They meet once it has come clear.
        self._in_the_way = set(self._disks)
        model.geom_conaffinity[self._disks] = DISK
        self._make_solid()

    def lift(self) -> None:
        """Have a person take the arm's weight, steady its limp joints and keep it clear."""
        self._model.opt.disableflags |= _SUPPORTED
        self._data.qvel[:] = 0
        self._limp_friction = _STEADIED

    def lay(self, pose: Pose) -> None:
        """Have that person put the arm down."""
        self._model.opt.disableflags &= ~_SUPPORTED
        self._data.qvel[:] = 0
        self._limp_friction = GEAR_FRICTION
        self._place(pose)

    def let_through(self, disk: int) -> None:
        """Have the arm pass through a disk, until the two have come apart."""
        self._tool.fumble()
        self._in_the_way.add(self._disks[disk - 1])
        self._model.geom_conaffinity[self._disks[disk - 1]] = DISK

    def _drive(self, commands: dict[str, float]) -> None:
        """Aim each servo, and set the friction in its gears."""
        model, data = self._model, self._data
        loads_nm = self._loads_nm()
        for index, (drive, rotor) in enumerate(zip(self._drives, self._rotors, strict=True)):
            live = commands[drive.name] != OFF
            data.ctrl[index] = drive.target(commands[drive.name]) if live else data.qpos[rotor]
            model.actuator_forcerange[index] = (-drive.stall * live, drive.stall * live)
            model.actuator_biasprm[index, 2] = -drive.loop_damping * live
            if live:
                model.dof_frictionloss[rotor] = drive.friction(loads_nm.get(drive.name, 0.0))
            else:
                model.dof_frictionloss[rotor] = drive.stall * self._limp_friction
        self._tool.act(data, tuple(commands.values()))

    def _loads_nm(self) -> dict[str, float]:
        """Return the torque of the arm's and the held disk's weight on each joint that bears it."""
        if self._model.opt.disableflags & _SUPPORTED:
            return {}
        arm = self._rig.arm
        angles_deg = np.degrees(self._data.qpos[self._hinges]).tolist()
        load_g = self._rig.disks.mass_g(self._held) if self._held else 0.0
        loads_nm = arm.gravity_nm(angles_deg, load_g)
        return dict(zip(arm.loaded_joints, loads_nm, strict=True))

    def advance(self, commands: tuple[float, ...]) -> EngineState:
        """Let one frame pass."""
        self._drive(dict(zip(self._rig.servos, commands, strict=True)))
        model, data, seen = self._model, self._data, []
        for _ in range(STEPS):
            mujoco.mj_step(model, data)
            contact = data.contact
            rows = contact.efc_address
            if len(rows):
                normals = contact.frame[:, :3].copy()
                forces = data.efc_force[rows] * (rows >= 0)
                seen.append((contact.geom.copy(), normals, forces, contact.dist.copy()))
        if data.warning.number.any():
            raise MachineError("MuJoCo's solver broke down on this rig's masses and servos")
        self._make_solid()
        if not seen:
            return self.look()
        pairs, normals, forces, gaps = map(np.concatenate, zip(*seen, strict=True))
        return self.look(self._touches(pairs, normals, forces / STEPS), float(-gaps.min() * 1000))

    def look(self, touches: tuple[Touch, ...] = (), depth_mm: float = 0.0) -> EngineState:
        data = self._data
        angles_deg = map(math.degrees, data.qpos[self._hinges].tolist())
        grip_mm, asked_mm, held, touches, pull = self._tool.state(data, touches)
        self._held = held
        pose = Pose(*angles_deg, grip_mm)
        free = data.qpos[-7 * len(self._disks) :].reshape(-1, 7).tolist()
        disks = tuple(DiskPlace(x * 1000, y * 1000, z * 1000) for x, y, z, *_ in free)
        tilts = tuple(math.degrees(2 * math.asin(min(math.hypot(*q[4:6]), 1))) for q in free)
        axes = tuple(tuple(data.geom_xmat[disk, 2::3].tolist()) for disk in self._disks)
        neutral = pose.with_grip(self._rig.gripper.neutral_mm)
        x_mm, y_mm, z_mm = forward(self._rig, neutral)[-1].tolist()
        return EngineState(
            pose, (x_mm, y_mm, z_mm), asked_mm, held, disks, tilts, touches, depth_mm, axes, pull
        )

    def _place(self, pose: Pose) -> None:
        rig, data = self._rig, self._data
        data.qpos[self._rotors[: len(rig.arm.drives)]] = np.radians(driven_deg(rig, pose))
        positions = self._linkage.positions(pose) | self._tool.positions(pose.grip_mm)
        for joint, position in positions.items():
            data.joint(joint).qpos = position
        mujoco.mj_kinematics(self._model, data)

    def _make_solid(self) -> None:
        for disk in tuple(self._in_the_way):
            gaps = (
                mujoco.mj_geomDistance(self._model, self._data, disk, part, 0.01, None)
                for part in self._arm
            )
            if min(gaps) > 0:
                self._model.geom_conaffinity[disk] = ARM | DISK
                self._in_the_way.remove(disk)

    def _touches(
        self, pairs: NDArray[np.int32], normals: Floats, forces_n: Floats
    ) -> tuple[Touch, ...]:
        """Name the contacts of the arm and of the disks that it touched, the arm's side first."""
        bodies = self._model.geom_bodyid[pairs]
        handled = np.zeros(self._model.nbody, dtype=np.int8)
        handled[bodies[self._of_arm[pairs].any(axis=1)]] = 1
        handled[0] = 0  # The scenery.
        rank = handled[bodies] + self._of_arm[pairs]
        base_rad = self._data.qpos[self._hinges[0]]
        leftward = normals @ (-math.sin(base_rad), math.cos(base_rad), 0)
        facts = (pairs, rank[:, 1] > rank[:, 0], forces_n, normals[:, 2], leftward)
        wanted = rank.any(axis=1) & (forces_n > 0)
        touches = []
        for pair, swap, force_n, up, left in zip(*(f[wanted].tolist() for f in facts), strict=True):
            one, other, sign = self._names[pair[swap]], self._names[pair[not swap]], 1 - 2 * swap
            inward = self._tool.inward.get(one, 0)
            pinch = inward if inward * left * sign > FACING else 0
            by_arm = pair[swap] in self._arm
            touches.append(Touch(one, other, force_n, -up * sign, pinch, by_arm))
        return tuple(touches)
