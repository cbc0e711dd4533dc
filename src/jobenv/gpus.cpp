#include "jobenv/gpus.h"

#include "base/text/strings.h"

namespace allot::jobenv {

Environment gpu_variables(const IndexSet& own, const GpuView& view) {
  std::vector<std::string> ordinals;
  std::vector<std::string> from_zero;
  for (const std::uint32_t gpu : own.values()) {
    from_zero.push_back(std::to_string(ordinals.size()));
    ordinals.push_back(std::to_string(gpu - view.fenced.intersection(IndexSet::range(0, gpu)).size()));
  }
  const std::string visible = join(view.under_rocm ? from_zero : ordinals, ",");
  Environment variables{"CUDA_VISIBLE_DEVICES=" + visible, "GPU_DEVICE_ORDINAL=" + visible,
                        "ROCR_VISIBLE_DEVICES=" + join(ordinals, ",")};
  // Left alone, CUDA counts the fastest first.
  if (!own.empty()) variables.emplace_back("CUDA_DEVICE_ORDER=PCI_BUS_ID");
  return variables;
}

std::optional<std::uint32_t> gpus_per_task(const ResourceRequest& job, const Environment& step) {
  for (const std::string_view variable : step) {
    if (!variable.starts_with("SLURM_GPUS_PER_TASK=")) continue;
    const auto count = parse_u32(variable.substr(variable.find_last_of("=:") + 1));  // "2" or "a100:2"
    if (count.value_or(0) > 0) return count;
  }
  if (job.gpus && job.gpus->per == GpuRequest::Per::task) return job.gpus->count;
  return job.tasks_per_gpu ? std::optional{1U} : std::nullopt;
}

}  // namespace allot::jobenv
