"""Cables between a `SerialDriver` and an emulated board."""

import os
import random
import select
import time
import tty

from hanoi_robot.drivers.serial.ports import SerialPort, UnpluggedError


class Cable:
    """A cable in memory, which is its own `Port`. It can be noisy, cut or unplugged."""

    device = "cable"

    def __init__(self, board, seed=0):
        self.noise_to_board = 0.0
        self.noise_to_host = 0.0
        """The share of bytes that are damaged: half are dropped, and half have a bit flipped."""
        self.cut = False
        """Nothing gets through, though the port is still there."""
        self.resets_on_open = board.resets_on_open
        self.opened = 0
        self._board = board
        self._random = random.Random(seed)
        self._plugged_in = True

    def open(self, _device):
        self.opened += 1
        self._plugged_in = True
        self._board.read()
        if self.resets_on_open:
            self._board.reset()
        return self

    def unplug(self):
        self._plugged_in = False

    def read(self):
        return self._carry(self._board.read(), self.noise_to_host)

    def write(self, data):
        self._board.write(self._carry(data, self.noise_to_board))

    def close(self):
        pass

    def _carry(self, data, noise):
        if not self._plugged_in:
            raise UnpluggedError("The cable has gone.")
        if self.cut or not noise:
            return b"" if self.cut else data
        arrived = bytearray()
        for byte in data:
            luck = self._random.random()
            if luck >= noise:
                arrived.append(byte)
            elif luck >= noise / 2:
                arrived.append(byte ^ 1 << self._random.randrange(8))
        return bytes(arrived)


class TerminalCable(Cable):
    """The same, with real pyserial and a pseudo-terminal at the host's end.

    A pseudo-terminal delivers late, so each call waits until its very bytes have crossed. That
    keeps a run the same on a loaded machine.
    """

    def __init__(self, board, seed=0):
        super().__init__(board, seed)
        self._master = None
        self._port = None

    def open(self, device):
        self._master, slave = os.openpty()
        tty.setraw(slave)
        self.device = os.ttyname(slave)
        self._port = SerialPort(self.device)
        os.close(slave)
        return super().open(device)

    def unplug(self):
        os.close(self._master)
        self._master = None

    def read(self):
        if self._master is None:
            return self._port.read()
        data = super().read()
        os.write(self._master, data)
        return _gather(self._port.read, len(data))

    def write(self, data):
        self._port.write(data)
        super().write(_gather(self._read_master, len(data)))

    def close(self):
        self._port.close()
        if self._master is not None:
            self.unplug()

    def _read_master(self):
        return os.read(self._master, 4096) if select.select([self._master], [], [], 1)[0] else b""


def _gather(read, size):
    data = read() if size else b""
    deadline = time.monotonic() + 30
    while len(data) < size:
        assert time.monotonic() < deadline, "the pseudo-terminal lost bytes"
        os.sched_yield()
        data += read()
    return data
