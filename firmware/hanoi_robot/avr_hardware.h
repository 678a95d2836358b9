// The pins, timers and serial port of an ATmega328P or ATmega2560 at 16 MHz.
#pragma once

#include "src/hardware.h"

namespace hanoi {

class AvrHardware : public Hardware {
 public:
  // Starts the serial port and the timers. No pin is driven yet.
  void begin();
  // Returns true once every 20 ms, in the gap between one round of pulses and the next.
  bool take_tick();
  // Sleeps until the next interrupt, unless a tick or a byte is waiting.
  void sleep_if_idle();

  bool can_use(uint8_t pin) const override;
  void make_output(uint8_t pin) override;
  void make_input(uint8_t pin) override;
  bool is_high(uint8_t pin) const override;
  void set_level(uint8_t pin, bool high) override;
  void set_pulse(uint8_t servo, uint8_t pin, uint16_t width_us) override;
  void set_power(uint8_t pin, Duty duty) override;
  void send(const uint8_t* bytes, uint8_t size) override;
};

}  // namespace hanoi
