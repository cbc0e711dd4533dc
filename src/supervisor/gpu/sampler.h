// A process that reads a run's GPUs through NVML, once a second. It is apart from the supervisor so that a
// stuck driver cannot hold up a time limit, and is no child of it so that it does not count as the job's.
#pragma once

#include "base/os/fd.h"
#include "host/supervision.h"
#include "supervisor/gpu/tally.h"

namespace allot::supervisor {

// Gives the socket on which the readings come. Closing that ends the sampler. There is none if the run has no
// GPU here that may be NVIDIA's. Requires: this process is not yet a subreaper.
[[nodiscard]] Fd start_gpu_sampler(const host::Assignment& assignment);

// One for each GPU. Does not wait: empty if none are ready, and nothing once the sampler is gone.
[[nodiscard]] std::optional<std::vector<GpuReading>> receive_gpu_readings(int socket);

}  // namespace allot::supervisor
