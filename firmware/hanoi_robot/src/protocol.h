// The numbers of docs/protocol.md.
#pragma once

#include <stdint.h>

namespace hanoi {

constexpr uint8_t kOldestVersion = 1;  // Sent in the hello.
constexpr uint8_t kNewestVersion = 2;  // Sent in answer to a version message.
constexpr uint32_t kBaud = 115200;
constexpr uint16_t kTickUs = 20000;
constexpr uint8_t kMaxServos = 6;
constexpr uint8_t kQueueFrames = 48;
constexpr uint16_t kShortestPulseUs = 300;
constexpr uint16_t kLongestPulseUs = 2750;
constexpr uint8_t kNoPin = 255;

// The first byte of a message.
enum class Kind : uint8_t {
  kHello = 'H',
  kVersion = 'V',
  kEnergise = 'E',
  kFrame = 'F',
  kCommand = 'C',
  kPoll = 'P',
  kStatus = 'S',
};

enum class Command : uint8_t { kPause = 1, kResume, kStop, kClear, kRelease };

enum class Mode : uint8_t { kOff, kAccepted, kStarting, kOn };

enum class Fault : uint8_t {
  kNone,
  kStopped,
  kStopSwitch,
  kHostSilent,
  kOutOfRange,
  kStepTooLarge,
  kBadPin,
  kBadLimits,
  kOnTooLong,
};

// A fault, with the servo or the pin that it is about.
struct Verdict {
  Fault fault;
  uint8_t culprit;
};

constexpr Verdict kFine = {Fault::kNone, 0};

}  // namespace hanoi
