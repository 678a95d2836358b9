// Plays servo pulses that `hanoi-robot` streams over the serial port. For the Arduino Uno, Nano and
// Mega, and for the Raspberry Pi Pico with the arduino-pico core.
//
// There is nothing to edit: the host sends the pins and limits of its rig when it connects.
// The protocol is in docs/protocol.md.

#ifdef ARDUINO_ARCH_RP2040
#include "rp2040_board.h"

hanoi::Rp2040Hardware hardware;
hanoi::Rp2040Board board(hardware);
#else
#include "avr_hardware.h"
#include "src/board.h"

hanoi::AvrHardware hardware;
hanoi::Board board(hardware);
#endif

void setup() {
  hardware.begin();
}

void loop() {
  // An AVR's receive buffer fills in 5.5 ms, so nothing here may wait.
  if (Serial.available()) board.receive(Serial.read());
  board.watch_stop_switch();
  if (hardware.take_tick()) board.tick();
  hardware.sleep_if_idle();
}
