#include "cli/sdiag/report.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <ctime>

#include "base/text/strings.h"
#include "cli/common/accounts_of_host.h"

namespace allot::cli::sdiag {
namespace {

using fmt::format;

// "Wed Dec 30 02:13:03 2026 (1798596783)"
std::string stamp(Instant time) {
  const std::time_t seconds = unix_seconds(time);
  std::tm parts{};
  std::array<char, 64> text{};
  if (::localtime_r(&seconds, &parts) != nullptr)
    std::strftime(text.data(), text.size(), "%a %b %d %H:%M:%S %Y", &parts);
  return format("{} ({})", text.data(), seconds);
}

long long microseconds(double seconds) { return std::llround(seconds * 1e6); }
double mean_of(double sum, std::uint64_t count) { return count == 0 ? 0 : sum / static_cast<double>(count); }

std::uint64_t ended_as(const Diagnostics& counts, std::initializer_list<JobState> states) {
  std::uint64_t sum = 0;
  for (const auto& [state, count] : counts.jobs_ended) {
    if (std::find(states.begin(), states.end(), state) != states.end()) sum += count;
  }
  return sum;
}

// As in Slurm, a job has "failed" only if the cluster failed it.
std::string jobs_text(const Diagnostics& counts) {
  using enum JobState;
  return format(
      "Jobs submitted: {}\nJobs started:   {}\nJobs completed: {}\nJobs canceled:  {}\nJobs failed:    {}\n",
      counts.jobs_submitted, counts.jobs_started,
      ended_as(counts, {completed, failed, timeout, out_of_memory}),
      ended_as(counts, {cancelled, deadline, preempted}), ended_as(counts, {node_fail}));
}

std::string timing_text(std::string_view heading, std::string_view noun, const Histogram& times) {
  return format(
      "{0} (microseconds):\n\tLast {1}:   {2}\n\tMax {1}:    {3}\n\tTotal {1}s: {4}\n\tMean {1}:   {5}\n",
      heading, noun, microseconds(times.last_s), microseconds(times.longest_s), times.count,
      microseconds(mean_of(times.sum_s, times.count)));
}

std::vector<CallTally> in_order(std::vector<CallTally> calls, CallOrder order) {
  const auto rank = [order](const CallTally& tally) {
    switch (order) {
      case CallOrder::id: return -static_cast<double>(tally.id);
      case CallOrder::total_time: return tally.sum_s;
      case CallOrder::mean_time: return mean_of(tally.sum_s, tally.count);
      case CallOrder::count: break;
    }
    return static_cast<double>(tally.count);
  };
  std::stable_sort(calls.begin(), calls.end(),
                   [&](const CallTally& a, const CallTally& b) { return rank(a) > rank(b); });
  return calls;
}

std::string figures_of(const CallTally& tally) {
  return format("count:{:<6} ave_time:{:<6} total_time:{}\n", tally.count,
                microseconds(mean_of(tally.sum_s, tally.count)), microseconds(tally.sum_s));
}

std::string calls_text(const Diagnostics& counts, CallOrder order) {
  std::string text = "Remote Procedure Call statistics by message type\n";
  for (const CallTally& tally : in_order(counts.calls_by_kind, order))
    text += format("\t{:<40}({:5}) {}", to_upper(printable(tally.kind)), tally.id, figures_of(tally));
  text += "\nRemote Procedure Call statistics by user\n";
  for (const CallTally& tally : in_order(counts.calls_by_user, order))
    text += format("\t{:<16}({:8}) {}", printable(user_name(UserId{tally.id})), tally.id, figures_of(tally));
  return text;
}

}  // namespace

std::string report_text(const wire::monitor::Diagnosis& diagnosis, CallOrder order, Instant now) {
  constexpr std::size_t kRuleWidth = 55;
  const Diagnostics& counts = diagnosis.since_reset;
  return join({format("{0}\nsdiag output at {1}\nData since      {2}\n{0}", std::string(kRuleWidth, '*'),
                      stamp(now), stamp(counts.since)),
               jobs_text(counts),
               format("Job states ts:  {}\nJobs pending:   {}\nJobs running:   {}\n", stamp(now),
                      diagnosis.pending_jobs, diagnosis.running_jobs),
               timing_text("Main schedule statistics", "cycle", counts.turns),
               timing_text("Commit statistics", "commit", counts.commits) +
                   format("\tFailed commits: {}\n", counts.failed_commits),
               calls_text(counts, order)},
              "\n");
}

}  // namespace allot::cli::sdiag
