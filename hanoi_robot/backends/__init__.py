"""The backends: the simulators and real devices that can play an arm's frames.

    base                the `Backend` seam
    simulators          the twin and the physics world
    arduino             an Arduino or a Pico with our firmware
    raspberry_pi        a Pi that plays the frames itself
    feetech             bus servos behind a USB adapter
    choice              reads the options that choose an arm
    lock                keeps a second process away from it
    unfinished_restore  keeps it from starting on a backup that is only partly restored
    usual_speed         how fast it moves when no speed is given

A new one is a `Backend` in a file here and an entry in `BACKENDS`. It also needs its name in
`rig.model.BackendName`, a table in `rig.wiring.Wiring` and a row in `workshop.doctor`.
"""

from hanoi_robot.backends.arduino import SERIAL
from hanoi_robot.backends.base import Backend, RealBackend, SimulatedBackend
from hanoi_robot.backends.feetech import FEETECH
from hanoi_robot.backends.raspberry_pi import GPIO, PCA9685, PWM
from hanoi_robot.backends.simulators import PHYSICS, TWIN
from hanoi_robot.errors import InputError

__all__ = [
    "BACKENDS",
    "FEETECH",
    "REAL_BACKENDS",
    "SERIAL",
    "TWIN",
    "Backend",
    "RealBackend",
    "SimulatedBackend",
    "backend_named",
]

REAL_BACKENDS = (SERIAL, GPIO, PWM, PCA9685, FEETECH)
BACKENDS: dict[str, Backend] = {each.name: each for each in (TWIN, PHYSICS, *REAL_BACKENDS)}


def backend_named(name: str) -> Backend:
    """Return the backend of this name, in upper or lower case, or raise InputError."""
    name = name.lower()
    if name not in BACKENDS:
        raise InputError(f"There is no backend {name!r}. Choose from {', '.join(BACKENDS)}.")
    return BACKENDS[name]
