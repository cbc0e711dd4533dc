// Which jobs do the same work, and so say something of each other.
#pragma once

#include "model/job/job.h"

namespace allot::advice {

enum class Likeness : std::uint8_t {
  none,
  same_name,  // but its commands have changed
  same_work,  // the same commands, or under one name the same but for their numbers
};

// Only one user's jobs are ever alike.
[[nodiscard]] Likeness likeness(const Job& a, const Job& b);

}  // namespace allot::advice
