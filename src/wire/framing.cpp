#include "wire/framing.h"

#include <endian.h>

#include <cstdint>
#include <cstring>

namespace allot::wire {
namespace {

constexpr std::size_t kPrefixBytes = sizeof(std::uint32_t);

}  // namespace

std::string with_length_prefix(std::string_view body) {
  const std::uint32_t length = htole32(static_cast<std::uint32_t>(body.size()));
  std::string frame(kPrefixBytes, '\0');
  std::memcpy(frame.data(), &length, kPrefixBytes);
  frame += body;
  return frame;
}

void FrameReader::feed(std::string_view bytes) {
  buffer_.erase(0, consumed_);
  consumed_ = 0;
  buffer_ += bytes;
}

Result<std::optional<std::string_view>> FrameReader::next_body() {
  if (buffered_bytes() < kPrefixBytes) return std::nullopt;
  std::uint32_t length = 0;
  std::memcpy(&length, buffer_.data() + consumed_, kPrefixBytes);
  length = le32toh(length);
  if (length > max_frame_bytes_) {
    return fail("a message of " + std::to_string(length) + " bytes is over the limit of " +
                std::to_string(max_frame_bytes_));
  }
  if (buffered_bytes() - kPrefixBytes < length) return std::nullopt;
  const std::string_view body{buffer_.data() + consumed_ + kPrefixBytes, length};
  consumed_ += kPrefixBytes + length;
  return body;
}

}  // namespace allot::wire
