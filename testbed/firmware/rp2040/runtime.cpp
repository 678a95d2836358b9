// The least that runs the sketch in rp2040js, in place of the arduino-pico core and the C library.
// It would not boot a real Pico: it has no second-stage loader, and sets no clock.

#include <Arduino.h>
#include <hardware/irq.h>

#include "rp2040_registers.h"

using hanoi::registers::at;
using Handler = void (*)();

// From image.ld. The emulator loads the whole image into RAM, which it has cleared.
extern "C" Handler constructors_start[], constructors_end[];
extern "C" void stack_top();

namespace {

constexpr unsigned kFirstIrqVector = 16;
constexpr unsigned kUartIrq = 20;
constexpr uintptr_t kNvicEnable = 0xe000e100;
constexpr uintptr_t kNvicDisable = 0xe000e180;
constexpr uintptr_t kUartData = 0x40034000;
constexpr uintptr_t kUartFlags = 0x40034018;
constexpr uintptr_t kUartInterruptMask = 0x40034038;
constexpr uint32_t kUartNothingReceived = 1 << 4;
constexpr uint32_t kUartReceiveInterrupt = 1 << 4;
constexpr int kBufferBytes = 256;  // So that a uint8_t wraps at its end.

volatile uint8_t received[kBufferBytes];
volatile uint8_t received_head;
volatile uint8_t received_tail;

void on_uart() {
  while (!(at(kUartFlags) & kUartNothingReceived)) {
    received[received_head] = at(kUartData);
    received_head = received_head + 1;
  }
}

void on_reset() {
  for (Handler* each = constructors_start; each != constructors_end; ++each) (*each)();
  setup();
  for (;;) loop();
}

}  // namespace

__attribute__((section(".vectors"), used)) Handler vectors[48] = {stack_top, on_reset};

void irq_set_exclusive_handler(unsigned irq, Handler handler) {
  vectors[kFirstIrqVector + irq] = handler;
}

void irq_set_enabled(unsigned irq, bool enabled) {
  at(enabled ? kNvicEnable : kNvicDisable) = 1UL << irq;
}

UartSerial Serial;

void UartSerial::begin(unsigned long) {
  at(kUartInterruptMask) = kUartReceiveInterrupt;
  irq_set_exclusive_handler(kUartIrq, on_uart);
  irq_set_enabled(kUartIrq, true);
}

int UartSerial::available() {
  return static_cast<uint8_t>(received_head - received_tail);
}

int UartSerial::read() {
  const uint8_t byte = received[received_tail];
  received_tail = received_tail + 1;
  return byte;
}

int UartSerial::availableForWrite() {
  return kBufferBytes;  // The emulator's UART sends at once.
}

size_t UartSerial::write(const uint8_t* bytes, size_t size) {
  for (size_t i = 0; i < size; ++i) at(kUartData) = bytes[i];
  return size;
}

extern "C" {

void* memset(void* target, int value, size_t size) {
  for (size_t i = 0; i < size; ++i) static_cast<uint8_t*>(target)[i] = value;
  return target;
}

void* memcpy(void* target, const void* source, size_t size) {
  const uint8_t* bytes = static_cast<const uint8_t*>(source);
  for (size_t i = 0; i < size; ++i) static_cast<uint8_t*>(target)[i] = bytes[i];
  return target;
}
}
