#include "arm.h"

namespace hanoi {
namespace {

constexpr Duty kPowerOff = {0, 1};
constexpr Duty kPowerOn = {1, 0};

// The Braccio shield's soft start, as Arduino's own library times it. The servos creep to their
// first pulses on a sixth of the power.
constexpr Duty kEarlyDuty = {80, 450};
constexpr Duty kLateDuty = {75, 430};
constexpr uint16_t kEarlyTicks = 100;
constexpr uint16_t kSoftStartTicks = 300;

// A switch module may stay as it is when its pulses end, so after a release it is told to go off.
constexpr uint8_t kOffPulses = 5;

}  // namespace

void Arm::energise(const Setup& setup) {
  release();
  if (off_pulses_left_) end_pulses();
  playback_.start(setup.first_point());
  latched_ = setup.check(hardware_);
  if (latched_.fault != Fault::kNone) return;
  setup_ = setup;
  mode_ = Mode::kAccepted;
}

bool Arm::offer(const Point& point) {
  if (mode_ == Mode::kOff || path_broken_ || playback_.full()) return false;
  const Verdict verdict = setup_.check_step(playback_.newest(), point);
  if (verdict.fault == Fault::kNone) {
    playback_.push(point);
    return true;
  }
  break_path(verdict);
  return false;
}

void Arm::obey(Command command) {
  if (mode_ == Mode::kOff) return;
  switch (command) {
    case Command::kPause:
      return playback_.pause();
    case Command::kResume:
      if (latched_.fault == Fault::kNone) playback_.resume();
      return;
    case Command::kStop:
      playback_.freeze();
      return latch({Fault::kStopped, 0});
    case Command::kClear:
      if (!path_broken_) latched_ = kFine;
      return watch_stop_switch();
    case Command::kRelease:
      return release();
  }
}

void Arm::watch_stop_switch() {
  if (!stop_switch_open()) return;
  playback_.freeze();
  latch({Fault::kStopSwitch, setup_.stop_pin});
}

void Arm::lose_host() {
  if (mode_ != Mode::kOff && !playback_.waiting_at_rest()) latch({Fault::kHostSilent, 0});
}

void Arm::tick() {
  // Pins change roles only here, between two rounds of pulses.
  if (mode_ == Mode::kAccepted) claim_pins();
  if (off_pulses_left_) {
    --off_pulses_left_;
    if (!off_pulses_left_) end_pulses();
  }
  if (mode_ == Mode::kOff) return;
  if (mode_ == Mode::kOn) playback_.tick();
  for (uint8_t i = 0; i < setup_.servo_count; ++i) {
    if (setup_.servos[i].is_switch()) {
      set_switch(i, time_switch(i));
    } else {
      hardware_.set_pulse(i, setup_.servos[i].pin, playback_.pulse_us(i));
    }
  }
  if (mode_ == Mode::kStarting) raise_power();
}

// Counts a tick of this switch's on-time. Returns whether it should be on: not past its limit.
bool Arm::time_switch(uint8_t place) {
  const Servo& servo = setup_.servos[place];
  if (!servo.is_on(playback_.pulse_us(place))) {
    on_ticks_[place] = 0;
    return false;
  }
  if (on_ticks_[place] < servo.on_limit_ticks) {
    ++on_ticks_[place];
    return true;
  }
  if (servo.holds_disk) break_path({Fault::kOnTooLong, place});
  return false;
}

// Sets a switch's pin level, or the width of the pulses to its module.
void Arm::set_switch(uint8_t place, bool on) {
  const Servo& servo = setup_.servos[place];
  if (servo.plain_pin) return hardware_.set_level(servo.pin, on);
  hardware_.set_pulse(place, servo.pin, on ? servo.on_us() : servo.first_us);
}

// Brakes with a fault after which no more frames are taken in this session.
void Arm::break_path(Verdict verdict) {
  path_broken_ = true;
  latched_ = verdict;  // It cannot be cleared, so it outranks a fault that can.
  playback_.pause();
}

// Ends the pulses on every pin, a switch module's included.
void Arm::end_pulses() {
  off_pulses_left_ = 0;
  for (uint8_t i = 0; i < setup_.servo_count; ++i) hardware_.set_pulse(i, setup_.servos[i].pin, 0);
}

// Switches the power, the servos and the tool off, and drops the queue and any fault.
void Arm::release() {
  if (pins_claimed()) {
    set_power(kPowerOff);
    for (uint8_t i = 0; i < setup_.servo_count; ++i) {
      if (setup_.servos[i].is_switch()) {
        set_switch(i, false);
        off_pulses_left_ = kOffPulses + 1;
      } else {
        hardware_.set_pulse(i, setup_.servos[i].pin, 0);
      }
    }
  }
  playback_.drop_queue();
  mode_ = Mode::kOff;
  latched_ = kFine;
  path_broken_ = false;
}

// Configures the setup's pins and begins the start, unless the stop switch is open.
void Arm::claim_pins() {
  for (uint8_t i = 0; i < setup_.servo_count; ++i) hardware_.make_output(setup_.servos[i].pin);
  if (setup_.power_pin != kNoPin) hardware_.make_output(setup_.power_pin);
  if (setup_.stop_pin != kNoPin) hardware_.make_input(setup_.stop_pin);
  mode_ = Mode::kStarting;
  starting_ticks_ = 0;
  if (stop_switch_open()) {  // Servos jump to their first pulse, so the door must be shut.
    release();
    latched_ = {Fault::kStopSwitch, setup_.stop_pin};
  }
}

// Steps the servo power towards fully on. It comes a tick after the first pulses, so that no servo
// wakes without a target.
void Arm::raise_power() {
  const uint16_t ticks = starting_ticks_;
  ++starting_ticks_;
  const bool soft = setup_.soft_start && setup_.power_pin != kNoPin;
  if (ticks > (soft ? kSoftStartTicks : 0)) {
    set_power(kPowerOn);
    mode_ = Mode::kOn;
  } else if (ticks == 1) {
    set_power(kEarlyDuty);
  } else if (ticks == 1 + kEarlyTicks) {
    set_power(kLateDuty);
  }
}

void Arm::set_power(Duty duty) {
  if (setup_.power_pin != kNoPin) hardware_.set_power(setup_.power_pin, duty);
}

// Brakes, and records this fault unless one is already latched.
void Arm::latch(Verdict verdict) {
  playback_.pause();
  if (latched_.fault == Fault::kNone) latched_ = verdict;
}

// The switch is closed to ground when all is well, so a broken wire stops the arm too.
bool Arm::stop_switch_open() const {
  return pins_claimed() && setup_.stop_pin != kNoPin && hardware_.is_high(setup_.stop_pin);
}

}  // namespace hanoi
