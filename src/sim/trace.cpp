#include "sim/trace.h"

#include <algorithm>

#include "base/text/strings.h"

namespace allot::sim {

void Trace::add(TraceJob job) {
  if (job.run <= Seconds{0}) {
    ++skipped[Skip::no_run_time];
  } else if (job.limit && *job.limit <= Seconds{0}) {
    ++skipped[Skip::no_time_limit];
  } else if (job.cpus == 0) {
    ++skipped[Skip::no_processors];
  } else {
    job.run = std::min(job.run, job.limit.value_or(job.run));
    job.most_cpus = std::max(job.most_cpus, job.cpus);
    jobs.push_back(job);
  }
}

void Trace::note_bad_line(std::uint64_t line, std::string_view fault) {
  constexpr std::size_t kLongestFault = 160;
  ++skipped[Skip::malformed];
  if (bad_lines.size() < kMostBadLines)
    bad_lines.push_back({line, printable(fault.substr(0, kLongestFault))});
}

void Trace::sort() {
  std::stable_sort(jobs.begin(), jobs.end(),
                   [](const TraceJob& a, const TraceJob& b) { return a.submitted < b.submitted; });
}

}  // namespace allot::sim
