#include "base/version.h"
#include "cli/allot/json.h"
#include "cli/allot/local/report.h"

namespace allot::cli {
namespace {

const char* name_of(wire::Containment containment) {
  if (containment == wire::Containment::cgroup_v2) return "cgroup_v2";
  return containment == wire::Containment::cgroup_v1 ? "cgroup_v1" : "polling";
}

const char* name_of(Availability availability) {
  if (availability == Availability::up) return "up";
  return availability == Availability::drained ? "drained" : "down";
}

Json nodes_json(const wire::ClusterState& cluster) {
  Json nodes = Json::array();
  for (std::size_t i = 0; i < std::min(cluster.site.nodes.size(), cluster.nodes.size()); ++i) {
    const Node& node = cluster.site.nodes[i];
    const wire::NodeState& state = cluster.nodes[i];
    nodes.push_back({{"name", node.name},
                     {"availability", name_of(state.status.availability)},
                     {"cpus", node.cpus()},
                     {"allocated_cpus", state.allocated_cpus},
                     {"memory_mib", node.memory_mib},
                     {"allocated_memory_mib", state.allocated_memory_mib}});
  }
  return nodes;
}

}  // namespace

std::string version_json() { return dump({{"version", version()}, {"slurm_version", kSlurmVersion}}); }

Json daemon_facts(const wire::DaemonFacts& daemon) {
  return {{"version", daemon.version},
          {"host", daemon.host},
          {"pid", daemon.pid},
          {"started", unix_seconds(daemon.started)},
          {"state_dir", daemon.state_dir},
          {"socket", daemon.socket},
          {"containment", name_of(daemon.containment)},
          {"binds_cpus", daemon.binds_cpus}};
}

Json cluster_facts(const wire::ClusterState& cluster) {
  Json facts{{"up", true},
             {"cluster", cluster.site.name},
             {"site_file", cluster.site.file.empty() ? Json{} : Json(cluster.site.file)}};
  facts.update(daemon_facts(cluster.daemon));
  facts.update({{"running_jobs", cluster.running_jobs},
                {"pending_jobs", cluster.pending_jobs},
                {"policy", name_of(cluster.site.policy)},
                {"forecasts",
                 {{"trials", cluster.forecasts.trials},
                  {"within_range", cluster.forecasts.within_range},
                  {"median_error_s", cluster.forecasts.median_error.count()}}},
                {"nodes", nodes_json(cluster)}});
  return facts;
}

std::string cluster_json(const wire::ClusterState& cluster) { return dump(cluster_facts(cluster)); }

std::string no_cluster_json() { return dump({{"up", false}}); }

std::string stopped_json(const wire::ClusterState& before, bool cancelled_jobs) {
  return dump({{"up", false},
               {"state_dir", before.daemon.state_dir},
               {"running_jobs", cancelled_jobs ? 0 : before.running_jobs},
               {"pending_jobs", cancelled_jobs ? 0 : before.pending_jobs},
               {"cancelled_jobs", cancelled_jobs ? before.running_jobs + before.pending_jobs : 0}});
}

}  // namespace allot::cli
