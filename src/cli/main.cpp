// One program for all of Slurm's commands, which acts by the name that it was called by.
#include <array>
#include <cstdio>
#include <cstdlib>
#include <string_view>

#include "base/os/exhaustion.h"
#include "cli/commands.h"
#include "cli/common/console.h"
#include "cli/common/search_path.h"
#include "slurm/ask/tools.h"

namespace {

using namespace allot::cli;

struct Command {
  std::string_view name;
  int (*run)(int, char**);
  bool starts_jobs = false;
};

constexpr std::array kCommands = std::to_array<Command>({
    {"sbatch", sbatch_main, true},
#ifndef ALLOT_ONLY_SBATCH
    {"sacct", sacct_main},
    {"sacctmgr", sacctmgr_main},
    {"salloc", salloc_main, true},
    {"sbcast", sbcast_main},
    {"scancel", scancel_main},
    {"scontrol", scontrol_main},
    {"sdiag", sdiag_main},
    {"seff", seff_main},
    {"sinfo", sinfo_main},
    {"sprio", sprio_main},
    {"squeue", squeue_main},
    {"sreport", sreport_main},
    {"srun", srun_main, true},
    {"sshare", sshare_main},
    {"sstat", sstat_main},
#endif
});

// A result that did not reach its reader, on a full disk say, is a failure.
int after_flushing(int status) {
  if (std::fflush(stdout) == 0 && std::ferror(stdout) == 0) return status;
  print_error("could not write the output");
  return status != 0 ? status : 1;
}

}  // namespace

int main(int argc, char** argv) {
  if (std::getenv(allot::slurm::kWantsRealSlurm) != nullptr) return allot::slurm::kNotRealSlurmStatus;
  const std::string_view path = argc > 0 ? argv[0] : "";
  const std::string_view name = path.substr(path.rfind('/') + 1);
  for (const Command& command : kCommands) {
    if (command.name != name) continue;
    set_command_name(name);
    if (command.starts_jobs) shadow_other_srun();
    allot::explain_exhaustion(name);
    return after_flushing(command.run(argc, argv));
  }
  print_error("call this program through one of its links in bin/, such as sbatch or squeue");
  return 2;
}
