#include "playback.h"

namespace hanoi {
namespace {

constexpr uint32_t kOneFrame = 1024;  // The rate that plays one frame a tick.
constexpr uint8_t kEaseTicks = 22;    // From full rate to none.
// The path that must be queued before leaving a rest: twice the braking distance.
constexpr uint16_t kSettingOff = 24 * kOneFrame;

// The playback rate at an easing level: a smoothstep from 0 to kOneFrame.
constexpr uint16_t rate_at(uint32_t level) {
  return kOneFrame * level * level * (3 * kEaseTicks - 2 * level) /
         (kEaseTicks * kEaseTicks * kEaseTicks);
}

// The path that one tick at this level, and the braking after it, use up.
constexpr uint16_t runway_at(uint8_t level) {
  return level ? rate_at(level) + runway_at(level - 1) : 0;
}

// A table, because an AVR would spend a millisecond on these divisions at every tick.
constexpr uint16_t kRunways[kEaseTicks + 1] = {
    runway_at(0),  runway_at(1),  runway_at(2),  runway_at(3),  runway_at(4),  runway_at(5),
    runway_at(6),  runway_at(7),  runway_at(8),  runway_at(9),  runway_at(10), runway_at(11),
    runway_at(12), runway_at(13), runway_at(14), runway_at(15), runway_at(16), runway_at(17),
    runway_at(18), runway_at(19), runway_at(20), runway_at(21), runway_at(22),
};
static_assert(kRunways[kEaseTicks] == runway_at(kEaseTicks), "The table is too short");

}  // namespace

void Playback::start(const Point& first) {
  drop_queue();
  passed_ = first;
  executed_ = 0;
  paused_ = false;
}

void Playback::push(const Point& point) {
  queue_[(head_ + queued_) % kQueueFrames] = point;
  ++queued_;
}

void Playback::freeze() {
  paused_ = true;
  level_ = 0;
}

void Playback::drop_queue() {
  phase_ = 0;
  queued_ = 0;
  level_ = 0;
}

void Playback::tick() {
  level_ = next_level();
  phase_ += rate_at(level_);
  if (phase_ < kOneFrame) return;
  passed_ = at(0);
  head_ = (head_ + 1) % kQueueFrames;
  --queued_;
  ++executed_;
  phase_ -= kOneFrame;
  if (passed_.at_rest || !queued_) phase_ = 0;
}

uint16_t Playback::pulse_us(uint8_t servo) const {
  const uint32_t here = passed_.pulses_us[servo];
  const uint32_t there = at(0).pulses_us[servo];  // Has no weight when the queue is empty.
  return (here * (kOneFrame - phase_) + there * phase_ + kOneFrame / 2) / kOneFrame;
}

// Returns the highest easing level, within one step, from which it could still brake.
uint8_t Playback::next_level() const {
  if (!queued_) return 0;
  // Standing still needs no easing.
  if (passed_.at_rest && !phase_) return may_use(kSettingOff) ? kEaseTicks : 0;
  if (level_ < kEaseTicks && may_use(kRunways[level_ + 1])) return level_ + 1;
  if (level_ > 0 && !may_use(kRunways[level_])) return level_ - 1;
  return level_;
}

// Returns whether playback is unpaused, with this much path queued or a rest at its end.
bool Playback::may_use(uint16_t path) const {
  const uint32_t ahead = queued_ * kOneFrame - phase_;
  return !paused_ && (newest().at_rest || ahead >= path);
}

}  // namespace hanoi
