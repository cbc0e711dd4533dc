// The Standard Workload Format of the Parallel Workloads Archive: 18 numbers for each job, and comments after
// a semicolon. A job is its processors alone; its memory, queue and partition are passed over.
#pragma once

#include "sim/trace.h"

namespace allot::sim {

class SwfReader {
 public:
  // Refers to the trace.
  explicit SwfReader(Trace& trace) : trace_(trace) {}

  void read(std::string_view line, std::uint64_t number);

 private:
  void read_comment(std::string_view comment);

  Trace& trace_;
  Instant origin_;
};

}  // namespace allot::sim
