// For a FrameReader whose owner decodes the message later.
#pragma once

#include "wire/framing.h"

namespace allot::wire {

struct Undecoded {
  std::string body;
};

template <>
inline Result<Undecoded> from_frame_body(std::string_view body) {
  return Undecoded{std::string{body}};
}

}  // namespace allot::wire
