"""A PCA9685's registers, behind the kernel call that the real smbus2 makes."""

import errno

from smbus2 import smbus2

_MODE1 = 0x00
_PRESCALE = 0xFE
_SLEEP = 0x10
_AUTO_INCREMENT = 0x20


class FakePca9685:
    def __init__(self):
        self.address = 0x40
        self.oscillator_mhz = 25.0
        self.failures = 0
        """How many transfers fail from now on."""
        self.kernel_owned = False
        self.takes_writes = False
        self.transfers = []
        self.sleeps = 0
        self._called = None
        self.power_on()

    def power_on(self):
        self.takes_writes = True
        self.registers = bytearray(256)
        self.registers[:2] = b"\x11\x04"
        self.registers[_PRESCALE] = 0x1E
        self.registers[0x09:0x46:4] = b"\x10" * 16

    @property
    def count_us(self):
        return (self.registers[_PRESCALE] + 1) / self.oscillator_mhz

    def width_us(self, channel):
        at = 0x06 + 4 * channel
        on, off = (int.from_bytes(self.registers[i : i + 2], "little") for i in (at, at + 2))
        if self.registers[_MODE1] & _SLEEP or off & 0x1000:
            return 0
        assert self.registers[1] & 0x14 == 0x04, "the outputs must be push-pull, and not inverted"
        return 20_000 if on & 0x1000 else (off - on) % 4096 * self.count_us

    def ioctl(self, file, request, argument):
        if request == smbus2.I2C_SLAVE:
            if self.kernel_owned:
                raise OSError(errno.EBUSY, "Device or resource busy")
            self._called = argument
        elif request == smbus2.I2C_SMBUS:
            self._transfer(argument)

    def _transfer(self, message):
        if self._called != self.address or self.failures:
            self.failures = max(self.failures - 1, 0)
            raise OSError(errno.EIO, "Remote I/O error")
        data = message.data.contents
        if message.read_write == smbus2.I2C_SMBUS_READ:
            data.byte = self.registers[message.command]
        elif self.takes_writes:
            assert message.size == smbus2.I2C_SMBUS_I2C_BLOCK_DATA
            self.transfers.append((message.command, data.block[0]))
            self._store(message.command, data.block[1 : data.block[0] + 1])

    def _store(self, register, values):
        for value in values:
            asleep = self.registers[_MODE1] & _SLEEP
            if register == _MODE1 and value & _SLEEP and not asleep:
                self.sleeps += 1
            if register != _PRESCALE or asleep:
                self.registers[register] = value
            if self.registers[_MODE1] & _AUTO_INCREMENT:
                register += 1
