// The Arduino tools compile every file of a sketch, whichever board it is for.
#ifndef ARDUINO_ARCH_RP2040

#include "avr_hardware.h"

#include <Arduino.h>
#include <avr/sleep.h>
#include <util/atomic.h>

#if F_CPU != 16000000L || !(defined(__AVR_ATmega328P__) || defined(__AVR_ATmega2560__))
#error "This sketch is for the Uno (R3 or older), the classic Nano, the Mega 2560 and the Pico."
#endif

namespace hanoi {
namespace {

// Timer1 cuts the 20 ms into a slot for each servo and a last one in which the player ticks.
constexpr uint16_t kCountsPerUs = 2;
constexpr uint8_t kSlots = kMaxServos + 1;
constexpr uint16_t kSlotCounts = kTickUs * kCountsPerUs / kSlots;
// Another interrupt can delay ours by 10 us, which is a degree at the servo. So ours fires this
// long before its edge, and waits for the exact count.
constexpr uint16_t kLeadCounts = 20 * kCountsPerUs;
static_assert(kLongestPulseUs * kCountsPerUs + 4 * kLeadCounts < kSlotCounts, "Slot too short");

constexpr uint8_t kUsPerPowerCount = 2;  // Timer2, which chops the servo power.
constexpr uint16_t kPullUpSettlingUs = 200;

// A pin as the registers see it, for interrupts that have no time for digitalWrite.
struct Line {
  volatile uint8_t* port;
  uint8_t mask;
};

// One servo's pulse. A length of 0 timer counts means no pulse.
struct Pulse {
  Line line;
  uint16_t counts;
};

Pulse pulses[kSlots];
Pulse in_flight;  // A copy, so that a pulse once begun ends on time whatever the host asks.
uint8_t slot;
volatile bool tick_due;

Line power_line;
uint8_t power_on_counts;
uint8_t power_off_counts;

Line line_of(uint8_t pin) {
  return {portOutputRegister(digitalPinToPort(pin)), digitalPinToBitMask(pin)};
}

// Waits until Timer1 reaches `count`, then sets the pin: high if `level` is 0xFF, low if it is 0.
inline __attribute__((always_inline)) void set_at(uint16_t count, Line line, uint8_t level) {
  const uint8_t value = (*line.port & ~line.mask) | (level & line.mask);
  while (TCNT1 < count) continue;
  *line.port = value;
}

}  // namespace

// Begins the next slot, and raises its servo's pin.
ISR(TIMER1_COMPA_vect) {
  slot = slot + 1 < kSlots ? slot + 1 : 0;
  if (slot == kMaxServos) tick_due = true;
  in_flight = pulses[slot];
  if (!in_flight.counts) return;
  OCR1B = in_flight.counts;
  set_at(kLeadCounts, in_flight.line, 0xFF);
}

// Ends the pulse that this slot began.
ISR(TIMER1_COMPB_vect) {
  if (in_flight.counts) set_at(kLeadCounts + in_flight.counts, in_flight.line, 0);
}

// Toggles the power pin during a soft start, and times its next toggle.
ISR(TIMER2_COMPA_vect) {
  const uint8_t toggled = *power_line.port ^ power_line.mask;
  *power_line.port = toggled;
  const bool on = toggled & power_line.mask;
  OCR2A = (on ? power_on_counts : power_off_counts) - 1;
}

void AvrHardware::begin() {
  Serial.begin(kBaud);
  TCCR1A = 0;
  TCCR1B = _BV(WGM12) | _BV(CS11);  // Count to OCR1A at a clock of 2 MHz.
  OCR1A = kSlotCounts - 1;
  OCR1B = kSlotCounts / 2;  // At 0 it would come with the first rise, and wait out the pulse.
  TIMSK1 = _BV(OCIE1A) | _BV(OCIE1B);
  TCCR2A = _BV(WGM21);  // Count to OCR2A, once `set_power` gives the timer a clock.
  TCCR2B = 0;
  set_sleep_mode(SLEEP_MODE_IDLE);
}

bool AvrHardware::take_tick() {
  if (!tick_due) return false;
  tick_due = false;
  return true;
}

void AvrHardware::sleep_if_idle() {
  // An interrupt between the test and the sleep costs 1 ms at most: `millis` wakes us.
  if (!tick_due && !Serial.available()) sleep_mode();
}

bool AvrHardware::can_use(uint8_t pin) const {
  // Pins 0 and 1 are the serial port. The bootloader blinks the LED's pin, which would fling a
  // servo, and the LED can pull it low, which would hide an open stop switch.
  return pin >= 2 && pin < NUM_DIGITAL_PINS && pin != LED_BUILTIN;
}

void AvrHardware::make_output(uint8_t pin) {
  digitalWrite(pin, LOW);
  pinMode(pin, OUTPUT);
}

void AvrHardware::make_input(uint8_t pin) {
  pinMode(pin, INPUT_PULLUP);
  // The pull-up has a cable to charge before an open switch reads high.
  delayMicroseconds(kPullUpSettlingUs);
}

bool AvrHardware::is_high(uint8_t pin) const {
  return digitalRead(pin) == HIGH;
}

void AvrHardware::set_level(uint8_t pin, bool high) {
  digitalWrite(pin, high ? HIGH : LOW);
}

void AvrHardware::set_pulse(uint8_t servo, uint8_t pin, uint16_t width_us) {
  const Pulse pulse = {line_of(pin), static_cast<uint16_t>(width_us * kCountsPerUs)};
  ATOMIC_BLOCK(ATOMIC_RESTORESTATE) {
    pulses[servo] = pulse;
  }
}

void AvrHardware::set_power(uint8_t pin, Duty duty) {
  TIMSK2 = 0;
  TCCR2B = 0;
  digitalWrite(pin, duty.off_us ? LOW : HIGH);
  if (!duty.on_us || !duty.off_us) return;  // A steady level needs no timer.
  ATOMIC_BLOCK(ATOMIC_RESTORESTATE) {
    power_line = line_of(pin);
    power_on_counts = duty.on_us / kUsPerPowerCount;
    power_off_counts = duty.off_us / kUsPerPowerCount;
  }
  TCCR2B = _BV(CS21) | _BV(CS20);  // A clock of 500 kHz.
  OCR2A = power_off_counts - 1;
  TCNT2 = 0;
  TIFR2 = _BV(OCF2A);
  TIMSK2 = _BV(OCIE2A);
}

void AvrHardware::send(const uint8_t* bytes, uint8_t size) {
  if (Serial.availableForWrite() >= size) Serial.write(bytes, size);
}

}  // namespace hanoi

#endif
