// The messages of protocol.h and wire/calls.h, to and from what a stream carries.
#pragma once

#include "net/protocol.h"
#include "wire/framing.h"

namespace allot::net {

// gRPC has a length prefix of its own.
template <class Message>
[[nodiscard]] std::string encode(const Message& message) {
  return wire::to_frame(message).erase(0, sizeof(std::uint32_t));
}

template <class Message>
[[nodiscard]] Result<Message> decode(std::string_view bytes) {
  return wire::from_frame_body<Message>(bytes);
}

}  // namespace allot::net
