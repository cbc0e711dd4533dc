#include "advice/curves.h"

#include <algorithm>
#include <cmath>

namespace allot::advice {
namespace {

using Samples = std::vector<Sample>;

constexpr Seconds kShortestWindow{2};
constexpr std::size_t kLeastLeakSamples = 5;
constexpr std::uint64_t kLeastLeakBytes = 16 << 20;

double ratio(Millis part, Millis whole) {
  return static_cast<double>(part.count()) / static_cast<double>(std::max<Millis::rep>(1, whole.count()));
}

// Of a total that grows, over windows of a twentieth of the run, so that a short burst does not count.
double highest_rate(const Samples& samples, Millis (*total)(const Sample&)) {
  if (samples.empty()) return 0;
  const Millis window = std::max<Millis>(kShortestWindow, samples.back().since_start / 20);
  double highest = ratio(total(samples.back()), samples.back().since_start);
  Sample from;
  for (std::size_t first = 0, last = 0; last < samples.size(); ++last) {
    for (; samples[last].since_start - samples[first].since_start >= window; ++first) from = samples[first];
    const Millis span = samples[last].since_start - from.since_start;
    if (span >= window) highest = std::max(highest, ratio(total(samples[last]) - total(from), span));
  }
  return highest;
}

double summed(const std::vector<NodeSamples>& nodes, Millis (*total)(const Sample&)) {
  double sum = 0;
  for (const NodeSamples& node : nodes) sum += highest_rate(node.samples, total);
  return sum;
}

// A program that polls, or prints a line now and then, is idle too.
bool is_idle_between(const Sample& a, const Sample& b) {
  constexpr Millis kJitter{40};
  constexpr std::uint64_t kBytesPerMilli = 8;
  const Millis span = b.since_start - a.since_start;
  const std::uint64_t moved = (b.read_bytes - a.read_bytes) + (b.written_bytes - a.written_bytes);
  return b.cpu - a.cpu <= (span / 50) + kJitter &&
         b.gpu_busy.value_or(Millis{0}) - a.gpu_busy.value_or(Millis{0}) <= span / 50 &&
         moved <= kBytesPerMilli * static_cast<std::uint64_t>(std::max<Millis>(span, Seconds{2}).count());
}

std::uint64_t peak_of(const NodeSamples& node) {
  return node.samples.empty() ? 0 : std::ranges::max(node.samples, {}, &Sample::memory_bytes).memory_bytes;
}

std::optional<Leak> leak_on(const NodeSamples& node) {
  const Samples& all = node.samples;
  if (all.size() < kLeastLeakSamples) return std::nullopt;
  // What a program takes as it starts is no leak, and after a kill the memory falls.
  const std::size_t first = all.size() / 10;
  const auto last =
      static_cast<std::size_t>(std::ranges::max_element(all, {}, &Sample::memory_bytes) - all.begin());
  if (last < first + kLeastLeakSamples - 1 ||
      all[last].since_start + Seconds{2} < all.back().since_start * 4 / 5)
    return std::nullopt;
  Leak leak{node.node, all[first].memory_bytes, all[last].memory_bytes,
            all[last].since_start - all[first].since_start};
  const auto growth = static_cast<double>(leak.to_bytes - leak.from_bytes);
  if (leak.to_bytes - leak.from_bytes < std::max(kLeastLeakBytes, leak.to_bytes / 5)) return std::nullopt;
  constexpr std::size_t kParts = 4;
  for (std::size_t part = 0; part < kParts; ++part) {
    const Sample& a = all[first + ((last - first) * part / kParts)];
    const Sample& b = all[first + ((last - first) * (part + 1) / kParts)];
    const double even = growth * ratio(b.since_start - a.since_start, leak.over);
    if (static_cast<double>(b.memory_bytes) - static_cast<double>(a.memory_bytes) < even / 3)
      return std::nullopt;
  }
  return leak;
}

}  // namespace

std::optional<double> busiest_cpus(const HistoryRow& run) {
  if (!run.samples.empty()) return summed(run.samples, [](const Sample& each) { return each.cpu; });
  const Job& job = run.job;
  if (!job.run || !job.settled()) return std::nullopt;
  const Millis cpu = job.run->usage.user_cpu + job.run->usage.system_cpu;
  if (cpu == Millis{0}) return std::nullopt;  // nothing measured it
  return ratio(cpu, job.outcome->time - job.run->start);
}

std::optional<double> busiest_gpus(const HistoryRow& run) {
  const auto is_measured = [](const NodeSamples& node) {
    return !node.samples.empty() && node.samples.back().gpu_busy;
  };
  if (std::ranges::none_of(run.samples, is_measured)) return std::nullopt;
  return summed(run.samples, [](const Sample& each) { return each.gpu_busy.value_or(Millis{0}); });
}

std::uint32_t cpus_needed(double busy) {
  return static_cast<std::uint32_t>(std::max(1.0, std::ceil((busy * 1.05) - 0.25)));
}

std::uint32_t gpus_needed(double busy) {
  return busy < 0.01 ? 0 : static_cast<std::uint32_t>(std::max(1.0, std::ceil(busy - 0.1)));
}

Millis idle_at_end(const std::vector<NodeSamples>& nodes) {
  std::optional<Millis> least;
  for (const auto& [node, samples] : nodes) {
    if (samples.empty()) continue;
    std::size_t from = samples.size() - 1;
    // The last sample has what the job did as it was stopped.
    if (from > 0 &&
        samples[from].since_start - samples[from - 1].since_start < samples[from].since_start / 10)
      --from;
    while (from > 0 && is_idle_between(samples[from - 1], samples[from])) --from;
    const Millis idle = samples.back().since_start - samples[from].since_start;
    least = std::min(least.value_or(idle), idle);
  }
  return least.value_or(Millis{0});
}

std::vector<std::string> idle_nodes(const std::vector<NodeSamples>& nodes) {
  std::vector<std::string> idle;
  for (const auto& [node, samples] : nodes) {
    if (samples.empty() || is_idle_between({}, samples.back())) idle.push_back(node);
  }
  return idle;
}

std::optional<Leak> find_leak(const std::vector<NodeSamples>& nodes) {
  std::optional<Leak> worst;
  for (const NodeSamples& node : nodes) {
    if (auto leak = leak_on(node); leak && (!worst || leak->to_bytes > worst->to_bytes))
      worst = std::move(leak);
  }
  return worst;
}

const NodeSamples* fullest_node(const std::vector<NodeSamples>& nodes) {
  return nodes.empty() ? nullptr : &*std::ranges::max_element(nodes, {}, peak_of);
}

}  // namespace allot::advice
