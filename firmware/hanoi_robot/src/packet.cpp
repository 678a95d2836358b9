#include "packet.h"

namespace hanoi {
namespace {

// CRC-16/CCITT-FALSE. Over a message followed by its own CRC, high byte first, it comes to zero.
constexpr uint16_t kCrcStart = 0xFFFF;
constexpr uint16_t kCrcPolynomial = 0x1021;
constexpr uint8_t kCrcBytes = 2;

uint16_t add_to_crc(uint16_t crc, uint8_t byte) {
  crc ^= static_cast<uint16_t>(byte) << 8;
  for (uint8_t bit = 0; bit < 8; ++bit) {
    const bool carry = crc & 0x8000;
    crc <<= 1;
    if (carry) crc ^= kCrcPolynomial;
  }
  return crc;
}

bool crc_holds(const uint8_t* bytes, uint8_t size) {
  uint16_t crc = kCrcStart;
  for (uint8_t i = 0; i < size; ++i) crc = add_to_crc(crc, bytes[i]);
  return crc == 0;
}

}  // namespace

uint8_t Reader::byte() {
  if (!left_) {
    overrun_ = true;
    return 0;
  }
  --left_;
  return *bytes_++;
}

uint16_t Reader::word() {
  const uint8_t low = byte();
  return static_cast<uint16_t>(byte()) << 8 | low;
}

bool Unpacker::take(uint8_t byte) {
  if (!byte) {  // A zero ends the packet.
    const bool whole = size_ > kCrcBytes && !block_left_ && !too_long_ && crc_holds(bytes_, size_);
    message_size_ = whole ? size_ - kCrcBytes : 0;
    size_ = 0;
    block_left_ = 0;
    begun_ = false;
    too_long_ = false;
    return whole;
  }
  if (block_left_) {
    append(byte);
    --block_left_;
  } else {  // A COBS length. Each but the first stands for a zero in the message.
    if (begun_) append(0);
    begun_ = true;
    block_left_ = byte - 1;
  }
  return false;
}

void Unpacker::append(uint8_t byte) {
  if (size_ < sizeof bytes_) {
    bytes_[size_++] = byte;
  } else {
    too_long_ = true;
  }
}

Packer::Packer(Kind kind) : crc_(kCrcStart) {
  bytes_[0] = 0;
  byte(static_cast<uint8_t>(kind));
}

Packer& Packer::byte(uint8_t value) {
  crc_ = add_to_crc(crc_, value);
  if (!value) {  // COBS: the block's first byte gets its length, and the next block starts here.
    bytes_[block_start_] = size_ - block_start_;
    block_start_ = size_;
  }
  bytes_[size_++] = value;
  return *this;
}

Packer& Packer::word(uint16_t value) {
  return byte(value & 0xFF).byte(value >> 8);
}

uint8_t Packer::finish() {
  const uint16_t crc = crc_;
  byte(crc >> 8).byte(crc & 0xFF).byte(0);
  return size_;
}

}  // namespace hanoi
