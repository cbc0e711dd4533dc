#include "sim/read/sources.h"

#include <fmt/core.h>

#include "base/text/strings.h"
#include "sim/read/lines.h"
#include "sim/read/sacct.h"
#include "sim/read/swf.h"

namespace allot::sim {
namespace {

// So that a large file of another kind is refused at once.
constexpr std::uint64_t kBadLinesBeforeAnyJob = 100;

tl::unexpected<Error> not_a_trace(const BadLine& first) {
  return fail(
      fmt::format("it is neither an SWF log nor the output of `sacct -P` with its heading; line {}: {}",
                  first.line, first.fault));
}

}  // namespace

Result<Trace> read_trace(const std::string& path) {
  Trace trace;
  SwfReader swf{trace};
  std::optional<SacctReader> sacct;
  bool is_first = true;
  const auto read = for_each_line(path, [&](std::string_view line, std::uint64_t number) -> Result<> {
    if (std::exchange(is_first, false) && !line.starts_with(';') && line.find('|') != std::string_view::npos)
      return SacctReader::open(trace, line).map([&](SacctReader reader) { sacct = std::move(reader); });
    sacct ? sacct->read(line, number) : swf.read(line, number);
    if (trace.jobs.size() > Trace::kMostJobs) return fail("it has over 20 million jobs; replay a part of it");
    if (!sacct && trace.jobs.empty() && !trace.bad_lines.empty() &&
        trace.skipped[Skip::malformed] > kBadLinesBeforeAnyJob)
      return not_a_trace(trace.bad_lines.front());
    return {};
  });
  ALLOT_TRY(read);
  if (!sacct && trace.jobs.empty() && !trace.bad_lines.empty()) return not_a_trace(trace.bad_lines.front());
  trace.sort();
  return trace;
}

void add_own_job(Trace& trace, const Job& job, const std::string& user) {
  if (!job.outcome) {
    ++trace.skipped[Skip::unfinished];
    return;
  }
  const JobRequest& request = job.request();
  // The cluster's jobs may take milliseconds.
  const Seconds run = job.run ? std::max(Seconds{1}, job.elapsed(job.outcome->time)) : Seconds{0};
  trace.add({.submitted = std::chrono::floor<Seconds>(job.eligible.value_or(job.submission->time)),
             .run = run,
             .limit = request.time_limit,
             .cpus = job.submission->asked.cpus,
             .user = trace.users.add(user),
             .account = trace.names.add(request.account),
             .partition = trace.names.add(job.run ? job.run->partition : ""),
             .qos = trace.names.add(request.qos),
             .resources = trace.resources.add(request.resources)});
}

}  // namespace allot::sim
