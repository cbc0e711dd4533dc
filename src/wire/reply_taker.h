#pragma once

#include "wire/links.h"

namespace allot::wire {

// For a daemon's own calls, whose answers have one part.
class ReplyTaker final : public ReplySink {
 public:
  explicit ReplyTaker(std::function<void(const Reply&)> take) : take_(std::move(take)) {}

  void finish(const Reply& reply) override { take_(reply); }
  void send_part(const Reply& /*reply*/, std::function<void()> then) override { then(); }

 private:
  std::function<void(const Reply&)> take_;
};

}  // namespace allot::wire
