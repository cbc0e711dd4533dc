// Decides when a job's owner is due a mail.
#pragma once

#include "core/life/state.h"

namespace allot::core {

// Adds the letters that a change of a record calls for. Requires: the indexes have followed it.
void note_letters(State& state, const JobPtr& before, const JobPtr& after);

// The next mail on how much of its time a running job has used.
struct Reminder {
  Instant time = Instant::max();  // if there is none
  std::uint32_t percent = 0;
};
[[nodiscard]] Reminder next_reminder(const Job& job);

}  // namespace allot::core
