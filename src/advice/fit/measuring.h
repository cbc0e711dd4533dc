// The steps of fit(): each looks at one resource, and changes the request.
#pragma once

#include "advice/fit/fit.h"

namespace allot::advice {

struct Measuring {
  const Fitting& fitting;
  std::vector<const HistoryRow*> runs;  // those of the size that is advised; never empty
  JobRequest request;
  Fit& fit;
  std::optional<std::uint32_t> cpus_on_node;  // if they are to change

  [[nodiscard]] bool any_completed() const;
  [[nodiscard]] bool any_memory_measured() const;
};

// In this order, since memory may be asked for by the CPU.
void fit_cpus(Measuring& measuring);
void fit_gpus(Measuring& measuring);
void fit_memory(Measuring& measuring);
void fit_time(Measuring& measuring);

[[nodiscard]] bool is_memory_measured(const HistoryRow& run);
[[nodiscard]] std::uint64_t peak_bytes(const HistoryRow& run);
[[nodiscard]] bool ran_out_of_memory(const HistoryRow& run);

}  // namespace allot::advice
