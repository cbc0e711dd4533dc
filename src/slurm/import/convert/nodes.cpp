// NodeName and NodeSet lines, with gres.conf.
#include <algorithm>

#include "base/text/repeats.h"
#include "base/text/strings.h"
#include "site/bounds.h"
#include "slurm/import/convert/parts.h"
#include "slurm/import/convert/values.h"

namespace allot::slurm {
namespace {

constexpr std::uint32_t kMostCpus = 65'535;  // Slurm's own bounds
constexpr std::uint32_t kMostGpus = 1024;
constexpr std::string_view kOnlyGpus = "GPUs are the only generic resource in allot";

Result<std::uint32_t> hardware_count(std::string_view text) {
  const auto count = parse_u32(text);
  if (!count || *count == 0 || *count > kMostCpus) return fail("write a number from 1 to 65535");
  return *count;
}

// Slurm lets CPUs count the sockets, the cores or the threads, and else goes by the shape.
void read_shape(Fields& fields, Node& node) {
  std::uint32_t cpus = 0;
  std::uint32_t boards = 1;
  std::uint32_t per_board = 0;
  fields.read("CPUs Procs CPUTot", cpus, hardware_count);
  fields.read("CoresPerSocket", node.cores_per_socket, hardware_count);
  fields.read("ThreadsPerCore", node.threads_per_core, hardware_count);
  fields.read("Boards", boards, hardware_count);
  const bool has_sockets = fields.read("Sockets", node.sockets, hardware_count);
  if (fields.read("SocketsPerBoard", per_board, hardware_count)) {
    node.sockets = boards * per_board;
  } else if (!has_sockets) {
    node.sockets = std::max(boards, cpus / (node.cores_per_socket * node.threads_per_core));
  }
  if (std::uint64_t{node.sockets} * node.cores_per_socket * node.threads_per_core > kMostCpus)
    return fields.refuse({"NodeName", fields.record().name, fields.record().origin},
                         "a node has at most 65535 CPUs");
  if (cpus == 0 || cpus == node.cpus()) return;
  if (cpus == node.cores() || cpus == node.sockets) node.threads_per_core = 1;
  if (cpus == node.sockets) node.cores_per_socket = 1;
  if (cpus == node.cpus()) return;
  if (const Setting* counted = fields.record().find("CPUTot"); counted != nullptr) {
    node = {.cores_per_socket = cpus};  // what a running Slurm counts is what it gives out
  } else {
    fields.omit(*fields.record().find("CPUs Procs"), Loss::none,
                "Slurm goes by the sockets, cores and threads");
  }
}

// Cores that Slurm keeps for the system are left out of the node.
void read_spare_cores(Fields& fields, Node& node) {
  std::uint32_t spare = 0;
  if (std::uint32_t usable = 0; fields.read("CPUEfctv", usable, whole_number) && usable < node.cpus())
    spare = (node.cpus() - usable) / node.threads_per_core;
  fields.read("CoreSpecCount", spare, whole_number);
  if (const Setting* list = fields.take("CpuSpecList")) {
    std::set<std::uint32_t> cores;
    for (const std::string& cpu : fields.expand({list->key, '[' + list->value + ']', list->origin}))
      cores.insert(parse_u32(cpu).value_or(0) / node.threads_per_core);
    spare = std::max(spare, static_cast<std::uint32_t>(cores.size()));
  }
  if (spare == 0 || spare >= node.cores()) return;
  const std::uint32_t cores = node.cores() - spare;
  if (cores % node.sockets != 0) node.sockets = 1;
  node.cores_per_socket = cores / node.sockets;
  fields.remark("The choice of specialised cores", Loss::behaviour,
                "the node is declared with so many fewer, and allot chooses which it uses");
}

void read_memory(Fields& fields, Node& node) {
  node.memory_mib = 1;
  if (!fields.read("RealMemory", node.memory_mib, memory_mib))
    fields.remark("No RealMemory", Loss::behaviour, "Slurm then assumes 1 MB; write the real `memory`");
  fields.read("TmpDisk", node.tmp_disk_mib, memory_mib);
  std::uint64_t spare_mib = 0;
  if (!fields.read("MemSpecLimit", spare_mib, memory_mib) || spare_mib == 0 || spare_mib >= node.memory_mib)
    return;
  node.installed_memory_mib = node.memory_mib;
  node.memory_mib -= spare_mib;
}

// A running Slurm adds the sockets, as in "gpu:a100:2(S:0,1)".
std::string without_brackets(std::string_view text) {
  std::string rest;
  bool inside = false;
  for (const char c : text) {
    if (!inside && c != '(') rest += c;
    inside = c == '(' || (inside && c != ')');
  }
  return rest;
}

void read_gpus(Fields& fields, Node& node) {
  const Setting* gres = fields.take("Gres");
  if (gres == nullptr) return;
  const std::string list = without_brackets(gres->value);
  for (const std::string_view item : split(list, ',')) {
    auto parts = split(trim(item), ':');
    if (parts.empty() || !equals_ignoring_case(parts[0], "gpu") || is_among("no_consume", item, ':')) {
      fields.omit(*gres, Loss::scheduling, kOnlyGpus, item);
      continue;
    }
    const auto count = whole_number(parts.back());
    if (count) parts.pop_back();
    if (parts.size() > 2 || node.gpus.size() + count.value_or(1) > kMostGpus)
      return fields.refuse(*gres, "write gpu:COUNT or gpu:MODEL:COUNT, with at most 1024 on a node");
    node.gpus.insert(node.gpus.end(), count.value_or(1), std::string{parts.size() == 2 ? parts[1] : ""});
  }
}

void add_nodes(Conversion& conversion, const Record& record) {
  Fields fields{conversion, Subject::Kind::nodes, record};
  if (equals_ignoring_case(record.value("State"), "FUTURE"))
    return fields.omit_record(Loss::behaviour, "allot has no future nodes; declare them when they come");
  Node node;
  read_shape(fields, node);
  if (conversion.mistake) return;
  read_spare_cores(fields, node);
  read_memory(fields, node);
  read_gpus(fields, node);
  if (const Setting* features = fields.take("Features Feature AvailableFeatures"))
    node.features = items_of(features->value);
  const Setting list{"NodeName", record.name, record.origin};
  const std::vector<std::string> names = fields.expand(list);
  if (conversion.nodes.size() + names.size() > site::bounds::kNodes)
    return fields.refuse(list, "allot takes at most " + std::to_string(site::bounds::kNodes) + " nodes");
  std::size_t labels = 0;  // a long one counts as several
  for (const auto* each : {&node.features, &node.gpus})
    labels += each->size() + (join(*each, "").size() / sizeof(std::string));
  if (!fields.afford(list, names.size() * labels)) return;
  for (const std::string& name : names) {
    if (!conversion.nodes.insert(name).second)
      return fields.refuse(list, printable(name) + " is declared twice");
    node.name = name;
    conversion.site.nodes.push_back(node);
  }
  fields.finish();
}

// Gives each file to a GPU of that model that has none yet. Returns whether there were enough.
bool attach_devices(Node& node, std::string_view model, const std::vector<std::string>& files) {
  node.gpu_devices.resize(node.gpus.size());
  auto file = files.begin();
  for (std::size_t gpu = 0; gpu < node.gpus.size() && file != files.end(); ++gpu) {
    std::string& own = node.gpus[gpu];
    if (!node.gpu_devices[gpu].empty() || !(own.empty() || model.empty() || equals_ignoring_case(own, model)))
      continue;
    if (own.empty()) own = model;
    node.gpu_devices[gpu] = *file++;
  }
  return file == files.end();
}

void add_devices(Conversion& conversion, const Record& record,
                 const std::map<std::string_view, Node*>& with_gpus) {
  const std::string name{record.value("Name")};
  const Record titled{name + (record.name.empty() ? "" : " of " + record.name), record.origin,
                      record.settings};
  Fields fields{conversion, Subject::Kind::gres, titled};
  if (!name.empty() && !equals_ignoring_case(name, "gpu"))
    return fields.omit_record(Loss::behaviour, kOnlyGpus);
  fields.take("Name");
  fields.take("Type");
  const Setting* files = fields.take("File Files");
  const auto devices = files != nullptr ? fields.expand(*files) : std::vector<std::string>{};
  std::vector<Node*> chosen;
  for (const std::string& listed : fields.expand({"NodeName", record.name, record.origin})) {
    if (const auto node = with_gpus.find(listed); node != with_gpus.end()) chosen.push_back(node->second);
  }
  if (record.name.empty()) {
    for (const auto& entry : with_gpus) chosen.push_back(entry.second);
  }
  if (files != nullptr &&
      fields.afford(*files, chosen.size() * (1 + (files->value.size() / sizeof(std::string))))) {
    bool all_fit = !chosen.empty();
    for (Node* node : chosen)
      all_fit =
          attach_devices(*node, record.value("Type").substr(0, site::bounds::kTextBytes), devices) && all_fit;
    if (!all_fit) fields.omit(*files, Loss::none, "some are beyond the GPUs that slurm.conf gives the node");
  }
  fields.finish();
}

// The site file lists a device for every GPU of a node, or for none.
void drop_incomplete_devices(Conversion& conversion) {
  bool any = false;
  for (Node& node : conversion.site.nodes) {
    const auto missing = static_cast<std::size_t>(std::ranges::count(node.gpu_devices, ""));
    any = any || (missing > 0 && missing < node.gpus.size());
    if (missing > 0) node.gpu_devices.clear();
  }
  if (!any) return;
  conversion.omissions.push_back(
      {Loss::behaviour,
       {},
       {"File", "", conversion.records->gres.front().origin},
       "some nodes have a file for only a part of their GPUs; list their gpu_devices"});
}

std::vector<std::string> nodes_of_set(Conversion& conversion, const Record& set) {
  Fields fields{conversion, Subject::Kind::node_set, set};
  const Setting* list = set.find("Nodes");
  const bool has_all = list != nullptr && equals_ignoring_case(list->value, "ALL");
  std::vector<std::string> names =
      list != nullptr && !has_all ? fields.expand(*list) : std::vector<std::string>{};
  if (!fields.afford({"NodeSet", set.name, set.origin}, conversion.site.nodes.size())) return {};
  const std::string_view feature = set.value("Feature");
  for (const Node& node : conversion.site.nodes) {
    if (has_all || std::ranges::find(node.features, feature) != node.features.end())
      names.push_back(node.name);
  }
  return names;
}

}  // namespace

void convert_nodes(Conversion& conversion) {
  for (const Record& record : conversion.records->nodes) add_nodes(conversion, record);
  std::map<std::string_view, Node*> with_gpus;
  for (Node& node : conversion.site.nodes) {
    if (!node.gpus.empty()) with_gpus.emplace(node.name, &node);
  }
  for (const Record& record : conversion.records->gres) add_devices(conversion, record, with_gpus);
  drop_incomplete_devices(conversion);
  for (const Record& set : conversion.records->node_sets) {
    conversion.node_sets[set.name] = nodes_of_set(conversion, set);
    Fields fields{conversion, Subject::Kind::node_set, set};
    fields.take_all("Nodes Feature");
    fields.finish();
  }
}

std::vector<std::string> read_node_list(Conversion& conversion, Fields& fields, const Setting& list) {
  std::vector<std::string> nodes;
  for (std::string& name : fields.expand(list)) {
    if (const auto set = conversion.node_sets.find(name); set != conversion.node_sets.end()) {
      if (fields.afford(list, set->second.size()))
        nodes.insert(nodes.end(), set->second.begin(), set->second.end());
    } else if (!equals_ignoring_case(name, "ALL")) {
      nodes.push_back(std::move(name));
    } else if (fields.afford(list, conversion.site.nodes.size())) {
      for (const Node& node : conversion.site.nodes) nodes.push_back(node.name);
    }
  }
  drop_repeats(nodes);
  fields.keep_known(list, nodes, conversion.nodes, "no such node was read");
  return nodes;
}

}  // namespace allot::slurm
