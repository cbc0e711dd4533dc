// [[nodes]], and the lists that refer to them.
#include <fmt/core.h>

#include "base/text/hostlist.h"
#include "base/text/repeats.h"
#include "base/text/strings.h"
#include "site/bounds.h"
#include "site/read/parts.h"
#include "site/text/amounts.h"
#include "site/text/names.h"

namespace allot::site {
namespace {

Parsed<NodeRole> node_role(std::string_view text) {
  return one_of(text, {"compute", "login", "interactive", "transfer"}).map([](std::size_t index) {
    return static_cast<NodeRole>(index);
  });
}

Parsed<std::string> node_name(std::string_view text) {
  if (plain(text) == "all") return mistake("\"all\" stands for every node", "give this one another name");
  return simple_name(text);
}

Parsed<std::string> gpu_model(std::string_view text) {
  if (parse_u64(text)) return mistake("--gres would take this model for a count", "begin it with a letter");
  if (text == "any") return mistake("\"any\" stands for every model", "name the model, as in a100");
  return simple_name(text);
}

void read_cpus(Section& section, Node& node) {
  Findings& findings = section.draft().findings;
  std::uint32_t sockets = 1;
  std::uint32_t cores = 0;
  std::uint32_t threads = 1;
  section.read("sockets", sockets, positive_count);
  section.read("cores", cores, positive_count);
  section.read("threads_per_core", threads, positive_count);
  if (cores == 0) return;
  if (std::uint64_t{cores} * threads > bounds::kCpusPerNode) {
    return findings.error(section.place("cores"),
                          fmt::format("a node has more than {} CPUs", bounds::kCpusPerNode),
                          "give the cores of one node");
  }
  if (cores % sockets != 0) {
    return findings.error(section.place("cores"),
                          fmt::format("{} cores do not divide among {} sockets", cores, sockets),
                          "give the cores of all sockets together");
  }
  node.sockets = sockets;
  node.cores_per_socket = cores / sockets;
  node.threads_per_core = threads;
}

void read_memory(Section& section, Node& node) {
  std::uint64_t installed_mib = 0;
  section.read("memory", installed_mib, size_mib);
  node.memory_mib = installed_mib;
  if (!section.read("usable_memory", node.memory_mib, size_mib) || installed_mib == 0) return;
  node.installed_memory_mib = installed_mib;
  if (node.memory_mib <= installed_mib) return;
  section.draft().findings.error(section.place("usable_memory"),
                                 fmt::format("usable_memory, {}, is more than the {} installed",
                                             spell_size(node.memory_mib), spell_size(installed_mib)),
                                 "lower it, or raise memory");
}

// Returns whether all were read.
bool read_gpus(Section& section, Node& node) {
  const Value* models = section.find("gpus");
  if (models == nullptr) return !section.has("gpus");
  if (models->kind != Value::Kind::table) {
    section.refuse(*models, {"GPUs are counted by model", "write it as in gpus = { a100 = 4 }"});
    return false;
  }
  bool all_read = true;
  for (const Value& entry : models->items) {
    const auto model = gpu_model(entry.key);
    std::uint32_t number = 0;
    if (!model) section.refuse(entry, model.error());
    if (model) section.draft().gpu_models.names.insert(*model);
    all_read = section.take(entry, number, count) && model && all_read;
    if (node.gpus.size() + number > bounds::kGpusPerNode) {
      section.refuse(entry, {fmt::format("a node has more than {} GPUs", bounds::kGpusPerNode),
                             "count those of one node"});
      return false;
    }
    node.gpus.insert(node.gpus.end(), number, model.value_or(""));
  }
  return all_read;
}

void read_gpu_devices(Section& section, Node& node, bool gpus_known) {
  const Value* value = section.find("gpu_devices");
  auto files = value != nullptr ? section.expand(*value) : std::nullopt;
  if (!files) return;
  const std::size_t listed = files->size();
  drop_repeats(*files);
  const auto is_path = [](const std::string& file) {
    return file.starts_with('/') && file == printable(file);
  };
  if (!std::all_of(files->begin(), files->end(), is_path)) {
    section.refuse(*value, {"a device is not an absolute path", R"(write them as in "/dev/nvidia[0-3]")"});
  } else if (files->size() != listed) {
    section.refuse(*value, {"a device is listed twice", "list one for each GPU"});
  } else if (listed == node.gpus.size()) {
    node.gpu_devices = std::move(*files);
  } else if (gpus_known) {
    section.refuse(*value, {fmt::format("it lists {}, and gpus counts {}", listed, node.gpus.size()),
                            "list one device for each GPU, in the order of gpus"});
  }
}

void read_features(Section& section, Node& node) {
  section.read_names("features", node.features, simple_name);
  if (node.features.size() <= bounds::kFeaturesPerNode) return;
  section.draft().findings.error(section.place("features"),
                                 fmt::format("a node has more than {} features", bounds::kFeaturesPerNode),
                                 "list fewer");
  node.features.clear();
}

std::size_t bytes_of(const Node& node) {
  std::size_t bytes = sizeof node + node.description.size();
  for (const auto* list : {&node.features, &node.gpus, &node.gpu_devices}) {
    for (const std::string& each : *list) bytes += sizeof(std::string) + each.size();
  }
  return bytes;
}

// Returns whether every name could be read.
bool add_nodes(Section& section, const Value& value, Node node) {
  Draft& draft = section.draft();
  const auto names = section.expand(value);
  if (!names) return false;
  if (names->empty() || draft.site.nodes.size() + names->size() > bounds::kNodes) {
    section.refuse(value, {names->empty() ? "it names no node"
                                          : fmt::format("the site has more than {} nodes", bounds::kNodes),
                           R"(write a host list, as in "n[01-16]")"});
    return false;
  }
  if (!draft.afford(names->size() * bytes_of(node), value.place)) return false;
  std::vector<std::string> repeated;
  for (const std::string& name : *names) {
    if (const auto checked = node_name(name); !checked) {
      section.refuse(value, checked.error());
      return false;
    }
    if (!draft.nodes.names.insert(name).second) {
      repeated.push_back(name);
      continue;
    }
    node.name = name;
    draft.site.nodes.push_back(node);
    draft.node_places.push_back(value.place);
  }
  if (!repeated.empty())
    section.refuse(
        value, {in_quotes(compress_hostlist(repeated)) + " is declared already", "declare each node once"});
  return true;
}

void read_group(Section& section) {
  const Value* names = section.find("names");
  Node node;
  read_cpus(section, node);
  read_memory(section, node);
  section.read("clock", node.clock_mhz, clock_mhz);
  section.read("tmp_disk", node.tmp_disk_mib, size_mib);
  read_features(section, node);
  read_gpu_devices(section, node, read_gpus(section, node));
  section.read("role", node.role, node_role);
  section.read("trusted", node.trusted, flag);
  section.read("description", node.description, prose);
  section.require("names", R"(names = "n[01-16]")");
  section.require("cores", "cores = 32");
  section.require("memory", R"(memory = "192 GB")");
  if (names == nullptr || !add_nodes(section, *names, std::move(node))) section.draft().nodes_in_doubt = true;
}

}  // namespace

void read_nodes(Section& top) {
  Draft& draft = top.draft();
  const Value* groups = top.find("nodes");
  top.require("nodes", "[[nodes]], followed by names, cores and memory");
  draft.nodes_in_doubt = groups == nullptr || groups->kind != Value::Kind::list;
  if (groups == nullptr) return;
  if (groups->kind != Value::Kind::list || groups->items.empty())
    return top.refuse(*groups, {"this is not a list of tables",
                                "begin each kind of node with [[nodes]], in double brackets"});
  for (const Value& group : groups->items) {
    if (top.is_table(group, "[[nodes]]")) {
      Section::read_table(draft, group, "nodes", read_group);
    } else {
      draft.nodes_in_doubt = true;
    }
  }
}

bool read_node_list(Section& section, std::string_view key, std::vector<std::string>& nodes) {
  Draft& draft = section.draft();
  const Value* value = section.find(key);
  auto names = value != nullptr ? section.expand(*value) : std::nullopt;
  if (!names) return false;
  if (names->size() == 1 && plain(names->front()) == "all") {
    for (const Node& node : draft.site.nodes) {
      if (node.role != NodeRole::compute) continue;
      if (!draft.afford(sizeof(std::string) + node.name.size(), value->place)) break;
      nodes.push_back(node.name);
    }
    return true;
  }
  if (names->empty()) section.refuse(*value, {"it names no node", R"(write a host list, or "all")"});
  drop_repeats(*names);
  std::vector<std::string> unknown;
  for (std::string& name : *names)
    (draft.nodes.names.contains(name) ? nodes : unknown).push_back(std::move(name));
  if (draft.nodes_in_doubt || unknown.empty()) return false;
  if (unknown.size() == 1) {
    draft.resolve(draft.nodes, unknown.front(), value->place);
  } else {
    draft.findings.error(value->place, "there are no nodes " + in_quotes(compress_hostlist(unknown)),
                         "check the range and its leading zeros against [[nodes]]");
  }
  return false;
}

}  // namespace allot::site
