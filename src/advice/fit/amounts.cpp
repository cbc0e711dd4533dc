#include "advice/fit/amounts.h"

#include <algorithm>

#include "core/fit/bisect.h"

namespace allot::advice {
namespace {

using core::divide_up;

// A shell and its tools need this much, and the peak of a very short run may have been missed.
constexpr std::uint64_t kLeastMib = 50;

std::uint64_t enough_for(std::span<const Need> runs, std::uint64_t spare_percent) {
  const auto with_spare = [&](std::uint64_t amount) {
    return divide_up(amount * (100 + spare_percent), 100);
  };
  std::uint64_t highest_whole = 0;
  for (const Need& run : runs) highest_whole = std::max(highest_whole, run.was_stopped ? 0 : run.amount);
  std::uint64_t enough = with_spare(highest_whole);
  bool has_ended_since = false;
  for (const Need& run : runs) {
    has_ended_since = has_ended_since || !run.was_stopped;
    if (!run.was_stopped) continue;
    const bool is_known = has_ended_since || highest_whole > run.amount;
    enough = std::max(enough, is_known ? with_spare(run.amount) : 2 * run.amount);
  }
  return enough;
}

std::uint64_t round_up(std::uint64_t amount, std::uint64_t step) { return divide_up(amount, step) * step; }

}  // namespace

std::uint64_t memory_for(std::span<const Need> runs_mib) {
  return tidy_mib(std::max(kLeastMib, enough_for(runs_mib, 10)));
}

Minutes time_for(std::span<const Need> runs_s) {
  const std::uint64_t longest_s = std::ranges::max(runs_s, {}, &Need::amount).amount;
  const std::uint64_t minutes = divide_up(std::max(enough_for(runs_s, 25), longest_s + 30), 60);
  const std::uint64_t hours = minutes / 60;
  return Minutes(round_up(minutes, minutes < 30 ? 1 : (hours < 4 ? 5 : (hours < 24 ? 15 : 60))));
}

std::uint64_t tidy_mib(std::uint64_t mib) {
  if (mib % 1024 == 0 || mib / 1024 >= 16) return round_up(mib, 1024);
  return round_up(mib, mib < 200 ? 1 : (mib < 2000 ? 10 : 100));
}

MemoryRequest memory_request(const Job& job, const std::optional<Payload>& payload, std::uint64_t node_mib,
                             std::optional<std::uint32_t> cpus) {
  using Per = MemoryRequest::Per;
  const MemoryRequest own = job.request().resources.memory.value_or(MemoryRequest{});
  // A partition's default is for each CPU too, and was not the user's word.
  const bool is_default =
      payload && (payload->script + job.request().labels.submit_line).find("mem-per-") == std::string::npos;
  if (own.per == Per::node || own.mib == 0 || is_default || !job.run) return {Per::node, node_mib};
  const std::uint64_t units =
      cpus && own.per == Per::cpu ? *cpus : divide_up(most_memory_mib(job.run->placement), own.mib);
  return {own.per, tidy_mib(divide_up(node_mib, std::max<std::uint64_t>(1, units)))};
}

}  // namespace allot::advice
