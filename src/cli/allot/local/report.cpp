#include "cli/allot/local/report.h"

#include <fmt/core.h>

#include "base/text/hostlist.h"
#include "base/text/sizes.h"
#include "base/text/strings.h"
#include "base/text/times.h"
#include "model/hosts/rules.h"

namespace allot::cli {
namespace {

bool look_alike(const Node& a, const Node& b) {
  return a.cpus() == b.cpus() && a.memory_mib == b.memory_mib && a.gpus.size() == b.gpus.size() &&
         (a.role == NodeRole::compute) == (b.role == NodeRole::compute);
}

// One line for each run of nodes that are alike.
std::vector<std::string> hardware_lines(const std::vector<Node>& nodes) {
  std::vector<std::string> lines;
  std::vector<std::string> names;
  for (auto node = nodes.begin(); node != nodes.end(); ++node) {
    names.push_back(node->name);
    const auto next = std::next(node);
    if (next != nodes.end() && look_alike(*next, *node)) continue;
    const std::string gpus = node->gpus.empty() ? "" : ", " + count_of(node->gpus.size(), "GPU");
    lines.push_back(fmt::format("{}: {}{} and {} of memory{}{}", compress_hostlist(names),
                                count_of(node->cpus(), "CPU"), gpus, format_size(node->memory_mib),
                                names.size() > 1 ? " each" : "",
                                node->role == NodeRole::compute ? "" : ", not for jobs"));
    names.clear();
  }
  return lines;
}

std::vector<std::string> node_lines(const wire::ClusterState& cluster) {
  std::vector<std::string> lines = hardware_lines(cluster.site.nodes);
  std::vector<std::string> closed;
  for (std::size_t index = 0; index < cluster.nodes.size(); ++index) {
    const NodeStatus& status = cluster.nodes[index].status;
    if (status.availability == Availability::up) continue;
    // sinfo lists only those that take jobs.
    if (cluster.site.nodes[index].role == NodeRole::compute) {
      closed.push_back(status.name);
    } else {
      lines.push_back(status.name + ": " + printable(status.reason));
    }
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

std::vector<std::string> job_lines(const wire::ClusterState& cluster) {
  std::vector<std::string> lines{
      fmt::format("{} running, {} pending", cluster.running_jobs, cluster.pending_jobs)};
  if (cluster.site.policy != SchedulingPolicy::backfill)
    lines.push_back(fmt::format("The policy is {}.", name_of(cluster.site.policy)));
  if (const ForecastAccuracy& forecasts = cluster.forecasts; forecasts.trials > 0) {
    lines.push_back(fmt::format("Of the last {}, {} held within the range; the median error was {}.",
                                count_of(forecasts.trials, "forecast"), forecasts.within_range,
                                format_short_duration(forecasts.median_error)));
  }
  return lines;
}

std::string row(std::string_view label, const std::vector<std::string>& lines, std::size_t width = 9) {
  return fmt::format("  {:<{}}{}\n", label, width, join(lines, '\n' + std::string(width + 2, ' ')));
}

std::string first_few(std::vector<std::string> names) {
  constexpr std::size_t kFew = 12;
  if (names.size() <= kFew) return join(names, ", ");
  const std::size_t more = names.size() - kFew;
  names.resize(kFew);
  return fmt::format("{} and {} more", join(names, ", "), more);
}

std::vector<std::string> tables_of(const HostRules& rules) {
  std::vector<std::string> tables;
  if (rules.private_tmp) tables.emplace_back("private_tmp");
  if (rules.ssh) tables.emplace_back("ssh");
  if (rules.guard) tables.emplace_back("login_guard");
  if (rules.network) tables.emplace_back("network");
  if (!rules.file_systems.empty()) tables.emplace_back("file_systems");
  if (rules.modules) tables.emplace_back("modules");
  return tables;
}

}  // namespace

std::string count_of(std::uint64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string describe_site(const Site& site) {
  constexpr std::size_t kWidth = 14;
  std::string text = row("Nodes", hardware_lines(site.nodes), kWidth);
  const auto add = [&](std::string_view label, const auto& things) {
    std::vector<std::string> names;
    names.reserve(things.size());
    for (const auto& each : things) names.push_back(each.name);
    if (!names.empty()) text += row(label, {first_few(std::move(names))}, kWidth);
  };
  add("Partitions", site.partitions);
  add("QOS", site.qos);
  add("Accounts", site.accounts);
  add("Licences", site.licences);
  add("Reservations", site.reservations);
  if (site.host_rules) text += row("Host rules", {join(tables_of(*site.host_rules), ", ")}, kWidth);
  return text;
}

std::string describe_daemon(const wire::DaemonFacts& daemon) {
  return row("Limits", containment_lines(daemon)) + row("State", {printable(daemon.state_dir)}) +
         row("Socket", {printable(daemon.socket)}) +
         row("Daemon", {fmt::format("allot {}, process {} on {}, since {}", daemon.version, daemon.pid,
                                    daemon.host, format_instant(daemon.started))});
}

std::string describe_cluster(const wire::ClusterState& cluster) {
  const Site& site = cluster.site;
  return (site.file.empty() ? "" : row("Site", {site.name + ", from " + printable(site.file)})) +
         row("Nodes", node_lines(cluster)) + row("Jobs", job_lines(cluster)) +
         describe_daemon(cluster.daemon);
}

}  // namespace allot::cli
