#include "slurm/read/nodes.h"

#include <array>

#include "base/text/strings.h"
#include "slurm/read/cells.h"

namespace allot::slurm {
namespace {

constexpr auto kFields = std::to_array<std::string_view>(
    {"NodeList", "StateComplete", "CPUsState", "AllocMem", "GresUsed", "Reason"});

// Of "gpu:a100:2(IDX:0,3),gpu:v100:0(IDX:N/A),mps:0".
std::uint64_t gpus_in(std::string_view used) {
  std::uint64_t sum = 0;
  for (const std::string_view item : split(used, ',')) {
    if (!item.starts_with("gpu:")) continue;
    const std::string_view counted = item.substr(0, item.find("(IDX"));
    sum += parse_u32(counted.substr(counted.rfind(':') + 1)).value_or(0);
  }
  return sum;
}

// Of "mixed+drain+not_responding".
NodeStatus status_of(const Row<kFields>& row, Instant now) {
  const std::string state = to_lower(row["StateComplete"].text);
  const auto flags = split(state, '+');
  const auto has_any = [&](std::initializer_list<std::string_view> wanted) {
    return std::ranges::find_first_of(flags, wanted) != flags.end();
  };
  NodeStatus status{.name = std::string(row["NodeList"].text)};
  if (has_any({"drain", "fail", "reboot_issued"})) status.availability = Availability::drained;
  if (has_any({"down", "future", "invalid_reg"})) status.availability = Availability::down;
  if (has_any({"not_responding", "unknown"}) && !has_any({"powered_down", "powering_up"}))
    status.silent_since = now;
  if (status.availability != Availability::up) status.reason = row["Reason"].text;
  return status;
}

}  // namespace

Query nodes_query() {
  return {{"sinfo", "--all", "--noheader", "--noconvert", "--Node", "--Format=" + marked_format(kFields)}};
}

Result<std::vector<NodeLoad>> read_nodes(const Result<Output>& output) {
  ALLOT_TRY(output);
  const auto table = Table::of(*output, kFields.size());
  ALLOT_TRY(table);
  Values values{output->command};
  std::vector<NodeLoad> nodes;
  nodes.reserve(table->size());
  for (std::size_t at = 0; at < table->size(); ++at) {
    const Row<kFields> row{(*table)[at]};
    nodes.push_back({status_of(row, output->taken),
                     values.required_count({"CPUsState", cut(row["CPUsState"].text, '/').first}),
                     values.amount(row["AllocMem"], 'M'), gpus_in(row["GresUsed"].text)});
  }
  ALLOT_TRY(values.verdict());
  return nodes;
}

}  // namespace allot::slurm
