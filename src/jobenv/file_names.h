// The names of a job's files, from patterns such as "logs/%x-%j.out".
#pragma once

#include <string>
#include <string_view>

#include "model/job/job.h"

namespace allot::jobenv {

// What a pattern may refer to, besides the job.
struct Whereabouts {
  std::string_view user_name;
  StepId step = StepId::batch;
  std::string_view node;
  std::uint32_t node_index = 0;
  std::uint32_t task = 0;
};

[[nodiscard]] std::string expand_pattern(std::string_view pattern, const Job& job, const Whereabouts& where);

// Whether the name differs from task to task or from node to node (%t, %n, %N).
[[nodiscard]] bool varies_within_step(std::string_view pattern);

// A batch script's three files as absolute paths, with Slurm's defaults. Also for a job that has not started.
[[nodiscard]] JobFiles batch_files(const Job& job, std::string_view user_name);

}  // namespace allot::jobenv
