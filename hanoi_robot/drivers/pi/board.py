"""Which Raspberry Pi this is."""

from pathlib import Path

from hanoi_robot.drivers import operating_system
from hanoi_robot.drivers.operating_system import SetupError

DEVICE_TREE = "/sys/firmware/devicetree/base"


def model() -> str | None:
    """Return a name like "Raspberry Pi 5 Model B Rev 1.0", or None on any other computer."""
    name = operating_system.read_text(operating_system.path(DEVICE_TREE) / "model")
    return name if name.startswith("Raspberry Pi") else None


def require_pi() -> None:
    """Raise SetupError unless this computer is a Raspberry Pi."""
    if not model():
        raise SetupError(
            "not_a_pi",
            "This computer is not a Raspberry Pi, so it has no pins for the arm.",
            "Use an Arduino or a Pico with --backend serial, or the simulator with --backend sim.",
        )


def has_rp1() -> bool:
    """Return whether the pins belong to the RP1 chip, as on a Pi 5, 500 or Compute Module 5."""
    return b"brcm,bcm2712" in operating_system.read(
        operating_system.path(DEVICE_TREE) / "compatible"
    )


def boot_folder() -> Path:
    """Return the folder of config.txt and the overlays. It moved with Pi OS Bookworm."""
    newer = operating_system.path("/boot/firmware")
    return newer if newer.is_dir() else newer.parent
