// What sdiag prints. Where Slurm has the same figure, its line is spelt as there, since monitoring scripts
// read it.
#pragma once

#include <string>

#include "wire/monitor.h"

namespace allot::cli::sdiag {

enum class CallOrder : std::uint8_t { count, id, total_time, mean_time };

[[nodiscard]] std::string report_text(const wire::monitor::Diagnosis& diagnosis, CallOrder order,
                                      Instant now);

}  // namespace allot::cli::sdiag
