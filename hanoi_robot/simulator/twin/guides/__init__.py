"""How each kind of `Guide` acts on the twin's disks. Each is a kind of `Stack`."""

from hanoi_robot.rig.guides import ConeGuide, FlatGuide, Guide, PegGuide
from hanoi_robot.simulator.twin.guides.cones import ConeStack
from hanoi_robot.simulator.twin.guides.pegs import PegStack
from hanoi_robot.simulator.twin.stack import Stack

TWIN_STACKS: dict[type[Guide], type[Stack]] = {
    PegGuide: PegStack,
    ConeGuide: ConeStack,
    FlatGuide: Stack,
}
