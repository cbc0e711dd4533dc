// The text of each file. Requires, for all of these: the site has been translated.
#pragma once

#include "slurm/export/translation.h"

namespace allot::slurm::exporting {

// Where the steps install the configuration and its scripts.
inline constexpr std::string_view kConfFolder = "/etc/slurm";

// Slurm runs a program by its path alone, so a command with arguments gets a script.
struct Programs {
  std::string prolog;  // each is a path, or empty for none
  std::string epilog;
  std::string task_prolog;
  std::string health_check;
  std::string reboot;
  std::string power_off;
  std::string power_on;
  std::string mail;
  std::vector<File> scripts;  // those of them that are in kConfFolder
};

[[nodiscard]] Programs programs_of(const Site& site);

[[nodiscard]] std::string slurm_conf(const Translation& work, const Programs& programs);
// Two parts of it.
[[nodiscard]] std::string node_lines(const Site& site);
[[nodiscard]] std::string partition_lines(const Translation& work);

[[nodiscard]] std::string gres_conf(const Site& site);
[[nodiscard]] std::string topology_conf(const Site& site);
[[nodiscard]] std::string cgroup_conf();

[[nodiscard]] std::string load_file(const Site& site);
// Its "add" lines need only slurmdbd. Its "modify" lines may name resources that slurmctld registers.
[[nodiscard]] std::string qos_script(const Translation& work);
[[nodiscard]] std::string reservation_script(const Translation& work);

[[nodiscard]] std::vector<Step> steps_of(const Translation& work, const Programs& programs);

}  // namespace allot::slurm::exporting
