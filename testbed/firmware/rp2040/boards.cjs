// Runs Picos in rp2040js for pico.py. Each line that comes in is a JSON list: a board's number,
// the calls to make on it, and the boards to forget. It is answered with that board's report.

const { readFileSync } = require("node:fs");
const { createInterface } = require("node:readline");
const { GPIOPinState, RP2040 } = require("rp2040js");

const RAM_START = 0x20000000;
const WATCHDOG = 0x40058000;
const BYTE_NS = 10e9 / 115200;
const SLEEP_FOR_EVER = 0xe7fdbf30; // WFI, and a branch back to it.
const SPARE_RAM = 0x20041000;

function fail(part, message) {
  throw new Error(`${part}: ${message}`);
}

class Pico {
  constructor(imageFile, clockHz) {
    this.image = readFileSync(imageFile);
    this.clockHz = clockHz;
    this.nowNs = 0;
    this.grounded = new Set();
    this.toBoard = [];
    this.fromBoard = [];
    this.pulses = [];
    this.reset();
  }

  /** Start a new chip, as after a loss of power. Its own clock starts at 0. */
  reset() {
    const chip = new RP2040();
    this.chip = chip;
    this.bootNs = this.nowNs;
    this.restartDue = false;
    this.toBoard.length = 0;
    // A register that the emulator does not know is a mistake in the firmware.
    chip.logger = { debug() {}, info() {}, warn: fail, error: fail };
    // On a real board the arduino-pico core has set the clock before the sketch starts.
    chip.clkSys = this.clockHz;
    for (const slice of chip.pwm.channels) slice.timer.frequency = this.clockHz;
    chip.sram.set(this.image);
    chip.core.VTOR = RAM_START;
    chip.core.reset();
    const watchdog = chip.findPeripheral(WATCHDOG);
    watchdog.onWatchdogTrigger = () => {
      watchdog.alarm.enable = false; // Or it would fire for ever, within this very instant.
      this.restartDue = true;
    };
    chip.uart[0].onByte = (byte) => this.fromBoard.push(byte);
    this.wire = chip.clock.createAlarm(() => this.deliverByte());
    for (const pin of chip.gpio) this.probe(pin);
  }

  /** Record a pin's high pulses, and let its pull-up raise it. */
  probe(pin) {
    let riseNs = null;
    pin.addListener((state) => {
      const nowNs = this.bootNs + this.chip.clock.nanos;
      if (riseNs !== null) this.pulses.push([riseNs, nowNs - riseNs, pin.index]);
      riseNs = state === GPIOPinState.High ? nowNs : null;
      if (state > GPIOPinState.High) this.settle(pin);
    });
  }

  settle(pin) {
    pin.setInputValue(pin.pullupEnabled && !this.grounded.has(pin.index));
  }

  ground(number, closed) {
    if (closed) this.grounded.add(number);
    else this.grounded.delete(number);
    this.settle(this.chip.gpio[number]);
  }

  write(hex) {
    if (hex && !this.toBoard.length) this.wire.schedule(BYTE_NS);
    for (const byte of Buffer.from(hex, "hex")) this.toBoard.push(byte);
  }

  deliverByte() {
    this.chip.uart[0].feedByte(this.toBoard.shift());
    if (this.toBoard.length) this.wire.schedule(BYTE_NS);
  }

  /** Send the main loop into an endless sleep, from which only interrupts still run. */
  hang() {
    const { core } = this.chip;
    while (!core.waiting) this.step(Infinity);
    this.chip.writeUint32(SPARE_RAM, SLEEP_FOR_EVER);
    core.PC = SPARE_RAM;
  }

  runUntil(endNs) {
    // A chip's clock is a float, which may stop just short of the end.
    while (endNs - this.nowNs > 0.5) {
      this.step(endNs - this.nowNs);
      if (this.restartDue) this.reset();
    }
  }

  /** Run one instruction, or sleep until the next alarm but for no more than `mostNs`. */
  step(mostNs) {
    const { clock, core } = this.chip;
    if (core.waiting) clock.tick(Math.min(clock.nanosToNextAlarm, mostNs));
    else clock.tick((core.executeInstruction() * 1e9) / this.clockHz);
    this.nowNs = this.bootNs + clock.nanos;
  }

  /** Return the bytes and pulses since the last report, and each pin's level or -1. */
  report() {
    return {
      bytes: Buffer.from(this.fromBoard.splice(0)).toString("hex"),
      pulses: this.pulses.splice(0),
      levels: this.chip.gpio.map(({ value }) => (value > GPIOPinState.High ? -1 : value)),
    };
  }
}

const boards = new Map();

createInterface({ input: process.stdin }).on("line", (line) => {
  const [number, calls, unplugged] = JSON.parse(line);
  for (const each of unplugged) boards.delete(each);
  for (const [name, ...values] of calls) {
    if (name === "plugIn") boards.set(number, new Pico(...values));
    else boards.get(number)[name](...values);
  }
  process.stdout.write(`${JSON.stringify(boards.get(number).report())}\n`);
});
