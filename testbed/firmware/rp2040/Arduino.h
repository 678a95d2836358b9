// Stands in for the arduino-pico core, with only what the sketch calls. `Serial` is UART0, not USB.
#pragma once

#include <stddef.h>
#include <stdint.h>

class UartSerial {
 public:
  void begin(unsigned long baud);
  int available();
  int read();
  int availableForWrite();
  size_t write(const uint8_t* bytes, size_t size);
};

extern UartSerial Serial;

inline void noInterrupts() {
  __asm__ volatile("cpsid i" ::: "memory");
}

inline void interrupts() {
  __asm__ volatile("cpsie i" ::: "memory");
}

void setup();
void loop();
