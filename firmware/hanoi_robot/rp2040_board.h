// What a Pico adds to the protocol: it describes itself, and refuses pins that share a PWM output.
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
  static constexpr Kind kDescribe = static_cast<Kind>('D');

  void on_message(Reader message) {
    const Kind kind = static_cast<Kind>(message.byte());
    if (kind == kDescribe && message.ended()) describe();
    if (kind == Kind::kEnergise) check_outputs(message);
  }

  // A Pico outlasts its host, so the next host must be able to learn where it holds the arm.
  void describe() {
    Packer answer(kDescribe);
    for (uint8_t servo = 0; servo < kMaxServos; ++servo) answer.word(chip_.pulse_us(servo));
    for (const char* letter = "pico"; *letter; ++letter) answer.byte(*letter);
    const uint8_t size = answer.finish();
    chip_.send(answer.bytes(), size);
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
