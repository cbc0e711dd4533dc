// The history of a node, or of the whole cluster.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "base/time.h"

namespace allot {

// Means over the period that begins at `time`. For a cluster they are sums over its compute nodes.
struct HistoryPoint {
  Instant time;
  Seconds period{0};

  // In hundredths of a node, so that a mean can be a part of one.
  std::uint64_t nodes_up = 0;  // on, answering, and neither drained nor down
  std::uint64_t nodes_off = 0;
  std::uint64_t nodes_out = 0;  // all the others

  // In hundredths of a CPU or a GPU.
  std::uint64_t cpus = 0;
  std::uint64_t allocated_cpus = 0;
  std::uint64_t gpus = 0;
  std::uint64_t allocated_gpus = 0;
  std::uint64_t memory_mib = 0;
  std::uint64_t allocated_memory_mib = 0;

  // Absent where nothing was measured.
  std::optional<std::uint64_t> load;       // these three are in hundredths too
  std::optional<std::uint64_t> busy_cpus;  // the machine's real ones, up to as many as the site declares
  std::optional<std::uint64_t> busy_gpus;
  std::optional<std::uint64_t> available_memory_mib;
  std::optional<std::uint64_t> received_bytes_per_s;
  std::optional<std::uint64_t> sent_bytes_per_s;

  std::uint64_t running_jobs = 0;  // these two: only for a cluster
  std::uint64_t pending_jobs = 0;

  static void fields(auto& s, auto& f) {
    f(1, s.time)(2, s.period)(3, s.nodes_up)(4, s.nodes_off)(5, s.nodes_out)(6, s.cpus)(7, s.allocated_cpus);
    f(8, s.gpus)(9, s.allocated_gpus)(10, s.memory_mib)(11, s.allocated_memory_mib)(12, s.load);
    f(13, s.busy_cpus)(14, s.busy_gpus)(15, s.available_memory_mib)(16, s.received_bytes_per_s);
    f(17, s.sent_bytes_per_s)(18, s.running_jobs)(19, s.pending_jobs);
  }
};

// Oldest first, and at most a few hundred. There is a gap where the controller was away.
struct HistorySeries {
  std::vector<HistoryPoint> points;

  static void fields(auto& s, auto& f) { f(1, s.points); }
};

}  // namespace allot
