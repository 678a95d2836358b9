// The pins, timers and USB serial port of a Raspberry Pi Pico.
#pragma once

#include "src/hardware.h"
#include "src/setup.h"

namespace hanoi {

class Rp2040Hardware : public Hardware {
 public:
  // Starts the serial port, the timers and the watchdog. No pin is driven yet.
  void begin();
  // Returns true once every 20 ms, in the gap between one round of pulses and the next. Unless it
  // does so for half a second, the chip restarts.
  bool take_tick();
  // Sleeps until the next interrupt, unless a tick or a byte is waiting.
  void sleep_if_idle();
  // The width that this servo is being given, or 0.
  uint16_t pulse_us(uint8_t servo) const;
  // Makes `can_use` refuse a pin of this setup that would share its PWM output with another.
  void refuse_shared_output(const Setup& setup);

  bool can_use(uint8_t pin) const override;
  void make_output(uint8_t pin) override;
  void make_input(uint8_t pin) override;
  bool is_high(uint8_t pin) const override;
  void set_level(uint8_t pin, bool high) override;
  void set_pulse(uint8_t servo, uint8_t pin, uint16_t width_us) override;
  void set_power(uint8_t pin, Duty duty) override;
  void send(const uint8_t* bytes, uint8_t size) override;

 private:
  uint8_t refused_pin_ = kNoPin;
};

}  // namespace hanoi
