// How to install the files.
#include <fmt/core.h>

#include "base/text/hostlist.h"
#include "base/text/strings.h"
#include "slurm/export/write/files.h"

namespace allot::slurm::exporting {
namespace {

Step installation(const Programs& programs) {
  Step step{
      Stage::install,
      "On every host, install Slurm, with one MUNGE key and the same user slurm on all. Then copy the "
      "configuration",
      {fmt::format("install -D -m 644 -t {} slurm.conf gres.conf topology.conf cgroup.conf", kConfFolder)}};
  std::vector<std::string> scripts;
  scripts.reserve(programs.scripts.size());
  for (const File& each : programs.scripts) scripts.push_back(each.name);
  if (!scripts.empty())
    step.commands.push_back(fmt::format("install -t {} {}", kConfFolder, join(scripts, " ")));
  step.commands.emplace_back("install -d -o slurm -g slurm /var/spool/slurmctld /var/log/slurm");
  return step;
}

Step loading(const Site& site) {
  Step step{Stage::after_controller,
            "Once `sinfo` answers, give the QOS their limits, and load the accounts",
            {"grep '^sacctmgr -i modify' qos.sh | sh -e"}};
  // Loaded into a cluster that exists, its list of QOS would lose those that it had already.
  if (const auto& qos = named(site.accounts, kRootAccount)->entitlement.qos; !qos.empty()) {
    step.commands.push_back(
        fmt::format("sacctmgr -i modify cluster where Name={} set QOS={}", site.name, join(qos, ",")));
  }
  step.commands.emplace_back("sacctmgr -i load file=sacctmgr.cfg");
  return step;
}

}  // namespace

std::string purging(const Site& site) {
  if (!site.keep_history) return "";
  return fmt::format(" with PurgeJobAfter={0}days and PurgeStepAfter={0}days",
                     std::chrono::ceil<std::chrono::days>(*site.keep_history).count());
}

std::vector<Step> steps_of(const Translation& work, const Programs& programs) {
  std::vector<std::string> nodes;
  nodes.reserve(work.site.nodes.size());
  for (const Node& each : work.site.nodes) nodes.push_back(each.name);
  std::vector<Step> steps{installation(programs),
                          {Stage::install,
                           fmt::format("On {}, make a MariaDB database, write slurmdbd.conf for it{}, and "
                                       "start slurmdbd. The other steps "
                                       "are on that host too, unless they say otherwise",
                                       work.origin.controller, purging(work.site)),
                           {"systemctl enable --now slurmdbd"}}};
  if (work.site.qos.size() > 1) {
    steps.push_back({Stage::before_controller,
                     "Make the QOS, since slurmctld needs those that partitions name",
                     {"grep '^sacctmgr -i add' qos.sh | sh -e"}});
  }
  steps.push_back({Stage::start_controller, "Start the controller", {"systemctl enable --now slurmctld"}});
  steps.push_back(loading(work.site));
  if (!work.site.reservations.empty())
    steps.push_back({Stage::after_controller, "Make the reservations", {"sh reservations.sh"}});
  steps.push_back(
      {Stage::start_nodes,
       fmt::format("On {}, stop allot once its jobs have ended, and start Slurm", compress_hostlist(nodes)),
       {"systemctl enable --now slurmd"}});
  return steps;
}

}  // namespace allot::slurm::exporting
