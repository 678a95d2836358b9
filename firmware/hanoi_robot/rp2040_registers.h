// The few registers of the RP2040 that the firmware uses, as its data sheet names them.
//
// They are spelt out here so that the tests can build the same code without the Pico SDK.
#pragma once

#include <stdint.h>

namespace hanoi {
namespace registers {

using Register = volatile uint32_t;

inline Register& at(uintptr_t address) {
  return *reinterpret_cast<Register*>(address);
}

// A write to this alias sets bits, and leaves the register's other bits alone.
inline void set_bits(Register& target, uint32_t bits) {
  at(reinterpret_cast<uintptr_t>(&target) + 0x2000) = bits;
}

// IO_BANK0 chooses what drives each pin.
constexpr uint32_t kFunctionPwm = 4;
constexpr uint32_t kFunctionSio = 5;
inline Register& gpio_ctrl(uint8_t pin) { return at(0x40014004 + 8 * pin); }

// PADS_BANK0 sets each pin's electrical behaviour.
constexpr uint32_t kPadSchmitt = 1 << 1;
constexpr uint32_t kPadPullDown = 1 << 2;
constexpr uint32_t kPadPullUp = 1 << 3;
constexpr uint32_t kPadDrive4mA = 1 << 4;
constexpr uint32_t kPadInput = 1 << 6;
inline Register& pad(uint8_t pin) { return at(0x4001c004 + 4 * pin); }

// SIO reads and drives pins from software, with a bit for each.
inline Register& gpio_in() { return at(0xd0000004); }
inline Register& gpio_out_set() { return at(0xd0000014); }
inline Register& gpio_out_clr() { return at(0xd0000018); }
inline Register& gpio_oe_set() { return at(0xd0000024); }
inline Register& gpio_oe_clr() { return at(0xd0000028); }

// PWM has eight slices. Each is a counter with two outputs, and each output reaches two pins.
constexpr uint8_t kSlices = 8;
constexpr uint8_t kPwmOutputs = 2 * kSlices;
constexpr uint8_t kPwmWrapIrq = 4;
constexpr uint8_t kDivWholeShift = 4;
struct Slice {
  Register csr;
  Register div;
  Register ctr;
  Register cc;  // Output A's width in the low half, and B's in the high half.
  Register top;
};
inline Slice& slice(uint8_t number) { return reinterpret_cast<Slice*>(0x40050000)[number]; }
inline Register& pwm_en() { return at(0x400500a0); }
inline Register& pwm_intr() { return at(0x400500a4); }
inline Register& pwm_inte() { return at(0x400500a8); }

// TIMER counts microseconds. The SDK keeps alarm 3 for itself.
constexpr uint8_t kAlarm0Irq = 0;
constexpr uint32_t kAlarm0 = 1;
inline Register& timer_alarm0() { return at(0x40054010); }
inline Register& timer_armed() { return at(0x40054020); }
inline Register& timer_timerawl() { return at(0x40054028); }
inline Register& timer_intr() { return at(0x40054034); }
inline Register& timer_inte() { return at(0x40054038); }

// WATCHDOG restarts the blocks that PSM's WDSEL names.
constexpr uint32_t kWatchdogEnable = 1UL << 30;
constexpr uint32_t kWatchdogCountsPerUs = 2;  // Erratum RP2040-E1.
constexpr uint32_t kAllButOscillators = 0x1fffc;
inline Register& watchdog_ctrl() { return at(0x40058000); }
inline Register& watchdog_load() { return at(0x40058004); }
inline Register& psm_wdsel() { return at(0x40010008); }

}  // namespace registers
}  // namespace hanoi
