// The lines that Slurm's own supervisor adds to a job's standard error, which clients look for.
#pragma once

#include <string>

#include "model/orders.h"

namespace allot::supervisor {

// None of these ends in a newline.
[[nodiscard]] std::string error_line(std::string_view node, std::string_view text);
[[nodiscard]] std::string cancelled_line(std::string_view node, JobId job, StepId step, StopReason reason,
                                         Instant time);
[[nodiscard]] std::string oom_kill_line(std::string_view node, JobId job, StepId step, std::uint64_t kills);
[[nodiscard]] std::string memory_limit_line(std::string_view node, JobId job, StepId step,
                                            std::uint64_t limit_mib);

// Appends to a file of the user's from a child with the user's identity, since the kernel judges some writes
// by who makes them. Gives up on a file that blocks.
void write_as(const Identity& owner, int file, std::string_view text);

}  // namespace allot::supervisor
