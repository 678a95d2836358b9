// What a Pico adds to the protocol: it tells its name, and refuses pins that share a PWM output.
#pragma once

#include "rp2040_hardware.h"
#include "src/board.h"

namespace hanoi {

class Rp2040Board : public Board {
 public:
  explicit Rp2040Board(Rp2040Hardware& hardware) : Board(hardware), chip_(hardware) {}

  // Take one byte from the serial port. A message is seen here before `Board` acts on it.
  void receive(uint8_t byte) {
    if (preview_.take(byte)) on_message(preview_.message());
    Board::receive(byte);
  }

 private:
  static constexpr Kind kName = static_cast<Kind>('N');

  void on_message(Reader message) {
    const Kind kind = static_cast<Kind>(message.byte());
    if (kind == kName && message.ended()) say_name();
    if (kind == Kind::kEnergise) check_outputs(message);
  }

  void say_name() {
    Packer name(kName);
    for (const char* letter = "pico"; *letter; ++letter) name.byte(*letter);
    const uint8_t size = name.finish();
    chip_.send(name.bytes(), size);
  }

  void check_outputs(Reader& energise) {
    energise.byte();  // The session.
    Setup setup = {};
    if (setup.read(energise)) chip_.refuse_shared_output(setup);
  }

  Rp2040Hardware& chip_;
  Unpacker preview_;
};

}  // namespace hanoi
