// A queue of pulse frames, played at a rate that can ease to zero without leaving the path.
//
// This is hanoi_robot/drivers/playback.py, number for number. The two share test vectors.
#pragma once

#include "protocol.h"

namespace hanoi {

// A frame's pulse widths, and whether the joints stand still at it.
struct Point {
  uint16_t pulses_us[kMaxServos];
  bool at_rest;
};

class Playback {
 public:
  // Stand at this point, with nothing queued or executed.
  void start(const Point& first);
  // Add a point to the queue, which must not be full.
  void push(const Point& point);
  // Play 20 ms.
  void tick();
  void pause() { paused_ = true; }
  void resume() { paused_ = false; }
  // Halt without braking. A later resume eases in from this very spot.
  void freeze();
  void drop_queue();

  // This tick's width for one servo, interpolated between the last point and the next.
  uint16_t pulse_us(uint8_t servo) const;
  // The point that the next one pushed will follow.
  const Point& newest() const { return queued_ ? at(queued_ - 1) : passed_; }
  uint8_t queued() const { return queued_; }
  uint16_t executed() const { return executed_; }
  // How far from the point last passed to the next one, in 1024ths.
  uint16_t phase() const { return phase_; }
  bool full() const { return queued_ == kQueueFrames; }
  bool moving() const { return level_ > 0; }
  bool waiting_at_rest() const { return !queued_ && passed_.at_rest; }

 private:
  const Point& at(uint8_t place) const { return queue_[(head_ + place) % kQueueFrames]; }
  uint8_t next_level() const;
  bool may_use(uint16_t path) const;

  Point queue_[kQueueFrames] = {};
  Point passed_ = {};
  uint16_t executed_ = 0;
  uint16_t phase_ = 0;
  uint8_t head_ = 0;
  uint8_t queued_ = 0;
  uint8_t level_ = 0;
  bool paused_ = false;
};

}  // namespace hanoi
