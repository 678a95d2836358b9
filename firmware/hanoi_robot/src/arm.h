// Drives the servos, the tool's switches and the power pin, and latches the faults that halt them.
#pragma once

#include "hardware.h"
#include "playback.h"
#include "setup.h"

namespace hanoi {

class Arm {
 public:
  explicit Arm(Hardware& hardware) : hardware_(hardware) {}

  // Release the arm, then start afresh at the next tick unless the setup is refused.
  void energise(const Setup& setup);
  // Queue a point, unless there is no room or it is refused. Returns whether it was queued.
  bool offer(const Point& point);
  // Carry out one of the host's commands. None has an effect while the arm is off.
  void obey(Command command);
  // Freeze and latch a fault if the stop switch is open.
  void watch_stop_switch();
  // The host has fallen silent: brake and latch a fault, unless the arm waits at rest.
  void lose_host();
  // Play 20 ms, and set every output for the next round of pulses.
  void tick();

  const Setup& setup() const { return setup_; }
  const Playback& playback() const { return playback_; }
  Mode mode() const { return mode_; }
  Verdict latched() const { return latched_; }

 private:
  void release();
  void end_pulses();
  void break_path(Verdict verdict);
  bool time_switch(uint8_t place);
  void set_switch(uint8_t place, bool on);
  void claim_pins();
  void raise_power();
  void set_power(Duty duty);
  void latch(Verdict verdict);
  bool stop_switch_open() const;
  bool pins_claimed() const { return mode_ >= Mode::kStarting; }

  Hardware& hardware_;
  Setup setup_ = {};
  Playback playback_;
  Mode mode_ = Mode::kOff;
  Verdict latched_ = kFine;
  uint16_t starting_ticks_ = 0;
  uint16_t on_ticks_[kMaxServos] = {};  // How long each switch has been on.
  uint8_t off_pulses_left_ = 0;  // After a release, until the switch modules' pulses end.
  bool path_broken_ = false;  // A frame was refused or a disk let go, so no more can be played.
};

}  // namespace hanoi
