#include "board.h"

namespace hanoi {
namespace {

constexpr uint8_t kHostSilentTicks = 50;  // One second.
constexpr uint8_t kTicksBetweenHellos = 10;

}  // namespace

void Board::receive(uint8_t byte) {
  if (!unpacker_.take(byte)) return;
  silent_ticks_ = 0;
  Reader message = unpacker_.message();
  switch (static_cast<Kind>(message.byte())) {
    case Kind::kHello:
      if (message.ended()) say_hello();
      return;
    case Kind::kVersion:
      if (message.ended()) send(Packer(Kind::kVersion).byte(kNewestVersion));
      return;
    case Kind::kEnergise:
      return on_energise(message);
    case Kind::kFrame:
      return on_frame(message);
    case Kind::kCommand:
      return on_command(message);
    case Kind::kPoll:
      return on_poll(message);
    default:
      return;
  }
}

void Board::tick() {
  if (!session_) {  // Until it is energised, the board announces that it has reset.
    if (!ticks_to_hello_) {
      say_hello();
      ticks_to_hello_ = kTicksBetweenHellos;
    }
    --ticks_to_hello_;
  }
  if (silent_ticks_ < kHostSilentTicks) {
    ++silent_ticks_;
  } else {
    arm_.lose_host();
  }
  arm_.tick();
}

// Begins a new session. A repeat of the present one is ignored.
void Board::on_energise(Reader& message) {
  const uint8_t session = message.byte();
  Setup setup = {};
  if (!setup.read(message) || !session || session == session_) return;
  session_ = session;
  frames_received_ = 0;
  commands_done_ = 0;
  arm_.energise(setup);
}

// Queues a frame, but only the one whose number comes next.
void Board::on_frame(Reader& message) {
  const uint16_t number = message.word();
  Point point = {};
  if (!arm_.setup().read_point(message, point)) return;
  if (number != static_cast<uint16_t>(frames_received_ + 1)) return;
  if (arm_.offer(point)) frames_received_ = number;
}

// Obeys a command, but only the one whose number comes next.
void Board::on_command(Reader& message) {
  const uint8_t number = message.byte();
  const Command command = static_cast<Command>(message.byte());
  if (!message.ended() || command < Command::kPause || command > Command::kRelease) return;
  if (number != static_cast<uint8_t>(commands_done_ + 1)) return;
  commands_done_ = number;
  arm_.obey(command);
}

// Answers with a status that repeats the poll's token.
void Board::on_poll(Reader& message) {
  const uint8_t token = message.byte();
  if (!message.ended()) return;
  Packer status(Kind::kStatus);
  status.byte(token)
      .byte(session_)
      .byte(commands_done_)
      .word(frames_received_)
      .word(arm_.playback().executed())
      .byte(static_cast<uint8_t>(arm_.mode()))
      .byte(arm_.playback().moving())
      .byte(static_cast<uint8_t>(arm_.latched().fault))
      .byte(arm_.latched().culprit);
  send(status);
}

void Board::say_hello() {
  Packer hello(Kind::kHello);
  for (const char* letter = "hanoi-robot"; *letter; ++letter) hello.byte(*letter);
  hello.byte(kOldestVersion).byte(session_).byte(kQueueFrames);
  send(hello);
}

void Board::send(Packer& packet) {
  const uint8_t size = packet.finish();
  hardware_.send(packet.bytes(), size);
}

}  // namespace hanoi
