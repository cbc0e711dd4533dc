#include "cli/allot/metrics/from_slurm.h"

#include <map>
#include <set>

#include "base/text/strings.h"
#include "slurm/read/cells.h"
#include "slurm/read/nodes.h"
#include "slurm/read/queue.h"

namespace allot::cli::metrics {
namespace {

using slurm::Output;

constexpr auto kFields =
    std::to_array<std::string_view>({"NodeList", "PartitionName", "CPUs", "Memory", "Gres", "StateComplete"});

slurm::Query sizes_query() {
  return {
      {"sinfo", "--all", "--noheader", "--noconvert", "--Node", "--Format=" + slurm::marked_format(kFields)}};
}

// Of "gpu:a100:2(S:0-1),gpu:v100:1,mps:100".
std::uint64_t gpus_in(std::string_view gres) {
  std::uint64_t sum = 0;
  for (const std::string_view item : split(gres, ',')) {
    const std::string_view counted = cut(item, '(').first;
    if (counted.starts_with("gpu:")) sum += parse_u32(counted.substr(counted.rfind(':') + 1)).value_or(1);
  }
  return sum;
}

Power power_of(std::string_view state) {
  const auto has = [flags = to_lower(state)](std::string_view flag) {
    return flags.find(flag) != flags.npos;
  };
  if (has("powering_up")) return Power::coming_on;
  return has("powered_down") || has("powering_down") ? Power::off : Power::on;
}

Result<> add_nodes(ClusterTally& tally, const Result<Output>& loads, const Result<Output>& sizes) {
  const auto nodes = slurm::read_nodes(loads);
  ALLOT_TRY(nodes);
  ALLOT_TRY(sizes);
  const auto table = slurm::Table::of(*sizes, kFields.size());
  ALLOT_TRY(table);
  std::map<std::string_view, const slurm::NodeLoad*> by_name;
  for (const slurm::NodeLoad& node : *nodes) by_name.emplace(node.status.name, &node);
  std::set<std::string_view> counted;
  slurm::Values values{sizes->command};
  for (std::size_t at = 0; at < table->size(); ++at) {
    const slurm::Row<kFields> row{(*table)[at]};
    const auto found = by_name.find(row["NodeList"].text);
    if (found == by_name.end()) continue;
    const slurm::NodeLoad& node = *found->second;
    NodeStatus status = node.status;
    status.power = power_of(row["StateComplete"].text);
    const NodeAmounts has{values.required_count(row["CPUs"]), values.amount(row["Memory"], 'M'),
                          gpus_in(row["Gres"].text)};
    const NodeAmounts held{node.cpus, node.memory_mib, node.gpus};
    tally.partition(row["PartitionName"].text).nodes.add(status, has, held);
    if (counted.insert(found->first).second) tally.nodes.add(status, has, held);
  }
  return values.verdict();
}

// What follows the first line that begins with `label`.
std::string_view after(const std::vector<std::string_view>& lines, std::string_view label) {
  for (const std::string_view line : lines) {
    if (trim(line).starts_with(label)) return trim(trim(line).substr(label.size()));
  }
  return {};
}

std::optional<SlurmMetrics::Counts> read_counts(const Result<Output>& sdiag) {
  if (!sdiag) return std::nullopt;
  const auto lines = split(sdiag->text, '\n');
  // "Wed Dec 30 02:13:01 2026 (1798596781)"
  const auto since = parse_u32(cut(cut(after(lines, "Data since"), '(').second.value_or(""), ')').first);
  const auto submitted = parse_u64(after(lines, "Jobs submitted:"));
  const auto started = parse_u64(after(lines, "Jobs started:"));
  const auto cycle_us = parse_u64(after(lines, "Last cycle:"));  // the main scheduler's comes first
  if (!since || !submitted || !started || !cycle_us) return std::nullopt;
  return SlurmMetrics::Counts{Instant{Seconds{*since}}, *submitted, *started,
                              static_cast<double>(*cycle_us) / 1e6};
}

}  // namespace

Result<SlurmMetrics> ask_slurm() {
  const std::array queries{slurm::queue_query(), slurm::nodes_query(), sizes_query(),
                           slurm::Query{{"sdiag"}}};
  // However often it is scraped, Slurm is asked only every few seconds.
  const auto outputs = slurm::ask(queries, slurm::Freshness::recent);
  const auto queue = slurm::read_queue(outputs[0], slurm::Scope::queue);
  ALLOT_TRY(queue);
  SlurmMetrics metrics{.counts = read_counts(outputs[3])};
  for (const slurm::Listed& listed : *queue) {
    if (!listed.job.settled()) metrics.tally.add(listed.job, listed.reason, outputs[0]->taken);
  }
  ALLOT_TRY(add_nodes(metrics.tally, outputs[1], outputs[2]));
  return metrics;
}

}  // namespace allot::cli::metrics
