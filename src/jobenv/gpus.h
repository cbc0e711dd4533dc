// The variables that tell CUDA, ROCm and OpenCL which GPUs a process is to use.
#pragma once

#include "jobenv/variables.h"

namespace allot::jobenv {

// A node's GPUs as one job finds them. They are numbered in the order of their PCI addresses.
struct GpuView {
  IndexSet fenced;          // cannot be opened, so a runtime numbers the others as if these were not there
  bool under_rocm = false;  // there the other variables choose among what ROCR_VISIBLE_DEVICES leaves
};

// For a process that is to see `own` and no others. That may be none.
[[nodiscard]] Environment gpu_variables(const IndexSet& own, const GpuView& view);

// How many GPUs each task of a step has to itself. Nothing if every task sees all of the step's.
[[nodiscard]] std::optional<std::uint32_t> gpus_per_task(const ResourceRequest& job, const Environment& step);

}  // namespace allot::jobenv
