#include "setup.h"

namespace hanoi {
namespace {

uint16_t distance(uint16_t one, uint16_t other) {
  return one > other ? one - other : other - one;
}

// Returns a fault for the first pin that this board cannot use, or that is used twice.
Verdict check_pins(const Setup& setup, const Hardware& hardware) {
  uint8_t pins[kMaxServos + 2];
  uint8_t count = 0;
  for (; count < setup.servo_count; ++count) pins[count] = setup.servos[count].pin;
  if (setup.power_pin != kNoPin) pins[count++] = setup.power_pin;
  if (setup.stop_pin != kNoPin) pins[count++] = setup.stop_pin;
  for (uint8_t i = 0; i < count; ++i) {
    if (!hardware.can_use(pins[i])) return {Fault::kBadPin, pins[i]};
    for (uint8_t earlier = 0; earlier < i; ++earlier) {
      if (pins[earlier] == pins[i]) return {Fault::kBadPin, pins[i]};
    }
  }
  return kFine;
}

}  // namespace

bool Servo::is_on(uint16_t width_us) const {
  return distance(width_us, first_us) > distance(width_us, on_us());
}

bool Setup::read(Reader& message) {
  power_pin = message.byte();
  soft_start = message.byte();
  stop_pin = message.byte();
  first_at_rest = message.byte();
  servo_count = message.byte();
  if (!servo_count || servo_count > kMaxServos) return false;
  for (uint8_t i = 0; i < servo_count; ++i) {
    Servo& servo = servos[i];
    servo.pin = message.byte();
    servo.min_us = message.word();
    servo.max_us = message.word();
    servo.max_step_us = message.word();
    servo.first_us = message.word();
  }
  while (message.has_more()) {
    const uint8_t place = message.byte();
    if (place >= servo_count) return false;
    Servo& servo = servos[place];
    servo.on_limit_ticks = message.word();
    servo.plain_pin = message.byte();
    servo.holds_disk = message.byte();
    if (!servo.on_limit_ticks) return false;
  }
  return message.ended();
}

bool Setup::read_point(Reader& message, Point& point) const {
  point.at_rest = message.byte();
  for (uint8_t i = 0; i < servo_count; ++i) {
    const uint16_t pulse_us = message.word();
    point.pulses_us[i] = servos[i].first_us ? pulse_us : 0;
  }
  return message.ended();
}

Verdict Setup::check(const Hardware& hardware) const {
  const Verdict pins = check_pins(*this, hardware);
  if (pins.fault != Fault::kNone) return pins;
  for (uint8_t i = 0; i < servo_count; ++i) {
    const Servo& servo = servos[i];
    const bool starts_between = servo.min_us < servo.first_us && servo.first_us < servo.max_us;
    if (servo.min_us < kShortestPulseUs || servo.max_us > kLongestPulseUs ||
        servo.min_us > servo.max_us || (servo.is_switch() && starts_between)) {
      return {Fault::kBadLimits, i};
    }
  }
  const Point first = first_point();
  return check_step(first, first);
}

Verdict Setup::check_step(const Point& from, const Point& to) const {
  for (uint8_t i = 0; i < servo_count; ++i) {
    const Servo& servo = servos[i];
    if (!servo.first_us) continue;
    const uint16_t here = from.pulses_us[i];
    const uint16_t there = to.pulses_us[i];
    if (there < servo.min_us || there > servo.max_us) return {Fault::kOutOfRange, i};
    if (distance(here, there) > servo.max_step_us) return {Fault::kStepTooLarge, i};
  }
  return kFine;
}

Point Setup::first_point() const {
  Point point = {};
  point.at_rest = first_at_rest;
  for (uint8_t i = 0; i < servo_count; ++i) point.pulses_us[i] = servos[i].first_us;
  return point;
}

}  // namespace hanoi
