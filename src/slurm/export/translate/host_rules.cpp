#include "model/hosts/rules.h"
#include "slurm/export/translation.h"

namespace allot::slurm::exporting {

void note_host_rules(Translation& work) {
  const HostRules& rules = host_rules_of(work.site);
  const auto note = [&](bool is_on, const char* table, const char* difference, const char* remedy) {
    if (is_on) work.notes.push_back({Topic::host_rule, {table}, difference, remedy});
  };
  note(rules.private_tmp.has_value(), "private_tmp", "Jobs share each node's /tmp and /dev/shm.",
       "Set up Slurm's job_container/tmpfs plugin, with the folder as its BasePath and PrologFlags=Contain.");
  note(rules.ssh.has_value(), "ssh", "Nothing ties ssh on a compute node to a job.",
       "Put pam_slurm_adopt in place of pam_allot, and set PrologFlags=Contain.");
  note(rules.guard.has_value(), "login_guard", "Slurm does not watch login nodes.",
       "Set CPUQuota and MemoryMax for user-.slice in systemd, or install a guard such as Arbiter.");
  note(rules.network.has_value(), "network", "Slurm sets no firewall.",
       "Save what `nft list table inet allot` prints on a node into the nodes' own nftables.conf.");
  note(!rules.file_systems.empty(), "file_systems",
       "Slurm accepts a job whose folder its nodes lack, and does not notice a lost mount.",
       "Test the mounts in a health check, and tell users where each is.");
  note(rules.modules.has_value(), "modules", "Slurm gives jobs no module tree.",
       "Choose the tree in each node's /etc/profile.d, and have scripts begin with #!/bin/bash -l.");
}

}  // namespace allot::slurm::exporting
