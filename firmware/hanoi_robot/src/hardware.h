// All that the portable core asks of a board.
#pragma once

#include "protocol.h"

namespace hanoi {

// How the servo power is chopped. An `off_us` of 0 is always on, and an `on_us` of 0 always off.
struct Duty {
  uint16_t on_us;
  uint16_t off_us;
};

class Hardware {
 public:
  // Whether this board has the pin, and it is free for a servo or a switch.
  virtual bool can_use(uint8_t pin) const = 0;
  // Make the pin an output, and drive it low.
  virtual void make_output(uint8_t pin) = 0;
  // Let the pin be read, with its pull-up on.
  virtual void make_input(uint8_t pin) = 0;
  virtual bool is_high(uint8_t pin) const = 0;
  // Drive an output high or low. It must be one that gets no pulses.
  virtual void set_level(uint8_t pin, bool high) = 0;
  // Repeat a pulse every tick; a width of 0 is none. A pulse under way is never cut short.
  virtual void set_pulse(uint8_t servo, uint8_t pin, uint16_t width_us) = 0;
  // Switch the servo power on, off, or chop it for a soft start.
  virtual void set_power(uint8_t pin, Duty duty) = 0;
  // Send all of the bytes or none of them, without waiting.
  virtual void send(const uint8_t* bytes, uint8_t size) = 0;

 protected:
  ~Hardware() = default;
};

}  // namespace hanoi
