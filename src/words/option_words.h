// Requests as options of sbatch.
#pragma once

#include "model/job/request.h"

namespace allot {

[[nodiscard]] std::string as_option(const MemoryRequest& memory);  // "--mem-per-cpu=2G"
[[nodiscard]] std::string as_option(const GpuRequest& gpus);       // "--gres=gpu:a100:2"

// What can make a request too large. Each option has a fixed place, which is empty if it is not asked for.
[[nodiscard]] std::vector<std::string> size_options(const JobRequest& request);

}  // namespace allot
