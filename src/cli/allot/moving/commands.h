// allot export slurm and allot import slurm. Each returns the exit status.
#pragma once

#include "cli/allot/commands.h"

namespace allot::cli {

struct Export {
  std::string site_file;
  std::string folder;
  std::string controller;  // the host of slurmctld and slurmdbd; may be empty
  bool overwrite = false;
};

// With no `conf`, it reads the live cluster.
struct Import {
  std::string conf;
  std::vector<std::string> accounting_files;  // of `sacctmgr dump`, and files of sacctmgr's commands
  std::string reservations_file;
  std::string site_file;  // to write; empty for stdout
  bool overwrite = false;
};

[[nodiscard]] Result<int> export_slurm(const Export& wanted, Style style);
[[nodiscard]] Result<int> import_slurm(const Import& wanted, Style style);

}  // namespace allot::cli
