// The Arduino tools compile every file of a sketch, whichever board it is for.
#ifdef ARDUINO_ARCH_RP2040

#include "rp2040_hardware.h"

#include <Arduino.h>
#include <hardware/irq.h>

#include "rp2040_registers.h"

// The arduino-pico core defines ARDUINO_ARCH_RP2040 for the RP2350 too, whose registers differ.
#if PICO_RP2350 || defined(ARDUINO_ARCH_MBED)
#error "Build this sketch for the original Pico or Pico W, with the arduino-pico core."
#endif

namespace hanoi {
namespace {

using namespace registers;

constexpr uint32_t kCyclesPerUs = F_CPU / 1000000;
static_assert(F_CPU % 1000000 == 0 && kCyclesPerUs < 256, "Choose a CPU speed of at most 250 MHz");

// The 20 ms are cut into a slot for each servo and a last one, the gap, in which the player ticks.
// Neighbouring pins share a counter, so a counter with a period of 20 ms would start their pulses
// together. Instead all the counters wrap at every slot, and only that slot's servo has a width.
// The chip takes a new width at a wrap and makes both edges, so a late interrupt changes no pulse.
constexpr uint8_t kSlots = kMaxServos + 1;
constexpr uint8_t kGap = kMaxServos;
constexpr uint16_t kSlotUs = kTickUs / kSlots;
constexpr uint16_t kGapUs = kTickUs - kMaxServos * kSlotUs;
static_assert(kLongestPulseUs < kSlotUs, "Slot too short");
constexpr uint32_t kTimingSlice = 1 << 0;  // The one whose wrap interrupts.
constexpr uint16_t kReloadUs = 100;  // Ample, even if the code must first be fetched from flash.

constexpr uint16_t kPullUpSettlingUs = 200;
// A program that has hung would leave a magnet on for ever, and could not be told to let go.
constexpr uint32_t kWatchdogUs = 500000;

// One servo's pulse. A width of 0 means no pulse.
struct Pulse {
  uint8_t pin;
  uint16_t width_us;
};

Pulse pulses[kSlots];
Pulse in_flight;
Pulse loaded;  // It begins at the next wrap.
uint8_t next_slot;
volatile bool tick_due;

uint8_t power_pin;
Duty power_duty;
bool power_on;

uint32_t mask_of(uint8_t pin) {
  return 1UL << pin;
}

Slice& slice_of(uint8_t pin) {
  return slice(pin / 2 % kSlices);
}

void drive(uint8_t pin, bool high) {
  (high ? gpio_out_set() : gpio_out_clr()) = mask_of(pin);
}

// Gives a pulse's pin back to software, which holds it low.
void disconnect(Pulse pulse) {
  if (pulse.width_us) gpio_ctrl(pulse.pin) = kFunctionSio;
}

// Has the next wrap begin the next slot's pulse, in place of the one that was loaded.
void load_next_pulse() {
  slice_of(loaded.pin).cc = 0;
  loaded = pulses[next_slot];
  if (!loaded.width_us) return;
  const uint8_t shift = loaded.pin % 2 ? 16 : 0;
  slice_of(loaded.pin).cc = static_cast<uint32_t>(loaded.width_us) << shift;
  gpio_ctrl(loaded.pin) = kFunctionPwm;
}

// Returns whether the loaded pulse has not begun, and will not while it is being replaced.
bool has_time_to_reload() {
  const bool wrap_is_near = slice(0).ctr > kSlotUs - kReloadUs;
  const bool has_wrapped = pwm_intr() & kTimingSlice;
  return !wrap_is_near && !has_wrapped;
}

// Sets the length of the slot that begins at the next wrap.
void load_slot_length(uint16_t length_us) {
  for (uint8_t number = 0; number < kSlices; ++number) slice(number).top = length_us - 1;
}

// One slice's interrupt speaks for all of them, so they must wrap at the same instant.
void start_counters_together() {
  pwm_en() = 0;
  for (uint8_t number = 0; number < kSlices; ++number) slice(number).ctr = 0;
  pwm_en() = (1 << kSlices) - 1;
}

// Returns whether the counters are within a count of their wrap, at which they take their widths.
bool is_wrapping() {
  const uint32_t count = slice(0).ctr;
  return count == 0 || count >= kSlotUs - 1u;
}

// A slot has begun, and with it the pulse that was loaded. Prepares the slot after it.
void on_wrap() {
  pwm_intr() = kTimingSlice;
  while (is_wrapping()) continue;
  disconnect(in_flight);
  in_flight = loaded;
  if (next_slot == kGap) {
    tick_due = true;
    next_slot = 0;
    load_slot_length(kSlotUs);
  } else {
    ++next_slot;
    if (next_slot == kGap) load_slot_length(kGapUs);
  }
  load_next_pulse();
}

// Sets the power pin for one part of a soft start's cycle, and times the end of that part.
void chop_power(bool on) {
  power_on = on;
  drive(power_pin, on);
  timer_alarm0() = timer_timerawl() + (on ? power_duty.on_us : power_duty.off_us);
}

void on_power_alarm() {
  // An interrupt that was already on its way must not undo a steady level.
  if (!(timer_intr() & kAlarm0)) return;
  timer_intr() = kAlarm0;
  chop_power(!power_on);
}

void handle_interrupt(uint8_t irq, void (*handler)()) {
  irq_set_exclusive_handler(irq, handler);
  irq_set_enabled(irq, true);
}

void feed_watchdog() {
  watchdog_load() = kWatchdogUs * kWatchdogCountsPerUs;
}

}  // namespace

void Rp2040Hardware::begin() {
  Serial.begin(kBaud);

  for (uint8_t number = 0; number < kSlices; ++number) {
    slice(number).div = kCyclesPerUs << kDivWholeShift;
  }
  load_slot_length(kSlotUs);
  start_counters_together();
  pwm_intr() = kTimingSlice;
  pwm_inte() = kTimingSlice;
  handle_interrupt(kPwmWrapIrq, on_wrap);

  set_bits(timer_inte(), kAlarm0);
  handle_interrupt(kAlarm0Irq, on_power_alarm);

  psm_wdsel() = kAllButOscillators;
  feed_watchdog();
  set_bits(watchdog_ctrl(), kWatchdogEnable);
}

bool Rp2040Hardware::take_tick() {
  if (!tick_due) return false;
  tick_due = false;
  feed_watchdog();
  return true;
}

void Rp2040Hardware::sleep_if_idle() {
  // An interrupt between the test and the sleep counts as an event, so it is not slept through.
  if (!tick_due && !Serial.available()) __asm__ volatile("wfe");
}

uint16_t Rp2040Hardware::pulse_us(uint8_t servo) const {
  return pulses[servo].width_us;
}

void Rp2040Hardware::refuse_shared_output(const Setup& setup) {
  refused_pin_ = kNoPin;
  uint32_t outputs_taken = 0;
  for (uint8_t i = 0; i < setup.servo_count; ++i) {
    const Servo& servo = setup.servos[i];
    if (servo.plain_pin) continue;
    const uint32_t output = mask_of(servo.pin % kPwmOutputs);
    if (outputs_taken & output) refused_pin_ = servo.pin;
    outputs_taken |= output;
  }
}

bool Rp2040Hardware::can_use(uint8_t pin) const {
  // GP23 to GP25 and GP29 serve the board itself: its regulator, its LED or its radio.
  const bool on_header = pin <= 22 || (pin >= 26 && pin <= 28);
  return on_header && pin != refused_pin_;
}

void Rp2040Hardware::make_output(uint8_t pin) {
  drive(pin, false);
  gpio_oe_set() = mask_of(pin);
  pad(pin) = kPadDrive4mA | kPadPullDown;
  gpio_ctrl(pin) = kFunctionSio;
}

void Rp2040Hardware::make_input(uint8_t pin) {
  gpio_oe_clr() = mask_of(pin);
  pad(pin) = kPadInput | kPadSchmitt | kPadPullUp;
  gpio_ctrl(pin) = kFunctionSio;
  // The pull-up has a cable to charge before an open switch reads high.
  const uint32_t start_us = timer_timerawl();
  while (timer_timerawl() - start_us < kPullUpSettlingUs) continue;
}

bool Rp2040Hardware::is_high(uint8_t pin) const {
  return gpio_in() & mask_of(pin);
}

void Rp2040Hardware::set_level(uint8_t pin, bool high) {
  drive(pin, high);
}

void Rp2040Hardware::set_pulse(uint8_t servo, uint8_t pin, uint16_t width_us) {
  noInterrupts();
  pulses[servo] = {pin, width_us};
  // The first servo's slot is loaded as the gap begins, before the tick has given it its width.
  if (servo == 0 && next_slot == 0 && has_time_to_reload()) {
    disconnect(loaded);
    load_next_pulse();
  }
  interrupts();
}

void Rp2040Hardware::set_power(uint8_t pin, Duty duty) {
  noInterrupts();
  timer_armed() = kAlarm0;  // Writing its bit disarms an alarm.
  timer_intr() = kAlarm0;
  power_pin = pin;
  power_duty = duty;
  if (duty.on_us && duty.off_us) {
    chop_power(false);
  } else {
    drive(pin, !duty.off_us);  // A steady level needs no timer.
  }
  interrupts();
}

void Rp2040Hardware::send(const uint8_t* bytes, uint8_t size) {
  // With too little room, `write` would wait for up to a second.
  if (Serial.availableForWrite() >= size) Serial.write(bytes, size);
}

}  // namespace hanoi

#endif
