// Messages on the wire: a CRC-16 is added, COBS removes the zeros, and a zero stands at each end.
#pragma once

#include "protocol.h"

namespace hanoi {

// An energise: a head of 7 bytes, then 9 for each servo and 5 more if it is a switch.
constexpr uint8_t kLongestMessage = 7 + (9 + 5) * kMaxServos;

// Takes little-endian numbers from a message. Past the end it gives zeros, and `ended` is false.
class Reader {
 public:
  Reader(const uint8_t* bytes, uint8_t size) : bytes_(bytes), left_(size) {}
  uint8_t byte();
  uint16_t word();
  // Whether the message was exactly as long as what has been taken.
  bool ended() const { return !left_ && !overrun_; }
  bool has_more() const { return left_; }

 private:
  const uint8_t* bytes_;
  uint8_t left_;
  bool overrun_ = false;
};

// Finds whole, undamaged messages in a stream of bytes.
class Unpacker {
 public:
  // Returns whether this byte completed a message, which lasts until the next call.
  bool take(uint8_t byte);
  Reader message() const { return Reader(bytes_, message_size_); }

 private:
  void append(uint8_t byte);

  uint8_t bytes_[kLongestMessage + 2] = {};  // With the CRC.
  uint8_t size_ = 0;
  uint8_t message_size_ = 0;
  uint8_t block_left_ = 0;  // Plain bytes before the next COBS length.
  bool begun_ = false;
  bool too_long_ = false;
};

// Builds the packet for one message.
class Packer {
 public:
  explicit Packer(Kind kind);
  Packer& byte(uint8_t value);
  Packer& word(uint16_t value);
  // Ends the packet. Returns its size.
  uint8_t finish();
  const uint8_t* bytes() const { return bytes_; }

 private:
  uint8_t bytes_[kLongestMessage + 5];  // With two zeros, a COBS length and the CRC.
  uint8_t size_ = 2;
  uint8_t block_start_ = 1;
  uint16_t crc_;
};

}  // namespace hanoi
