// Messages on a byte stream: each is its length in four little-endian bytes, then its encoding.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "base/result.h"

namespace allot::wire {

// Room for the largest script and environment together. A daemon takes no more from a command.
inline constexpr std::size_t kMaxRequestBytes = 16 << 20;
inline constexpr std::size_t kMaxReplyBytes = 256 << 20;

// These two exist for the message types that a source file names in ALLOT_WIRE_MESSAGE (instantiate.h).
template <class Message>
[[nodiscard]] std::string to_frame(const Message& message);
template <class Message>
[[nodiscard]] Result<Message> from_frame_body(std::string_view body);

// Collects bytes as they arrive, and gives back whole messages.
class FrameReader {
 public:
  explicit FrameReader(std::size_t max_frame_bytes) : max_frame_bytes_(max_frame_bytes) {}

  void feed(std::string_view bytes);
  [[nodiscard]] std::size_t buffered_bytes() const { return buffer_.size() - consumed_; }

  // Nothing if the next message is not whole yet. After an error the stream is of no further use.
  template <class Message>
  [[nodiscard]] Result<std::optional<Message>> next() {
    const auto body = next_body();
    ALLOT_TRY(body);
    if (!*body) return std::optional<Message>{};
    auto message = from_frame_body<Message>(**body);
    ALLOT_TRY(message);
    return std::optional<Message>{std::move(*message)};
  }

  // The same for a peer that is trusted and may be newer: passes over a message that cannot be decoded.
  template <class Message>
  [[nodiscard]] Result<std::optional<Message>> next_known() {
    while (true) {
      const auto body = next_body();
      ALLOT_TRY(body);
      if (!*body) return std::optional<Message>{};
      if (auto message = from_frame_body<Message>(**body)) return std::optional<Message>{std::move(*message)};
    }
  }

 private:
  [[nodiscard]] Result<std::optional<std::string_view>> next_body();

  std::size_t max_frame_bytes_;
  std::string buffer_;
  std::size_t consumed_ = 0;
};

[[nodiscard]] std::string with_length_prefix(std::string_view body);

}  // namespace allot::wire
