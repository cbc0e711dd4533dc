// The NodeName lines of slurm.conf, and the other files that describe the machines.
#include <fmt/core.h>

#include <span>

#include "base/text/hostlist.h"
#include "base/text/sizes.h"
#include "base/text/strings.h"
#include "slurm/export/write/files.h"
#include "slurm/export/write/settings.h"

namespace allot::slurm::exporting {
namespace {

// What a file says of one node: a comment that may be empty, and what follows its name on each line.
struct Entry {
  std::string remark;
  std::vector<std::string> lines;

  friend bool operator==(const Entry&, const Entry&) = default;
};

// Neighbours that are alike share their lines. The order of nodes is kept, since Slurm fills them in it.
std::string folded(const std::vector<Node>& nodes, Entry (*entry_of)(const Node&)) {
  std::string text;
  for (auto first = nodes.begin(); first != nodes.end();) {
    const Entry entry = entry_of(*first);
    std::vector<std::string> names;
    for (; first != nodes.end() && entry_of(*first) == entry; ++first) names.push_back(first->name);
    if (!entry.remark.empty()) text += comment(entry.remark);
    for (const std::string& line : entry.lines)
      text += fmt::format("NodeName={} {}\n", compress_hostlist(names), line);
  }
  return text;
}

struct GpuModel {
  std::string name;
  std::vector<std::string> devices;
};

std::vector<GpuModel> models_of(const Node& node) {
  std::vector<GpuModel> models;
  for (std::size_t at = 0; at < node.gpus.size(); ++at) {
    if (models.empty() || models.back().name != node.gpus[at]) models.push_back({node.gpus[at]});
    models.back().devices.push_back(node.gpu_devices.at(at));
  }
  return models;
}

Entry hardware_of(const Node& node) {
  Settings line;
  line.number("CPUs", node.cpus());
  line.number("Sockets", node.sockets);
  line.number("CoresPerSocket", node.cores_per_socket);
  line.number("ThreadsPerCore", node.threads_per_core);
  line.number("RealMemory", node.memory_mib);
  if (node.tmp_disk_mib > 0) line.number("TmpDisk", node.tmp_disk_mib);
  line.list("Features", node.features);
  std::vector<std::string> gpus;
  for (const GpuModel& each : models_of(node))
    gpus.push_back(fmt::format("gpu:{}:{}", each.name, each.devices.size()));
  line.list("Gres", gpus);

  std::vector<std::string> remarks;
  if (!node.description.empty()) remarks.push_back(node.description);
  if (node.clock_mhz) remarks.push_back(fmt::format("{} MHz", *node.clock_mhz));
  if (const auto installed = node.installed_memory_mib.value_or(0); installed > node.memory_mib)
    remarks.push_back(format_size_exact(installed) + " installed");
  return {join(remarks, "; "), {join(line.words, " ")}};
}

Entry gpus_of(const Node& node) {
  Entry entry;
  for (const GpuModel& each : models_of(node)) {
    entry.lines.push_back(
        fmt::format("Name=gpu Type={} File={}", each.name, escaped(compress_hostlist(each.devices))));
  }
  return entry;
}

}  // namespace

std::string node_lines(const Site& site) { return folded(site.nodes, hardware_of); }

std::string gres_conf(const Site& site) {
  const std::string lines = folded(site.nodes, gpus_of);
  return comment(lines.empty() ? "No node has GPUs." : "The device files of each node's GPUs.") + lines;
}

std::string topology_conf(const Site& site) {
  if (site.switches.empty())
    return comment("The site declares no switches. Slurm reads this only with TopologyPlugin=topology/tree.");
  std::string text = comment("The interconnect. A job gets the fewest switches that the free nodes allow.");
  text +=
      comment("No partition spans two trees, so it does no harm if slurmctld warns that there are several.");
  for (const Switch& each : site.switches) {
    Settings line;
    line.text("SwitchName", each.name);
    line.text("Nodes", compress_hostlist(each.nodes));
    line.text("Switches", compress_hostlist(each.switches));
    text += join(line.words, " ") + '\n';
  }
  return text;
}

std::string cgroup_conf() {
  return "# A job keeps to its own cores, memory and GPUs, and gets no swap beyond its memory.\n"
         "ConstrainCores=yes\n"
         "ConstrainRAMSpace=yes\n"
         "ConstrainSwapSpace=yes\n"
         "AllowedSwapSpace=0\n"
         "ConstrainDevices=yes\n";
}

}  // namespace allot::slurm::exporting
