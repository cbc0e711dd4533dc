#include "model/watch/tally.h"

#include <algorithm>

#include "base/text/strings.h"

namespace allot {
namespace {

constexpr std::size_t kReasonsPerPartition = 64;
constexpr std::size_t kLongestReason = 64;
constexpr std::string_view kOtherReason = "Other";

void count(std::vector<std::uint64_t>& counts, std::size_t place, std::uint64_t more) {
  if (counts.size() <= place) counts.resize(place + 1);
  counts[place] += more;
}

void add_to(NodeAmounts& sum, const NodeAmounts& more) {
  sum = {sum.cpus + more.cpus, sum.memory_mib + more.memory_mib, sum.gpus + more.gpus};
}

NodeUse use_of(const NodeStatus& status, std::uint64_t cpus, std::uint64_t allocated_cpus) {
  if (status.availability == Availability::down) return NodeUse::down;
  if (status.power == Power::coming_on || (status.reboot && status.reboot->issued)) return NodeUse::booting;
  if (status.availability == Availability::drained)
    return allocated_cpus == 0 ? NodeUse::drained : NodeUse::draining;
  if (status.power != Power::on) return NodeUse::off;
  if (status.silent_since) return NodeUse::silent;
  if (allocated_cpus == 0) return NodeUse::idle;
  return allocated_cpus < cpus ? NodeUse::mixed : NodeUse::allocated;
}

JobStage stage_of(const Job& job) {
  if (job.configuring()) return JobStage::configuring;
  switch (job.state) {
    case JobState::pending: return JobStage::pending;
    case JobState::running: return JobStage::running;
    case JobState::suspended: return JobStage::suspended;
    default: return JobStage::completing;
  }
}

// Slurm has sentences for some reasons.
std::string_view code_of(std::string_view reason) {
  if (reason.starts_with("Nodes required")) return "ReqNodeNotAvail";
  if (reason.starts_with("launch")) return "LaunchFailed";
  const std::string_view code = cut(reason, ',').first;
  const auto is_letter = [](char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z'); };
  const bool is_word = !code.empty() && std::all_of(code.begin(), code.end(), is_letter);
  return is_word && code.size() <= kLongestReason ? code : kOtherReason;
}

PartitionTally::Waiting& line_for(std::vector<PartitionTally::Waiting>& lines, std::string_view code) {
  for (auto& line : lines) {
    if (line.reason == code) return line;
  }
  if (lines.size() >= kReasonsPerPartition && code != kOtherReason) return line_for(lines, kOtherReason);
  lines.push_back({std::string{code}});
  return lines.back();
}

std::string_view partition_of(const Job& job) {
  if (job.run) return job.run->partition;
  const auto& wanted = job.request().partitions;
  return wanted.empty() ? std::string_view{} : wanted.front();
}

}  // namespace

void NodeTally::add(const NodeStatus& status, const NodeAmounts& has, const NodeAmounts& held) {
  count(by_use, number(use_of(status, has.cpus, held.cpus)), 1);
  add_to(total, has);
  add_to(allocated, held);
}

PartitionTally& ClusterTally::partition(std::string_view name) {
  const auto place = std::partition_point(partitions.begin(), partitions.end(),
                                          [&](const PartitionTally& each) { return each.name < name; });
  if (place != partitions.end() && place->name == name) return *place;
  return *partitions.insert(place, {std::string{name}});
}

void ClusterTally::add(const Job& job, std::string_view reason, Instant now) {
  PartitionTally& tally = partition(partition_of(job));
  const JobStage stage = stage_of(job);
  count(tally.jobs, number(stage), task_count(job));
  if (stage != JobStage::pending) return;
  line_for(tally.waiting, code_of(reason)).jobs += task_count(job);
  if (job.eligible && job.hold == Hold::none)
    tally.longest_wait = std::max(tally.longest_wait, std::chrono::floor<Seconds>(now - *job.eligible));
}

}  // namespace allot
