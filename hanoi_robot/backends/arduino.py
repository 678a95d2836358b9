"""The backend `serial`: an Arduino or a Pico with our firmware."""

from hanoi_robot.backends.base import PortBackend
from hanoi_robot.drivers.clock import Clock
from hanoi_robot.drivers.driver import Driver
from hanoi_robot.drivers.serial import ports
from hanoi_robot.rig import Rig


class SerialBackend(PortBackend):
    """Hobby servos on a board, which plays the frames that the host streams to it."""

    name = "serial"
    device_description = "an Arduino or a Pico"

    def make_driver(self, rig: Rig, port: str | None, clock: Clock) -> Driver:
        """Return the driver for the board. It opens no port until it is energised."""
        from hanoi_robot.drivers.serial.driver import SerialDriver

        return SerialDriver(rig, clock, port)

    def find_port(self, rig: Rig, port: str | None) -> str:
        """Return `port`, or else the rig file's, or else that of the only board."""
        return ports.named_port(rig, port) or ports.find_port()


SERIAL = SerialBackend()
