#include "slurm/read/outlook.h"

#include <array>
#include <cmath>

#include "base/text/strings.h"
#include "slurm/read/cells.h"

namespace allot::slurm {
namespace {

constexpr auto kVitalFields =
    std::to_array<std::string_view>({"NodeList", "StateComplete", "CPUsLoad", "FreeMem"});
constexpr auto kPlanFields = std::to_array<std::string_view>({"JobID", "SchedNodes"});

// Of "idle+powered_down".
Power power_in(std::string_view state) {
  const std::string flags = to_lower(state);
  const auto has = [&](std::string_view flag) { return flags.find(flag) != std::string::npos; };
  if (has("powering_up") || has("reboot_issued")) return Power::coming_on;
  if (has("powering_down")) return Power::going_off;
  return has("powered_down") ? Power::off : Power::on;
}

}  // namespace

Query vitals_query() {
  return {
      {"sinfo", "--all", "--noheader", "--noconvert", "--Node", "--Format=" + marked_format(kVitalFields)}};
}

Result<std::map<std::string, NodeVitals>> read_vitals(const Result<Output>& output) {
  ALLOT_TRY(output);
  const auto table = Table::of(*output, kVitalFields.size());
  ALLOT_TRY(table);
  Values values{output->command};
  std::map<std::string, NodeVitals> nodes;
  for (std::size_t at = 0; at < table->size(); ++at) {
    const Row<kVitalFields> row{(*table)[at]};
    NodeVitals& node = nodes[std::string(row["NodeList"].text)];
    node = {.power = power_in(row["StateComplete"].text), .free_memory_mib = parse_u64(row["FreeMem"].text)};
    if (!row["CPUsLoad"].word().empty())
      node.load_hundredths = std::lround(100 * values.real(row["CPUsLoad"]));
  }
  ALLOT_TRY(values.verdict());
  return nodes;
}

Query planned_nodes_query() {
  return {{"squeue", "--all", "--noheader", "--states=PENDING", "--Format=" + marked_format(kPlanFields)}};
}

Result<std::map<JobId, std::vector<std::string>>> read_planned_nodes(const Result<Output>& output) {
  ALLOT_TRY(output);
  const auto table = Table::of(*output, kPlanFields.size());
  ALLOT_TRY(table);
  Values values{output->command};
  std::map<JobId, std::vector<std::string>> planned;
  for (std::size_t at = 0; at < table->size(); ++at) {
    const Row<kPlanFields> row{(*table)[at]};
    if (auto nodes = values.hosts(row["SchedNodes"]); !nodes.empty())
      planned[JobId{values.required_count(row["JobID"])}] = std::move(nodes);
  }
  ALLOT_TRY(values.verdict());
  return planned;
}

}  // namespace allot::slurm
