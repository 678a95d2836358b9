// The rig as the host describes it: the pins, and the pulses that each servo may be given.
#pragma once

#include "hardware.h"
#include "packet.h"
#include "playback.h"

namespace hanoi {

struct Servo {
  uint8_t pin;
  uint16_t min_us;
  uint16_t max_us;
  uint16_t max_step_us;
  uint16_t first_us;  // 0: this servo gets no pulses.

  // A switch is off at its first width, which is one end of its range, and on at the other.
  uint16_t on_limit_ticks;  // 0 for a servo, which is not a switch.
  bool plain_pin;
  bool holds_disk;

  bool is_switch() const { return on_limit_ticks != 0; }
  uint16_t on_us() const { return first_us == min_us ? max_us : min_us; }
  // Returns whether this width is nearer to a switch's on width than to its off width.
  bool is_on(uint16_t width_us) const;
};

struct Setup {
  // Reads an energise message, after its session. Returns whether it had the right shape.
  bool read(Reader& message);
  // Reads a frame message, after its number. Returns whether it had the right length.
  bool read_point(Reader& message, Point& point) const;

  // Returns the fault in the pins, limits or first widths, if there is one.
  Verdict check(const Hardware& hardware) const;
  // Returns the fault if `to` is out of a servo's range, or too far from `from`.
  Verdict check_step(const Point& from, const Point& to) const;
  Point first_point() const;

  uint8_t power_pin;
  bool soft_start;
  uint8_t stop_pin;
  bool first_at_rest;
  uint8_t servo_count;
  Servo servos[kMaxServos];
};

}  // namespace hanoi
