// The board's side of the protocol: it takes each message once and in order, and answers polls.
#pragma once

#include "arm.h"
#include "hardware.h"
#include "packet.h"

namespace hanoi {

class Board {
 public:
  explicit Board(Hardware& hardware) : hardware_(hardware), arm_(hardware) {}

  // Take one byte from the serial port, and act on any message that it completes.
  void receive(uint8_t byte);
  // Call as often as possible.
  void watch_stop_switch() { arm_.watch_stop_switch(); }
  // Call every 20 ms, between two rounds of pulses.
  void tick();

 private:
  void on_energise(Reader& message);
  void on_frame(Reader& message);
  void on_command(Reader& message);
  void on_poll(Reader& message);
  void say_hello();
  void send(Packer& packet);

  Hardware& hardware_;
  Arm arm_;
  Unpacker unpacker_;
  uint8_t session_ = 0;  // Zero only after a reset, which is how the host notices one.
  uint8_t commands_done_ = 0;
  uint16_t frames_received_ = 0;
  uint8_t silent_ticks_ = 0;
  uint8_t ticks_to_hello_ = 0;
};

}  // namespace hanoi
