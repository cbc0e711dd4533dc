// What the lines of slurm.conf and its neighbours declare.
#include <algorithm>
#include <set>

#include "base/text/strings.h"
#include "site/bounds.h"
#include "slurm/import/read/conf_lines.h"
#include "slurm/import/read/files.h"
#include "slurm/import/read/text.h"

namespace allot::slurm {
namespace {

constexpr std::size_t kMostDefaults = 64;

// The first setting names it.
Record record_of(ConfLine line) {
  Record record{line.front().value, line.front().origin};
  line.erase(line.begin());
  record.settings = std::move(line);
  return record;
}

// A record named DEFAULT gives its settings to the later ones that lack them.
Result<> add_with_defaults(Record record, Record& defaults, std::vector<Record>& all) {
  if (record.name.empty()) return fail_at(record.origin, "the name is missing after the first =");
  const auto is_replaced = [&](const Setting& setting) {
    for (const std::string_view same :
         {"DefMemPerCPU DefMemPerNode", "MaxMemPerCPU MaxMemPerNode", "CPUs Procs", "Sockets SocketsPerBoard",
          "Feature Features", "OverSubscribe Shared"}) {
      if (is_among(setting.key, same, ' ')) return record.find(same) != nullptr;
    }
    return record.find(setting.key) != nullptr;
  };
  std::vector<Setting> inherited = defaults.settings;
  std::erase_if(inherited, is_replaced);
  record.settings.insert(record.settings.begin(), inherited.begin(), inherited.end());
  if (!equals_ignoring_case(record.name, "DEFAULT")) {
    all.push_back(std::move(record));
    return {};
  }
  if (record.settings.size() > kMostDefaults)
    return fail_at(record.origin, "there are more defaults than Slurm has keys");
  defaults = std::move(record);
  return {};
}

Result<> add_main_lines(std::vector<ConfLine> lines, Records& records) {
  Record node_defaults;
  Record partition_defaults;
  std::size_t inherited_bytes = 0;
  for (ConfLine& line : lines) {
    const std::string key = to_lower(line.front().key);
    if (key == "nodename" || key == "partitionname")
      inherited_bytes += bytes_of((key == "nodename" ? node_defaults : partition_defaults).settings);
    if (inherited_bytes > kMostRecordBytes) return too_much(line.front().origin);
    if (key == "nodename") {
      ALLOT_TRY(add_with_defaults(record_of(std::move(line)), node_defaults, records.nodes));
    } else if (key == "partitionname") {
      ALLOT_TRY(add_with_defaults(record_of(std::move(line)), partition_defaults, records.partitions));
    } else if (key == "nodeset") {
      records.node_sets.push_back(record_of(std::move(line)));
    } else {
      // Of these the site has nothing, so the first setting stands for the line.
      if (is_among(key, "downnodes,frontendname,poweraction")) line.resize(1);
      std::ranges::move(line, std::back_inserter(records.conf.settings));
    }
  }
  return {};
}

void add_gres_line(ConfLine line, Records& records) {
  Record record{.origin = line.front().origin, .settings = std::move(line)};
  record.name = record.value("NodeName");
  std::erase_if(record.settings,
                [](const Setting& each) { return equals_ignoring_case(each.key, "NodeName"); });
  records.gres.push_back(std::move(record));
}

void add_topology_line(ConfLine line, Records& records) {
  if (equals_ignoring_case(line.front().key, "SwitchName"))
    return records.switches.push_back(record_of(std::move(line)));
  records.leftovers.push_back({line.front(), "allot knows only trees of switches"});
}

void add_cgroup_line(ConfLine line, Records& records) {
  std::ranges::move(line, std::back_inserter(records.cgroup.settings));
}

Result<> check_partitions(const Records& records) {
  if (records.nodes.empty() || records.partitions.empty()) {
    return fail_at(records.conf.origin,
                   std::string{"it has no "} + (records.nodes.empty() ? "NodeName" : "PartitionName") +
                       " line; name slurm.conf itself, or with no file import the running cluster");
  }
  if (records.partitions.size() > site::bounds::kRules)
    return fail_at(records.partitions[site::bounds::kRules].origin, "allot takes at most 1000 partitions");
  std::set<std::string_view> names;
  for (const Record& each : records.partitions) {
    if (!names.insert(each.name).second)
      return fail_at(each.origin, "partition " + each.name + " is declared twice; keep one line");
  }
  return {};
}

}  // namespace

Result<> read_conf(const std::string& path, Records& records, std::vector<std::string>& files) {
  auto lines = read_conf_lines(path, "", files);
  ALLOT_TRY(lines);
  records.conf.origin = {path};
  ALLOT_TRY(add_main_lines(std::move(*lines), records));
  ALLOT_TRY(check_partitions(records));

  for (const auto& [name, add] : {std::pair{"gres.conf", &add_gres_line},
                                  {"topology.conf", &add_topology_line},
                                  {"cgroup.conf", &add_cgroup_line}}) {
    const auto neighbour = file_beside(path, name);
    if (!neighbour) continue;
    auto more = read_conf_lines(*neighbour, to_lower(records.conf.value("ClusterName")), files);
    ALLOT_TRY(more);
    for (ConfLine& line : *more) add(std::move(line), records);
  }
  for (const char* name : {"topology.yaml", "resources.yaml", "plugstack.conf", "oci.conf", "mpi.conf"}) {
    if (const auto other = file_beside(path, name))
      records.leftovers.push_back({{"The whole file", "", {*other}}, "allot does not read it"});
  }
  return {};
}

}  // namespace allot::slurm
