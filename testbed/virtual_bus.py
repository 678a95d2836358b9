"""STS3215 servos behind a pseudo-terminal, with the twin on their horns.

    with VirtualBus(rig, Twin(rig, start)) as bus:
        driver = FEETECH.make_driver(rig, bus.device, bus.clock)

The servos answer from a thread, and move only while `bus.clock` sleeps. Nothing here comes from
the driver: packets follow Feetech's SDK, and addresses LeRobot's control table.
"""

import fcntl
import os
import random
import select
import struct
import termios
import threading
import tty
from contextlib import suppress

from hanoi_robot.drivers.clock import ManualClock
from hanoi_robot.drivers.driver import FRAME_S
from hanoi_robot.rig.kinematics import pose_from_servos

PING = 0x01
READ = 0x02
WRITE = 0x03
SYNC_READ = 0x82
SYNC_WRITE = 0x83
BROADCAST = 0xFE
VOLTAGE = 1
SENSOR = 2
HEAT = 4
CURRENT = 8
OVERLOAD = 32
BAUDS = (1_000_000, 500_000, 250_000, 128_000, 115_200, 76_800, 57_600, 38_400)
EEPROM_END = 40
TCGETS2 = 0x802C542A
DUTY_A_TICK = 250 / 16 / (5.4 * 4096 / 360)
"""In 0.1 %, for each unit of P: at P = 16, 5.4 degrees of error make 25 %."""

# Addresses are written as numbers, as Feetech's control table lists them:
#   5 id, 6 baud, 9 and 11 limits, 13 heat limit, 14 and 15 voltage limits, 16 saved torque limit,
#   18 options, 21 gain, 31 offset, 33 mode, 34 to 36 overload protection, 40 torque switch,
#   42 goal, 46 speed, 48 torque limit, 55 EEPROM lock, 56 position, 60 load, 62 voltage, 63 heat,
#   65 error bits, 85 acceleration cap.


class Servo:
    """`saved` is the EEPROM, and `written` every address that a client has written to."""

    def __init__(self, number, limits, gripper):
        self.memory = bytearray(256)
        self.written = []
        self.goals = []
        self.errors = 0
        self.silent = False
        self.stuck_at = None
        self._strained_s = 0.0
        single = {0: 3, 1: 10, 5: number, 13: 70, 14: 80, 15: 40, 18: 12, 21: 32, 22: 32, 34: 20}
        single |= {35: 200, 36: 25 if gripper else 80, 62: 74, 63: 30, 85: 50}
        for address, value in single.items():
            self.memory[address] = value
        self._offset = 100 + number
        limit = 500 if gripper else 1000
        words = {3: 777, 9: limits[0], 11: limits[1], 16: limit, 31: self._offset, 48: limit}
        for address, value in words.items():
            self.put(address, value)
        self.saved = bytes(self.memory[:EEPROM_END])  # It is unlocked, as LeRobot leaves it.

    def word(self, address, sign=15):
        raw = int.from_bytes(self.memory[address : address + 2], "little")
        return -(raw ^ 1 << sign) if raw >> sign & 1 else raw

    def put(self, address, value, sign=15):
        raw = -value | 1 << sign if value < 0 else value
        self.memory[address : address + 2] = raw.to_bytes(2, "little")

    @property
    def shift(self):
        """How far a changed offset has moved the readings from the twin's."""
        return self._offset - self.word(31, sign=11)

    @property
    def command(self):
        """What the twin's servo is told: nothing without torque, and never beyond the limits."""
        if not self.memory[40] or self.memory[33] or not (self.word(46) or self.memory[18] & 8):
            return 0
        return self.stuck_at or max(self.word(9), min(self.word(42), self.word(11))) - self.shift

    def write(self, address, data):
        span = range(address, address + len(data))
        torque = self.memory[40]
        self.written += span
        self.memory[span.start : span.stop] = data
        if 40 in span and self.memory[40] == 128:
            self.memory[40] = torque
            self.put(31, self.word(31, sign=11) + self.word(56) - 2048, sign=11)
            span = range(31, 33)
        if not self.memory[55]:
            self.saved = bytes(self.memory[a] if a in span else b for a, b in enumerate(self.saved))
        if 42 in span:
            self.goals.append(self.word(42))
            self.memory[40] = 1
            self.errors &= ~(OVERLOAD | CURRENT)

    def recalibrate(self, by_ticks, limits):
        if limits is None:
            limits = self.word(9), self.word(11)
            if limits != (0, 4095):
                limits = [min(max(end - by_ticks, 0), 4095) for end in limits]
        self.put(31, (self.word(31, sign=11) + by_ticks + 2047) % 4096 - 2047, sign=11)
        self.put(9, limits[0])
        self.put(11, limits[1])
        self.saved = bytes(self.memory[:EEPROM_END])

    def restart(self):
        """Come up as after a dip in the supply: the EEPROM as saved, limp, and with no error."""
        self.memory[:EEPROM_END] = self.saved
        self.memory[EEPROM_END:55] = bytes(55 - EEPROM_END)
        self.put(48, self.word(16))
        self.errors = 0

    def update(self, ticks, seconds):
        """Update the readings and the protections."""
        memory = self.memory
        at = ticks + self.shift
        self.put(56, at if memory[18] & 16 else at % 4096)
        most = 10 * memory[34] if self.errors & OVERLOAD else self.word(48)
        duty = round((self.word(42) - at) * memory[21] * DUTY_A_TICK) if memory[40] else 0
        duty = max(-most, min(duty, most))
        self.put(60, duty, sign=10)
        self._strained_s = self._strained_s + seconds if abs(duty) > 10 * memory[36] else 0.0
        self.errors &= ~(VOLTAGE | HEAT)
        if self._strained_s > memory[35] / 100:
            self.errors |= OVERLOAD
        if not memory[15] <= memory[62] <= memory[14]:
            self.errors |= VOLTAGE
        if memory[63] > memory[13]:
            self.errors |= HEAT
            memory[40] = 0
        memory[65] = self.errors


def swept_ticks(rig, name):
    """Return the limits that LeRobot's calibration would leave in a servo."""
    encoding = rig.servos[name].encoding
    if encoding.least > 1:
        return encoding.least, encoding.most
    if joint := rig.joints.get(name):
        ends_deg = joint.min_deg, joint.max_deg
    elif name == "gripper":
        ends_deg = -11, 100
    else:
        return 0, 4095
    return sorted(min(max(round(encoding.command(end)), 0), 4095) for end in ends_deg)


class _Clock(ManualClock):
    def __init__(self, bus):
        super().__init__()
        self._bus = bus

    def sleep(self, seconds):
        super().sleep(seconds)
        self._bus.step(max(seconds, 0.0))


class VirtualBus:
    """`loss` is the share of packets that vanish, either way, and `noise` of bytes damaged."""

    def __init__(self, rig, twin, *, loss=0.0, noise=0.0, seed=0):
        self.twin = twin
        self.loss = loss
        self.noise = noise
        self.clock = _Clock(self)
        self.servos = {
            name: Servo(rig.wiring.feetech.ids[name], swept_ticks(rig, name), name == "gripper")
            for name in rig.servos
        }
        self.lost = 0
        self.instructions = []
        self._rig = rig
        self._rolls = {
            name: servo.encoding.centre for name, servo in rig.servos.items() if servo.held
        }
        """Where the held servos are, in the twin's ticks. The twin itself has no roll."""
        self._chance = random.Random(seed)
        self._lock = threading.Lock()
        self._heard = b""
        self._owed_s = 0.0
        self._was_on = False
        self._update_readings(0.0)
        self.plug_in()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.unplug()

    @property
    def saved(self):
        return {name: servo.saved for name, servo in self.servos.items()}

    @property
    def commands(self):
        self.step(0.0)
        return tuple(servo.command for servo in self.servos.values())

    def lay(self, **angles_deg):
        """Turn some servos of the limp arm by hand. The others stay as they are."""
        self.step(0.0)
        rig = self._rig
        with self._lock:
            readings = zip(rig.servos.items(), self.twin.measure().positions, strict=True)
            now_deg = {name: servo.encoding.angle_deg(at) for (name, servo), at in readings}
            self.twin.place_arm(pose_from_servos(rig, list((now_deg | angles_deg).values())))
            for name in self._rolls.keys() & angles_deg.keys():
                self._rolls[name] = rig.servos[name].encoding.command(angles_deg[name])
            self._update_readings(0.0)

    def calibrate_in_lerobot(self, name, *, by_ticks=0, limits=None):
        """Raise a servo's offset. Unless `limits` are given, it is swept between the same stops."""
        self.step(0.0)
        with self._lock:
            self.servos[name].recalibrate(by_ticks, limits)
            self._update_readings(0.0)

    def silence(self, name):
        self.servos[name].silent = True

    def overload(self, name):
        self.servos[name].errors |= OVERLOAD

    def restart(self, name):
        self.step(0.0)
        self.servos[name].restart()

    def heat(self, name, heat_c=75):
        self.servos[name].memory[63] = heat_c

    def supply(self, volts):
        for servo in self.servos.values():
            servo.memory[62] = round(volts * 10)
            servo.silent = not volts

    def block(self, name, blocked=True):
        """Put an obstacle in a joint's way, or take it out."""
        servo = self.servos[name]
        servo.stuck_at = (servo.command or servo.word(56)) if blocked else None

    def plug_in(self):
        """Make a port. Its name, `device`, may differ from the last one's."""
        self._master, self._slave = os.openpty()
        self.device = os.ttyname(self._slave)
        self._plugged = True
        tty.setraw(self._slave)
        os.set_blocking(self._master, False)
        self._thread = threading.Thread(target=self._listen, daemon=True)
        self._thread.start()

    def unplug(self):
        if self._plugged:
            self.step(0.0)
            self._plugged = False
            self._thread.join()
            os.close(self._master)
            os.close(self._slave)

    def step(self, seconds):
        """Obey all that has been sent, then let time pass for the arm."""
        with self._lock:
            if self._plugged:
                self._receive()
                fcntl.ioctl(self._slave, termios.TIOCNXCL)  # A killed client leaves it exclusive.
            self._owed_s += seconds
            while self._owed_s > FRAME_S - 1e-7:
                self._owed_s -= FRAME_S
                commands = tuple(servo.command for servo in self.servos.values())
                if self._was_on and not any(commands) and self.twin.world().held:
                    self.twin.start(commands)  # A person takes the disk, and lays the arm at rest.
                self._was_on = any(commands)
                self.twin.write(commands)
                self._update_readings(FRAME_S)

    def _update_readings(self, seconds):
        positions = dict(zip(self.servos, self.twin.measure().positions, strict=True))
        for name, at in self._rolls.items():
            most = self._rig.servos[name].speed_deg_s * 4096 / 360 * seconds
            wanted = self.servos[name].command or at
            self._rolls[name] = at + max(-most, min(wanted - at, most))
            positions[name] = round(self._rolls[name])
        for name, servo in self.servos.items():
            servo.update(positions[name], seconds)

    def _listen(self):
        while self._plugged:
            if select.select([self._master], [], [], 0.02)[0]:
                with self._lock:
                    self._receive()

    def _receive(self):
        with suppress(BlockingIOError):
            while True:
                self._heard += self._damaged(os.read(self._master, 4096))
        while (at := self._heard.find(b"\xff\xff")) >= 0 and len(self._heard) > at + 3:
            end = at + 4 + self._heard[at + 3]
            body = self._heard[at + 2 : end]
            if len(self._heard) < end and not self.noise:
                return
            if len(self._heard) < end or len(body) < 4 or sum(body) & 255 != 255:
                self._heard = self._heard[at + 1 :]
                continue
            self._heard = self._heard[end:]
            if not self._loses():
                with suppress(BlockingIOError):
                    os.write(self._master, self._damaged(self._obey(body[0], body[2], body[3:-1])))

    def _obey(self, number, instruction, given):
        self.instructions.append(instruction)
        baud = self._baud()
        hearing = {
            servo.memory[5]: servo
            for servo in self.servos.values()
            if not servo.silent and baud in (None, BAUDS[servo.memory[6]])
        }
        if instruction == SYNC_WRITE:
            for at in range(2, len(given), given[1] + 1):
                if servo := hearing.get(given[at]):
                    servo.write(given[0], given[at + 1 : at + 1 + given[1]])
            return b""
        if instruction == WRITE:
            for servo in (s for n, s in hearing.items() if number in (n, BROADCAST)):
                servo.write(given[0], given[1:])
        elif instruction not in (PING, READ, SYNC_READ):
            return b""
        asked = given[2:] if instruction == SYNC_READ else [number]
        first, size = given[:2] if instruction in (READ, SYNC_READ) else (0, 0)
        answer = b""
        for number in asked:
            if (servo := hearing.get(number)) and not self._loses():
                body = bytes([number, size + 2, servo.errors, *servo.memory[first : first + size]])
                answer += b"\xff\xff" + body + bytes([~sum(body) & 255])
        return answer

    def _baud(self):
        """Return the rate that the client has set, where the system tells."""
        with suppress(OSError):
            return struct.unpack_from("I", fcntl.ioctl(self._slave, TCGETS2, bytes(44)), 40)[0]

    def _loses(self):
        """Return whether to lose the next packet."""
        lost = self._chance.random() < self.loss
        if lost:
            self.lost += 1
        return lost

    def _damaged(self, data):
        if not self.noise:
            return data
        chance = self._chance
        return bytes(b ^ (chance.random() < self.noise) << chance.randrange(8) for b in data)
