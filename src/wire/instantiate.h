// For the one source file that compiles the encoder and decoder of a message type.
#pragma once

#include "base/codec.h"
#include "wire/framing.h"

namespace allot::wire {

template <class Message>
std::string to_frame(const Message& message) {
  return with_length_prefix(codec::encode(message));
}

template <class Message>
Result<Message> from_frame_body(std::string_view body) {
  return codec::decode<Message>(body);
}

}  // namespace allot::wire

// NOLINTBEGIN(bugprone-macro-parentheses): the argument is a type
#define ALLOT_WIRE_MESSAGE(Message)                           \
  template std::string allot::wire::to_frame(const Message&); \
  template allot::Result<Message> allot::wire::from_frame_body(std::string_view)
// NOLINTEND(bugprone-macro-parentheses)
