"""/sys/class/pwm and the device tree, as a kernel makes them from lines of config.txt."""

import errno
import struct

TREE = "/sys/firmware/devicetree/base"
_FUNCTIONS = {12: 4, 13: 4, 18: 2, 19: 2}
_FRESH = {"period": 0, "duty_cycle": 0, "enable": 0, "polarity": "normal"}


def cells(*numbers):
    return struct.pack(f">{len(numbers)}I", *numbers)


class FakePwm:
    def __init__(self, pi):
        self.folders = {}
        """The channel that each header pin is really wired to."""
        self.kernel_owned = set()
        self.on_export = lambda folder: None
        self._pi = pi
        self._chips = 0
        self._states = {}
        if pi.generation == 5:  # It comes first, so that pwmchip0 is the wrong guess.
            self.fan = self.add_block("pwm@9c000", {"pins": b"gpio45\0"}, {})

    def boot(self, lines):
        for line in lines:
            name, *settings = line.strip().removeprefix("dtoverlay=").split(",")
            settings = {key: int(value) for key, value in (each.split("=") for each in settings)}
            if name in ("pwm", "pwm-2chan"):
                self._route_block(settings)
            elif name in ("pwm-pio", "pwm-gpio"):
                self._add_single(name, settings["gpio"])

    def add_block(self, name, group, channels):
        kind = b"raspberrypi,rp1-pwm" if self._pi.generation == 5 else b"brcm,bcm2835-pwm"
        handle = cells(100 + self._chips)
        for key, value in {**group, "phandle": handle}.items():
            self._pi.write(f"{TREE}/soc/gpio/pins_{self._chips}/{key}", value)
        return self._add_chip(f"soc/{name}", {"compatible": kind, "pinctrl-0": handle}, channels)

    def width_us(self, pin):
        state = self._states.get(self.folders[pin], _FRESH)
        if not state["enable"]:
            return 0
        assert (state["period"], state["polarity"]) == (20_000_000, "normal")
        return state["duty_cycle"] / 1000

    def store(self, file, text):
        """Do what the kernel does with a write to one of its files."""
        if file.name == "export":
            return self._export(file.with_name(f"pwm{text}"))
        before = self._states[file.parent]
        after = {**before, file.name: text if file.name == "polarity" else int(text)}
        if not 0 <= after["duty_cycle"] <= after["period"] or not after["period"]:
            raise OSError(errno.EINVAL, "Invalid argument")
        if file.name == "polarity" and before["enable"]:
            raise OSError(errno.EBUSY, "Device or resource busy")
        assert after["enable"] or not before["enable"] or not before["duty_cycle"], "may stay high"
        self._states[file.parent] = after
        with file.open("r+") as opened:  # Truncating a file is slow on some file systems.
            return opened.write(text.ljust(12))

    def _export(self, folder):
        if folder.is_dir() or folder in self.kernel_owned:
            raise OSError(errno.EBUSY, "Device or resource busy")
        folder.mkdir()
        self._states[folder] = _FRESH
        for name, value in _FRESH.items():
            (folder / name).write_bytes(f"{value}\n".encode())
        self.on_export(folder)

    def _route_block(self, settings):
        pins = [settings[key] for key in ("pin", "pin2") if key in settings]
        assert [settings[key] for key in settings if "func" in key] == [*map(_FUNCTIONS.get, pins)]
        numbers = {12: 0, 13: 1, 18: 2, 19: 3} if self._pi.generation == 5 else {}
        channels = {pin: numbers.get(pin, pin % 2) for pin in pins}
        self.add_block("pwm@98000", {"brcm,pins": cells(*pins)}, channels)

    def _add_single(self, overlay, pin):
        machines = len(list(self._pi.path(TREE).glob("pwm_pio@*")))
        if overlay == "pwm-pio" and (self._pi.generation != 5 or machines == 4):
            return  # The driver's probe fails, and no chip appears.
        kind = b"raspberrypi,pwm-pio-rp1" if overlay == "pwm-pio" else b"pwm-gpio"
        properties = {"compatible": kind + b"\0", "gpios": cells(7, pin, 0)}
        self._add_chip(f"{overlay.replace('-', '_')}@{pin:x}", properties, {pin: 0})

    def _add_chip(self, node, properties, channels):
        for key, value in properties.items():
            self._pi.write(f"{TREE}/{node}/{key}", value)
        chip = self._pi.write(f"/sys/class/pwm/pwmchip{self._chips}/export", "").parent
        (chip / "device").mkdir()
        (chip / "device" / "of_node").symlink_to(self._pi.path(f"{TREE}/{node}"))
        self.folders |= {pin: chip / f"pwm{number}" for pin, number in channels.items()}
        self._chips += 1
        return chip
