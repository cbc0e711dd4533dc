#include "cli/sprio/fields.h"

#include <fmt/core.h>

#include <array>
#include <limits>

#include "cli/common/accounts_of_host.h"

namespace allot::cli::sprio {
namespace {

constexpr double kHighestPriority = std::numeric_limits<std::uint32_t>::max();

struct Factor {
  char letter = 0;  // for its value from 0 to 1; the capital is for that times its weight
  double PriorityFactors::* value = nullptr;
  std::uint32_t PriorityWeights::* weight = nullptr;
};

constexpr Factor kAge{'a', &PriorityFactors::age, &PriorityWeights::age};
constexpr Factor kFairShare{'f', &PriorityFactors::fair_share, &PriorityWeights::fair_share};
constexpr Factor kSize{'j', &PriorityFactors::size, &PriorityWeights::size};
constexpr Factor kPartition{'p', &PriorityFactors::partition, &PriorityWeights::partition};
constexpr Factor kQos{'q', &PriorityFactors::qos, &PriorityWeights::qos};
constexpr std::array kFactors{kAge, kFairShare, kSize, kPartition, kQos};

double points(const Line& line, const Factor& factor) {
  return line.factors.*factor.value * line.weights.*factor.weight;
}

template <const Factor& kFactor>
std::string weighted(const Line& line) {
  return fmt::format("{:.0f}", line.job ? points(line, kFactor) : line.weights.*kFactor.weight);
}

template <const Factor& kFactor>
std::string normalised(const Line& line) {
  return line.job ? fmt::format("{:.7f}", line.factors.*kFactor.value) : weighted<kFactor>(line);
}

template <const Factor& kFactor>
SortValue by_factor(const Line& line) {
  return {static_cast<std::int64_t>(line.factors.*kFactor.value * kHighestPriority)};
}

SortValue by_priority(const Line& line) { return {line.priority}; }

constexpr auto kFields = std::to_array<Field<Line>>({
    {'a', "", "AGE", normalised<kAge>, by_factor<kAge>},
    {'A', "", "AGE", weighted<kAge>, by_factor<kAge>},
    {'b', "", "ASSOC", [](const Line& of) -> std::string { return of.job ? "0.0000000" : "0"; }},
    {.letter = 'B', .heading = "ASSOC", .constant = "0"},
    {'c', "", "CLUSTER", [](const Line& of) { return of.cluster; }},
    {'f', "", "FAIRSHARE", normalised<kFairShare>, by_factor<kFairShare>},
    {'F', "", "FAIRSHARE", weighted<kFairShare>, by_factor<kFairShare>},
    {'i', "", "JOBID", [](const Line& of) { return of.job ? std::to_string(number(*of.job)) : "Weights"; },
     [](const Line& of) { return SortValue{static_cast<std::int64_t>(number(*of.job))}; }},
    {'j', "", "JOBSIZE", normalised<kSize>, by_factor<kSize>},
    {'J', "", "JOBSIZE", weighted<kSize>, by_factor<kSize>},
    {'N', "", "NICE", [](const Line& of) { return of.job ? std::to_string(of.nice) : ""; },
     [](const Line& of) { return SortValue{of.nice}; }},
    {'p', "", "PARTITION", normalised<kPartition>, by_factor<kPartition>},
    {'P', "", "PARTITION", weighted<kPartition>, by_factor<kPartition>},
    {'q', "", "QOS", normalised<kQos>, by_factor<kQos>},
    {'Q', "", "QOS", weighted<kQos>, by_factor<kQos>},
    {'r', "", "PARTITION", [](const Line& of) { return of.partition; }},
    {'S', "", "SITE", [](const Line& of) -> std::string { return of.job ? "0" : "1"; }},
    {'t', "", "TRES"},
    {'T', "", "TRES"},
    {'u', "", "USER", [](const Line& of) { return of.job ? user_name(of.user) : ""; }},
    {'y', "", "PRIORITY",
     [](const Line& of) { return of.job ? fmt::format("{:.14f}", of.priority / kHighestPriority) : ""; },
     by_priority},
    {'Y', "", "PRIORITY", [](const Line& of) { return of.job ? std::to_string(of.priority) : ""; },
     by_priority},
});

double partition_factor(const Site& site, const std::string& name) {
  std::uint32_t highest = 1;
  for (const Partition& each : site.partitions) highest = std::max(highest, each.priority);
  const Partition* partition = named(site.partitions, name);
  return partition != nullptr ? static_cast<double>(partition->priority) / highest : 0;
}

std::uint32_t priority_of(const Line& line) {
  double sum = 0;
  for (const Factor& factor : kFactors) sum += points(line, factor);
  return static_cast<std::uint32_t>(std::clamp(sum - static_cast<double>(line.nice), 1.0, kHighestPriority));
}

}  // namespace

PriorityWeights weights_of(const Site& site) {
  return site.priority.value_or(PriorityWeights{0, 0, 0, 0, 0});
}

std::vector<Line> lines_of(const wire::QueueRow& row, const Site& site) {
  const JobRequest& request = row.job.request();
  std::vector<Line> lines;
  for (const std::string& partition : request.partitions) {
    Line line{row.job.id,
              partition,
              site.name,
              row.job.user(),
              row.job.priority,
              request.nice,
              row.factors.value_or(PriorityFactors{}),
              weights_of(site)};
    // The cluster gives the figures for one partition only.
    if (row.factors && request.partitions.size() > 1) {
      line.factors.partition = partition_factor(site, partition);
      line.priority = priority_of(line);
    }
    lines.push_back(std::move(line));
  }
  return lines;
}

std::span<const Field<Line>> all_fields() { return kFields; }

std::string default_format(const Look& look, const PriorityWeights& weights) {
  std::string format = look.with_cluster ? "%.15i %9r %.8c" : "%.15i %9r";
  if (look.long_form || look.with_user) format += " %.8u";
  format += look.normalised ? " %10y" : " %.10Y %.10S";
  if (look.long_form) {
    return format + (look.normalised ? " %10a %10b %10f %10j %10p %10q %20t"
                                     : " %.10A %.10B %.10F %.10J %.10P %.10Q %.11N %.20T");
  }
  for (const Factor& factor : kFactors) {
    if (weights.*factor.weight == 0) continue;
    const std::string letter(1, factor.letter);
    format += look.normalised ? " %10" + letter : " %.10" + to_upper(letter);
  }
  return format;
}

}  // namespace allot::cli::sprio
