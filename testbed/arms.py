"""Every driver behind one interface, with a simulated arm on whatever reaches its servos' leads."""

from collections import deque

from hanoi_robot.backends import FEETECH
from hanoi_robot.drivers.clock import ManualClock
from hanoi_robot.drivers.driver import FRAME_S
from hanoi_robot.drivers.feetech.output import FeetechOutput
from hanoi_robot.drivers.player import Player
from hanoi_robot.drivers.serial.driver import SerialDriver
from hanoi_robot.rig.servos import BusServo, Servo
from hanoi_robot.rig.wiring import FeetechWiring
from hanoi_robot.simulator.physics import Physics
from hanoi_robot.simulator.twin import Twin
from testbed.dry_run import tower
from testbed.firmware import pico
from testbed.firmware.bench import Bench
from testbed.firmware.emulator import Level
from testbed.firmware.jobs import wired
from testbed.pi.fake_pi import OUTPUTS, POWER_PIN, ROUTES, Route
from testbed.rigs import shipped
from testbed.virtual_bus import VirtualBus

SIMULATED = ("twin", "physics")
BOARDS = ("serial", "pico")
REAL = (*ROUTES, *BOARDS)
DISKS = 3


class Arm:
    """Has `rig`, `driver`, `clock`, `simulator`, and `pulses_us`, which is None while limp."""

    error_us = 0
    """How far a width may be from the one asked for."""

    def __init__(self):
        self.seen_us = []

    def close(self):
        self.driver.close()

    def tick(self, count=1):
        for _ in range(count):
            self.clock.sleep(FRAME_S)
            status = self.driver.status()
            self.seen_us.append(self.pulses_us)
        return status

    def energise(self, frame):
        self.driver.energise(frame)
        status = self.tick(5)
        self.seen_us.clear()
        return status

    def run_until(self, reached, frames=(), patience_s=60):
        """Tick until `reached(status)`, sending from the deque `frames` whenever there is room."""
        status = self.driver.status()
        deadline_s = self.clock.now() + patience_s
        while not reached(status):
            assert self.clock.now() < deadline_s, f"stuck at {status}"
            if batch := [frames.popleft() for _ in range(min(status.room, len(frames)))]:
                self.driver.send(batch)
            status = self.tick()
        return status

    def play(self, frames, patience_s=60):
        """Stream frames until all are played, or a fault has brought the arm to rest."""
        frames = frames if isinstance(frames, deque) else deque(frames)
        self.run_until(
            lambda s: not s.moving and (s.fault or not (frames or s.queued)), frames, patience_s
        )
        return self.tick(3)


class SimulatedArm(Arm):
    """It is its own `PulseOutput`, to see what goes into the simulator."""

    def __init__(self, kind, rig):
        super().__init__()
        self.rig = rig
        self.clock = ManualClock()
        self.pulses_us = None
        self.simulator = kind(self.rig, tower(self.rig, DISKS))
        self.sense = self.simulator.sense
        self.driver = Player(self.rig, self, self.clock)

    def close(self):
        self.simulator.close()

    def start(self, pulses_us):
        self.pulses_us = pulses_us
        self.simulator.start(pulses_us)

    def write(self, pulses_us):
        self.pulses_us = pulses_us
        self.simulator.write(pulses_us)

    def end(self):
        self.pulses_us = None
        self.simulator.end()


class PiArm(Arm):
    def __init__(self, route):
        super().__init__()
        self.rig = route.rig
        self.clock = ManualClock()
        self._route = route
        self.simulator = Twin(self.rig, tower(self.rig, DISKS))
        self._live = False
        self.driver = Player(self.rig, route.output, self.clock)
        self.set_stop_switch = route.set_stop_switch
        self.error_us = 3 if route.backend == "pca9685" or route.pi.pigpio.running else 0

    @property
    def pulses_us(self):
        return self._route.pulses_us

    @property
    def dead(self):
        """Whether the leads have neither a signal nor power."""
        return not any(self._route.signals_us) and not self._route.pi.level(POWER_PIN)

    def signal_us(self, name):
        return self._route.signals_us[list(self.rig.servos).index(name)]

    def next_process(self):
        self.driver.close()
        self.driver = Player(self.rig, OUTPUTS[self._route.backend](self.rig), self.clock)

    def tick(self, count=1):
        for _ in range(count):
            status = super().tick()
            if pulses_us := self.seen_us[-1]:
                (self.simulator.write if self._live else self.simulator.start)(pulses_us)
            elif self._live:
                self.simulator.end()
            self._live = bool(pulses_us)
        return status


class SerialArm(Arm):
    def __init__(self, rig=None, board=None):
        super().__init__()
        self.rig = wired(rig)
        self.simulator = Twin(self.rig, tower(self.rig, DISKS))
        bench = Bench(self.rig, self.simulator, board=board)
        self._bench = bench
        self.driver = bench.driver
        self.clock = bench.clock
        self.set_stop_switch = bench.set_stop_switch

    @property
    def pulses_us(self):
        return self._bench.pulses_us

    @property
    def dead(self):
        power = self._bench.board.level(self.rig.wiring.serial.power_pin)
        return self.pulses_us is None and power in (Level.LOW, Level.FLOATING)

    def signal_us(self, name):
        """Return how long a servo's pin was high in the last 20 ms."""
        pin = self.rig.wiring.serial.pins[name]
        since_s = self.clock.now() - 1.2 * FRAME_S
        recent = [
            p.width_us for p in self._bench.pulses[-9:] if p.pin == pin and p.rise_s > since_s
        ]
        steady_us = 20_000 if self._bench.board.level(pin) == Level.HIGH else 0
        return round(recent[-1]) if recent else steady_us

    def next_process(self):
        self.driver.close()
        self._bench.cable.resets_on_open = False  # A reset would do the driver's work for it.
        self.driver = SerialDriver(self.rig, self.clock, "bench", open_port=self._bench.cable.open)


class BusArm(Arm):
    """Real rustypot on the virtual bus. Its `pulses_us` are the goals that the servos follow."""

    def __init__(self, rig, disks=DISKS, **flaws):
        super().__init__()
        self.rig = rig
        self.simulator = Twin(rig, tower(rig, disks))
        self.bus = VirtualBus(rig, self.simulator, **flaws)
        self.clock = self.bus.clock
        self.driver = self._new_driver()

    @property
    def pulses_us(self):
        commands = self.bus.commands
        return commands if any(commands) else None

    def next_process(self):
        self.driver.close()
        self.driver = self._new_driver()

    def _new_driver(self):
        """Unlike the backend's, it never notes these servos' offsets in a real arm's folder."""
        output = FeetechOutput(self.rig, FEETECH.bus(self.rig, self.bus.device), self.clock)
        return Player(self.rig, output, self.clock)

    def close(self):
        self.driver.close()
        self.bus.unplug()


def on_a_bus(rig):
    """Return the same arm with bus servos, so that it can play the same frames."""

    def converted(servo):
        shared = {key: getattr(servo, key) for key in Servo.model_fields} | {"kind": "bus"}
        ends = [(us - servo.centre_us) / servo.scale for us in (servo.min_us, servo.max_us)]
        least, most = (round(2048 + end_deg * 4096 / 360) for end_deg in ends)
        return BusServo(**shared, min_ticks=least, max_ticks=most)

    wiring = FeetechWiring(ids={name: number for number, name in enumerate(rig.servos, 1)})
    servos = {name: converted(servo) for name, servo in rig.servos.items()}
    return rig.but(servos=servos, wiring=rig.wiring.but(feetech=wiring))


def build_arm(name, monkeypatch, folder, rig=None):
    rig = rig or shipped("braccio")
    if name == "feetech":
        return BusArm(on_a_bus(rig))
    if name == "pico":
        pico.require_tools()
        return SerialArm(rig, pico.PicoBoard())
    if name in SIMULATED:
        return SimulatedArm(Twin if name == "twin" else Physics, rig)
    return SerialArm(rig) if name == "serial" else PiArm(Route(name, monkeypatch, folder, rig))
