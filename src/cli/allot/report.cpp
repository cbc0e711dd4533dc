#include "cli/allot/report.h"

#include <fmt/core.h>

#include "base/text/hostlist.h"
#include "base/text/sizes.h"
#include "base/text/strings.h"
#include "base/text/times.h"

namespace allot::cli {
namespace {

// One line for each run of nodes that are alike.
std::vector<std::string> hardware_lines(const std::vector<Node>& nodes) {
  std::vector<std::string> lines;
  std::vector<std::string> names;
  for (auto node = nodes.begin(); node != nodes.end(); ++node) {
    names.push_back(node->name);
    const auto next = std::next(node);
    if (next != nodes.end() && next->cpus() == node->cpus() && next->memory_mib == node->memory_mib) continue;
    lines.push_back(fmt::format("{}: {} and {} of memory{}", compress_hostlist(names),
                                count_of(node->cpus(), "CPU"), format_size(node->memory_mib),
                                names.size() > 1 ? " each" : ""));
    names.clear();
  }
  return lines;
}

std::vector<std::string> node_lines(const wire::ClusterState& cluster) {
  std::vector<std::string> lines = hardware_lines(cluster.site.nodes);
  std::vector<std::string> closed;
  for (const wire::NodeState& node : cluster.nodes) {
    if (node.status.availability != Availability::up) closed.push_back(node.status.name);
  }
  if (!closed.empty()) lines.push_back(compress_hostlist(closed) + ": drained or down; `sinfo -R` says why");
  return lines;
}

std::vector<std::string> containment_lines(const wire::DaemonFacts& daemon) {
  std::vector<std::string> lines;
  if (daemon.containment == wire::Containment::polling) {
    lines = {"By polling, since allot was given no cgroup to write to. A job can pass",
             "its memory limit between two polls, and can move to cores outside its own."};
  } else {
    lines = {fmt::format("By cgroup v{}: the kernel holds each job to its memory limit.",
                         daemon.containment == wire::Containment::cgroup_v1 ? 1 : 2)};
  }
  lines.emplace_back(daemon.binds_cpus ? "Each job is bound to its own cores."
                                       : "The hardware is claimed, so jobs are not bound to cores.");
  return lines;
}

std::string row(std::string_view label, const std::vector<std::string>& lines) {
  return fmt::format("  {:<9}{}\n", label, join(lines, "\n           "));
}

}  // namespace

std::string count_of(std::uint64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string describe_cluster(const wire::ClusterState& cluster) {
  const wire::DaemonFacts& daemon = cluster.daemon;
  return row("Nodes", node_lines(cluster)) +
         row("Jobs", {fmt::format("{} running, {} pending", cluster.running_jobs, cluster.pending_jobs)}) +
         row("Limits", containment_lines(daemon)) + row("State", {printable(daemon.state_dir)}) +
         row("Socket", {printable(daemon.socket)}) +
         row("Daemon", {fmt::format("allot {}, process {} on {}, since {}", daemon.version, daemon.pid,
                                    daemon.host, format_instant(daemon.started))});
}

}  // namespace allot::cli
