// How much memory and time to ask for, from what like runs have needed.
#pragma once

#include <span>

#include "model/job/job.h"

namespace allot::advice {

// So many of the latest like submissions are gone by.
inline constexpr std::size_t kRunsRemembered = 20;

// What one run took, in MiB or in seconds.
struct Need {
  std::uint64_t amount = 0;
  bool was_stopped = false;  // at that amount, so it needed more
};

// The highest peak and a tenth. A run that was killed asks for twice its limit, unless another has since
// shown how much is enough. Both require some runs, the newest first.
[[nodiscard]] std::uint64_t memory_for(std::span<const Need> runs_mib);
// The same with a quarter more, since run times vary with the node and its load.
[[nodiscard]] Minutes time_for(std::span<const Need> runs_s);

// Rounded up to a figure that reads well, by less than 7%.
[[nodiscard]] std::uint64_t tidy_mib(std::uint64_t mib);
// So much for each node, in the unit that the job's own options use: sbatch refuses a mix. `cpus` is the
// number on its fullest node, if that is to change.
[[nodiscard]] MemoryRequest memory_request(const Job& job, const std::optional<Payload>& payload,
                                           std::uint64_t node_mib,
                                           std::optional<std::uint32_t> cpus = std::nullopt);

}  // namespace allot::advice
